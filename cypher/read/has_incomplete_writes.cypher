// Returns whether any write has started and not finished.
RETURN EXISTS { (:DimboundHidden) }
    OR EXISTS { (graph:Graph:Dimbound WHERE graph.adding IS NOT NULL OR graph.replacing IS NOT NULL) } AS has_incomplete_writes;
