// Deletes a batch of the TRAINED edges of a model that was being replaced: the old edges if the new ones are
// complete, and otherwise the new ones.
MATCH (graph:Graph:Dimbound) WHERE graph.replacing IS NOT NULL
WITH graph.name AS graph_name, graph.replacing[0] AS model, graph.replacing[1] AS load_id, graph.replaced AS is_complete
MATCH (word:Word:Dimbound {graph: graph_name})
USING INDEX SEEK word:Word(graph, text)
WHERE word.text IS NOT NULL
MATCH (word)-[edge:TRAINED {model: model}]->(neighbour)
WHERE (edge.load = load_id) <> is_complete AND neighbour:Dimbound AND neighbour.graph = graph_name
// Each batch also scans the edges that remain, so the batches are larger than usual.
WITH edge LIMIT 5 * $batch_size
WITH edge, <<edge_is_owned>> AS is_owned
// An edge that the user has annotated is retained, but no longer belongs to the model.
FOREACH (_ IN CASE WHEN is_owned THEN [] ELSE [1] END | SET edge.formerLoad = edge.load REMOVE edge.load)
FOREACH (_ IN CASE WHEN is_owned THEN [1] ELSE [] END | DELETE edge)
RETURN count(*) AS processed_count;
