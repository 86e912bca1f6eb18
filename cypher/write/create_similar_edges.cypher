// Creates SIMILAR edges. Each of $rows is [word, its neighbours, level id, similarity].
// Words are indices into $element_ids. If any of them has been deleted, no edge is created.
UNWIND $element_ids AS element_id
MATCH (word) WHERE elementId(word) = element_id
WITH collect(word) AS words
WHERE size(words) = size($element_ids)
UNWIND $rows AS row
WITH words, words[row[0]] AS word, row[1] AS neighbour_indices, row[2] AS level_id, row[3] AS similarity
UNWIND neighbour_indices AS i
WITH word, words[i] AS neighbour, level_id, similarity
CREATE (word)-[:SIMILAR {level: level_id, similarity: similarity}]->(neighbour);
