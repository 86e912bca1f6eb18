// Returns one part as adjacency lists, with each edge once, among the words of count $min_count or more (null
// for all). A word with fewer than $min_degree neighbours cannot be in a clique of the target size, so only its
// degree is returned, with which the client checks the edge count. Neighbours are node ids, which need no
// property read.
MATCH (word)-[edge:SIMILAR {level: $level}]-(neighbour)
USING INDEX SEEK edge:SIMILAR(level)
WHERE $min_count IS NULL OR (word.count >= $min_count AND neighbour.count >= $min_count)
WITH word, collect(id(neighbour)) AS neighbour_ids
WHERE word:Dimbound AND word.graph = $graph AND word.class = $class
WITH word.id AS word_id, id(word) AS node_id, neighbour_ids
RETURN word_id, node_id, size(neighbour_ids) AS degree,
       CASE WHEN size(neighbour_ids) >= $min_degree
         THEN [neighbour_id IN neighbour_ids WHERE neighbour_id < node_id]
       END AS neighbours;
