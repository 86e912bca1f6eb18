// The largest cliques found, one for each level that has been searched.
// $limit (number = 10): the maximum number of cliques to list.
// Note: Only levels that have been searched are listed. Run `levels` with {parameter:graph} to search every level.
MATCH (level:Level:Dimbound {graph: $graph})
USING INDEX SEEK level:Level(graph, exact)
WHERE level.exact IS NOT NULL AND level.clique_size IS NOT NULL
WITH level ORDER BY level.clique_size DESC, level.similarity LIMIT $limit
RETURN level.exact AS level, level.clique_size AS clique_size, level.proven AS proven,
       COLLECT { MATCH (level)-[membership:CLIQUE WHERE keys(membership) = []]->(word) RETURN word.text ORDER BY word.id } AS words;
