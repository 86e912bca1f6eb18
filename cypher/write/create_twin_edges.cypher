// Creates TWIN edges. Each of $rows is [word, [the representative of its twins]].
// Words are indices into $element_ids. If any of them has been deleted, no edge is created.
UNWIND $element_ids AS element_id
MATCH (word) WHERE elementId(word) = element_id
WITH collect(word) AS words
WHERE size(words) = size($element_ids)
UNWIND $rows AS row
WITH words[row[0]] AS word, words[row[1][0]] AS representative
CREATE (word)-[:TWIN]->(representative);
