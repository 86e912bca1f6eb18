// Return the id of each node, with its outgoing edges as [end id, type, properties].
MATCH (start)
RETURN elementId(start), [(start)-[edge]->(end) | [elementId(end), type(edge), properties(edge)]];
