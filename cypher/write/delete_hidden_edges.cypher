// Deletes up to $batch_size of dimbound's own edges between hidden nodes.
MATCH (:DimboundHidden)-[edge:SIMILAR|NEAR|TRAINED|TWIN|CLIQUE]->(:DimboundHidden)
WHERE <<edge_is_owned>>
WITH edge LIMIT $batch_size
DELETE edge
RETURN count(*) AS processed_count;
