// One word's nearest neighbours in two graphs, side by side.
// $word (word): the word.
// $other (graph): the second graph.
// Empty: In one of the graphs the word has no NEAR edges, which cover only the most frequent words. Run `load` with a higher {parameter:near_words} to store more.
UNWIND [$graph, $other] AS graph_name
MATCH (word:Word:Dimbound {graph: graph_name, text: $word})
USING INDEX SEEK word:Word(graph, text)
WITH graph_name, COLLECT { MATCH (word)-[near:NEAR WHERE near.rank IS NOT NULL]->(other) RETURN [other.text, near.similarity] ORDER BY near.rank } AS neighbours
WHERE size(neighbours) > 0
WITH neighbours ORDER BY graph_name <> $graph
WITH collect(neighbours) AS rankings
WHERE size(rankings) = 2
UNWIND range(0, CASE WHEN size(rankings[0]) > size(rankings[1]) THEN size(rankings[0]) ELSE size(rankings[1]) END - 1) AS i
RETURN i + 1 AS rank, rankings[0][i][0] AS word, rankings[0][i][1] AS similarity,
       rankings[1][i][0] AS other_word, rankings[1][i][1] AS other_similarity;
