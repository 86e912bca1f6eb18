// Sets $properties on a Graph node, and removes those that are null.
MATCH (graph:Graph:Dimbound {name: $graph, build: $build})
SET graph += $properties
RETURN properties(graph) AS graph;
