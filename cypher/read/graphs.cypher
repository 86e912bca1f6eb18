// Returns the properties of every Graph node.
MATCH (graph:Graph:Dimbound) RETURN properties(graph) AS graph ORDER BY graph.name;
