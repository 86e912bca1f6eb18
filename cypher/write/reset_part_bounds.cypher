// Resets each part's upper bound to its colouring bound, which does not depend on the solver.
MATCH (part:Part:Dimbound {graph: $graph})
USING INDEX SEEK part:Part(graph, level)
WHERE part.level IS NOT NULL
SET part.upper_bound = part.colours, part.floating_point = null;
