// Deletes up to $batch_size edges of the parts that an interrupted writer was adding to a graph.
// `graph.adding` is a flat list of pairs: a level id, then a class.
MATCH (graph:Graph:Dimbound) WHERE graph.adding IS NOT NULL
UNWIND range(0, size(graph.adding) - 2, 2) AS i
WITH graph.name AS graph_name, graph.adding[i] AS level_id, graph.adding[i + 1] AS class
MATCH (word)-[edge:SIMILAR {level: level_id}]->()
USING INDEX SEEK edge:SIMILAR(level)
WHERE word:Dimbound AND word.graph = graph_name AND word.class = class AND <<edge_is_owned>>
WITH edge LIMIT $batch_size
DELETE edge
RETURN count(*) AS processed_count;
