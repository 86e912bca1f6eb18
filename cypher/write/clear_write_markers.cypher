// Removes the properties that mark a write as incomplete, after its edges have been cleaned up.
MATCH (graph:Graph:Dimbound) WHERE graph.adding IS NOT NULL OR graph.replacing IS NOT NULL
REMOVE graph.adding, graph.replacing, graph.replaced;
