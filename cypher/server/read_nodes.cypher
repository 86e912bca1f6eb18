// Return the id, sorted labels and properties of each node.
MATCH (node)
RETURN elementId(node), COLLECT { UNWIND labels(node) AS label RETURN label ORDER BY label }, properties(node);
