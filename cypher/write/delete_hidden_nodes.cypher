// Deletes up to $batch_size hidden nodes. Any relationship that a node still has is the user's. To preserve it,
// that node is retained with its text, but without dimbound's labels.
MATCH (node:DimboundHidden)
WITH node LIMIT $batch_size
WITH node, EXISTS { (node)--() } AS has_user_edge
FOREACH (_ IN CASE WHEN has_user_edge THEN [1] ELSE [] END |
  REMOVE node:Dimbound:DimboundHidden
  SET node = node {.text, .exact, .name, formerGraph: node.graph})
FOREACH (_ IN CASE WHEN has_user_edge THEN [] ELSE [1] END | DELETE node)
RETURN count(*) AS processed_count, count(CASE WHEN has_user_edge THEN 1 END) AS retained_count;
