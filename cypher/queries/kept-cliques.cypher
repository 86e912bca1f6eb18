// For the largest cliques, how many of their words' trained neighbours are in the same clique.
// $limit (number = 10): the maximum number of cliques to list.
// Empty: No clique's words have TRAINED edges. Run `load` with {parameter:vectors} to add a model.
MATCH (level:Level:Dimbound {graph: $graph})
USING INDEX SEEK level:Level(graph, exact)
WHERE level.exact IS NOT NULL AND level.clique_size IS NOT NULL
WITH level ORDER BY level.clique_size DESC, level.similarity LIMIT $limit
WITH level, COLLECT { MATCH (level)-[membership:CLIQUE WHERE keys(membership) = []]->(word) RETURN word } AS clique
UNWIND clique AS word
MATCH (word)-[trained:TRAINED WHERE trained.load IS NOT NULL]->(other)
WITH level, trained.model AS model, count(*) AS neighbours, count(CASE WHEN other IN clique THEN 1 END) AS inside
ORDER BY level.clique_size DESC, level.similarity, model
RETURN level.exact AS level, level.clique_size AS clique_size, level.proven AS proven, model, neighbours, inside,
       toFloat(inside) / neighbours AS share;
