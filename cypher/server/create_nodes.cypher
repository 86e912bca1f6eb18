// Create $nodes, each given as [labels, properties], and return their element ids.
// Dynamic labels need Neo4j 5.26 or later. This statement runs only on the private server.
UNWIND $nodes AS row
CREATE (node:$(row[0]))
SET node = row[1]
RETURN collect(elementId(node)) AS element_ids;
