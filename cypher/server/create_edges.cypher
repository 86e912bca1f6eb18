// Create $edges, each given as [start id, end id, type, properties], and return their element ids.
UNWIND $edges AS row
MATCH (start) WHERE elementId(start) = row[0]
MATCH (end) WHERE elementId(end) = row[1]
CREATE (start)-[edge:$(row[2])]->(end)
SET edge = row[3]
RETURN collect(elementId(edge)) AS element_ids;
