// Creates nodes of a graph that is being loaded. `publish_nodes` labels them once the graph is complete.
UNWIND $nodes AS properties
CREATE (node:Dimbound:DimboundHidden)
SET node = properties
RETURN collect(elementId(node)) AS element_ids;
