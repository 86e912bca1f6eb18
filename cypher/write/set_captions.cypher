// Sets `name`, which Neo4j Browser shows as the caption, on the nodes of a format 1 graph.
// A name that the user has set is kept.
MATCH (node:Dimbound {graph: $graph}) WHERE node.name IS NULL
OPTIONAL MATCH (level:Level:Dimbound {id: node.level})
SET node.name = coalesce(node.text, node.exact, level.exact + ', class ' + toString(node.class));
