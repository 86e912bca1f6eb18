// Returns the element ids and the texts of a graph's words, in order of word id.
MATCH (word:Word:Dimbound {graph: $graph})
USING INDEX SEEK word:Word(graph, text)
WHERE word.text IS NOT NULL
WITH word ORDER BY word.id
RETURN collect(elementId(word)) AS element_ids, collect(coalesce(word.full_text, word.text)) AS texts;
