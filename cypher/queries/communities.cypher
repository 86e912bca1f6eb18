// The communities of words, largest first, each with its most central words.
// $limit (number = 200): the maximum number of communities to list.
// $words (number = 8): the maximum number of words to list for each community.
// Format: 2
// Empty: No word has NEAR edges, from which communities are detected. Run `load` with {parameter:near_words} above 0 to store them.
MATCH (word:Word:Dimbound {graph: $graph})
USING INDEX SEEK word:Word(graph, text)
WHERE word.text IS NOT NULL AND word.community IS NOT NULL
WITH word ORDER BY word.centrality DESC, word.id
WITH word.community AS community, count(*) AS size, collect(word.text) AS words
RETURN community, size, words[..$words] AS words
ORDER BY community LIMIT $limit;
