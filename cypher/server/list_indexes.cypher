// Return the indexes that no constraint owns.
// Cypher 5 has no createStatement for a filtered or multi-label vector index.
CYPHER 25 SHOW INDEXES
YIELD name, type, entityType, labelsOrTypes, properties, state, options, owningConstraint, createStatement
WHERE owningConstraint IS NULL
RETURN name, type, createStatement, [entityType, labelsOrTypes, properties] AS schema, state, options.indexConfig AS config
ORDER BY name;
