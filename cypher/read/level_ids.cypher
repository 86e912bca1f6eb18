// Returns [exact cosine, id] for each level of a graph.
MATCH (level:Level:Dimbound {graph: $graph})
USING INDEX SEEK level:Level(graph, exact)
WHERE level.exact IS NOT NULL
RETURN collect([level.exact, level.id]) AS levels;
