// The words of one word's community, most central first.
// $word (word): any word of the community.
// $limit (number = 30): the maximum number of words to list.
// Format: 2
// Empty: Only words with NEAR edges have a community, and those edges cover the {near_words:,} most frequent words. Run `load` with a higher {parameter:near_words} to store more.
MATCH (query_word:Word:Dimbound {graph: $graph, text: $word})
USING INDEX SEEK query_word:Word(graph, text)
WITH query_word.community AS community
MATCH (word:Word:Dimbound {graph: $graph})
USING INDEX SEEK word:Word(graph, text)
WHERE word.text IS NOT NULL AND word.community = community
RETURN community, word.text AS word, word.count AS count, word.centrality AS centrality
ORDER BY centrality DESC, count DESC, word LIMIT $limit;
