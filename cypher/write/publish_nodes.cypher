// Gives hidden nodes their public labels, so that a whole graph becomes visible in one statement.
// Each parameter is a list of element ids.
UNWIND $words AS element_id
MATCH (node) WHERE elementId(node) = element_id
REMOVE node:DimboundHidden SET node:Word
RETURN count(*) AS published_count
UNION ALL
UNWIND $levels AS element_id
MATCH (node) WHERE elementId(node) = element_id
REMOVE node:DimboundHidden SET node:Level
RETURN count(*) AS published_count
UNION ALL
UNWIND $parts AS element_id
MATCH (node) WHERE elementId(node) = element_id
REMOVE node:DimboundHidden SET node:Part
RETURN count(*) AS published_count
UNION ALL
UNWIND $graphs AS element_id
MATCH (node) WHERE elementId(node) = element_id
REMOVE node:DimboundHidden SET node:Graph
RETURN count(*) AS published_count;
