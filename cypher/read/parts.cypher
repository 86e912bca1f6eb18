// Returns the stored parts whose upper bound is at least $clique_size, or relies on floating point.
MATCH (part:Part:Dimbound {graph: $graph})
USING INDEX SEEK part:Part(graph, level)
WHERE part.level IS NOT NULL AND part.stored AND (part.upper_bound >= $clique_size OR part.floating_point)
MATCH (level:Level:Dimbound {id: part.level})
USING INDEX SEEK level:Level(id)
RETURN level.exact AS exact, level.id AS level, part.class AS class, part.edges AS edges,
       part.colours AS colours, part.upper_bound AS upper_bound, part.floating_point AS floating_point;
