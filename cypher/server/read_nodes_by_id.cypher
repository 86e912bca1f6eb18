// Return the nodes with $element_ids, in the format of the parameter of create_nodes.
UNWIND $element_ids AS element_id
MATCH (node) WHERE elementId(node) = element_id
RETURN collect([COLLECT { UNWIND labels(node) AS label RETURN label ORDER BY label }, properties(node)]) AS nodes;
