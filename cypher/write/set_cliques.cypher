// Replaces the CLIQUE edges of each level in $cliques, unless the level already has a larger clique.
UNWIND $cliques AS clique
MATCH (level:Level:Dimbound {graph: $graph, exact: clique.exact})
USING INDEX SEEK level:Level(graph, exact)
WHERE coalesce(level.clique_size, 0) <= size(clique.words)
SET level.clique_size = size(clique.words), level.proven = (level.upper_bound = size(clique.words))
FOREACH (old_edge IN [(level)-[edge:CLIQUE]->(:Dimbound) WHERE <<edge_is_owned>> | edge] | DELETE old_edge)
WITH level, clique
UNWIND clique.words AS text
MATCH (word:Word:Dimbound {graph: $graph, text: text})
USING INDEX SEEK word:Word(graph, text)
CREATE (level)-[:CLIQUE]->(word);
