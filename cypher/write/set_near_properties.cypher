// Sets the properties that are computed together with the NEAR edges.
// Each row of $words is [element id, community, centrality, wide contexts, their weights].
UNWIND $words AS row
MATCH (word) WHERE elementId(word) = row[0]
SET word += {community: row[1], centrality: row[2], wide_contexts: row[3], wide_weights: row[4]};
