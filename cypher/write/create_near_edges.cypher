// Creates NEAR edges. Each of $rows is [word, its neighbours by rank, their cosines].
// Words are indices into $element_ids. If any of them has been deleted, no edge is created.
UNWIND $element_ids AS element_id
MATCH (word) WHERE elementId(word) = element_id
WITH collect(word) AS words
WHERE size(words) = size($element_ids)
UNWIND $rows AS row
UNWIND range(0, size(row[1]) - 1) AS i
WITH words[row[0]] AS word, words[row[1][i]] AS neighbour, row[2][i] AS similarity, i + 1 AS rank
CREATE (word)-[:NEAR {similarity: similarity, rank: rank}]->(neighbour);
