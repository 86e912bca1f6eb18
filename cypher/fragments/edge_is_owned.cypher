// Whether `edge`, between two of dimbound's nodes, has exactly the properties that dimbound writes for its type.
// Any other edge contains the user's data, and is never deleted.
coalesce(CASE type(edge)
  WHEN 'SIMILAR' THEN size(keys(edge)) = 2 AND edge.level IS NOT NULL AND edge.similarity IS NOT NULL
  WHEN 'NEAR' THEN size(keys(edge)) = 2 AND edge.rank IS NOT NULL AND edge.similarity IS NOT NULL
  WHEN 'TRAINED' THEN size(keys(edge)) = 4 AND all(key IN keys(edge) WHERE key IN ['load', 'model', 'rank', 'similarity'])
  WHEN 'TWIN' THEN size(keys(edge)) = 0 AND startNode(edge).contexts = endNode(edge).contexts
  WHEN 'CLIQUE' THEN size(keys(edge)) = 0 AND startNode(edge).exact IS NOT NULL AND endNode(edge).text IS NOT NULL
END, false)
