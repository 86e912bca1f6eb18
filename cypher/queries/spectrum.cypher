// The similarity values with the most pairs, and each value's fraction of all word pairs.
// $limit (number = 30): the maximum number of values to list.
// Note: The spectrum covers only pairs within a class: {edges:,} of the {pairs:,} pairs of words, of which {stored_edges:,} are stored as edges.
// Empty: No class has three words that could form a clique.
MATCH (graph:Graph:Dimbound {name: $graph})
MATCH (level:Level:Dimbound {graph: $graph})
USING INDEX SEEK level:Level(graph, exact)
WHERE level.exact IS NOT NULL
RETURN level.exact AS level, level.similarity AS similarity, level.edges AS edges, level.stored_edges AS stored_edges,
       2.0 * level.edges / graph.vocabulary / (graph.vocabulary - 1) AS share_of_all_pairs,
       level.upper_bound AS upper_bound
ORDER BY edges DESC, similarity LIMIT $limit;
