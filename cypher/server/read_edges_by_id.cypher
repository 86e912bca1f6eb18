// Return the edges with $element_ids, in the format of the parameter of create_edges.
UNWIND $element_ids AS element_id
MATCH (start)-[edge]->(end) WHERE elementId(edge) = element_id
RETURN collect([elementId(start), elementId(end), type(edge), properties(edge)]) AS edges;
