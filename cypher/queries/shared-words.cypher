// The words that are in the cliques of several levels.
// $limit (number = 20): the maximum number of words to list.
// Empty: No word is in two of the cliques found so far. Run `levels` with {parameter:graph} to search every level.
MATCH (level:Level:Dimbound {graph: $graph})-[membership:CLIQUE WHERE keys(membership) = []]->(word)
USING INDEX SEEK level:Level(graph, exact)
WHERE level.exact IS NOT NULL
WITH word, level ORDER BY level.similarity
WITH word, collect(level.exact) AS levels
WHERE size(levels) > 1
RETURN word.text AS word, word.count AS count, size(levels) AS cliques, levels
ORDER BY cliques DESC, word LIMIT $limit;
