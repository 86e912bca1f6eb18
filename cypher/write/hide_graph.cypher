// Hides all nodes of a graph atomically. They are deleted afterwards, in batches.
MATCH (node:Dimbound {graph: $graph}) WHERE NOT node:DimboundHidden
REMOVE node:Graph:Word:Level:Part
SET node:DimboundHidden;
