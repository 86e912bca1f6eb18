// Returns the words of count $min_count or more with their contexts: those in $ids, or all if $ids is null.
MATCH (word:Word:Dimbound {graph: $graph})
USING INDEX SEEK word:Word(graph, text)
WHERE word.text IS NOT NULL AND word.count >= $min_count AND ($ids IS NULL OR word.id IN $ids)
RETURN word.id AS id, coalesce(word.full_text, word.text) AS text, word.count AS count,
       word.contexts AS contexts, word.context_counts AS context_counts
ORDER BY id;
