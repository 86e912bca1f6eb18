// Words whose nearest neighbour by counts is not among their neighbours in a model, most similar first.
// $limit (number = 20): the maximum number of pairs to list.
// Empty: Either every model preserves every nearest neighbour, or no model is stored. Run `load` with {parameter:vectors} to add a model.
MATCH (word:Word:Dimbound {graph: $graph})-[near:NEAR {rank: 1}]->(other)
USING INDEX SEEK word:Word(graph, text)
WHERE word.text IS NOT NULL
MATCH (word)-[trained:TRAINED {rank: 1} WHERE trained.load IS NOT NULL]->(model_neighbour)
WHERE EXISTS { (other)-[edge:TRAINED {model: trained.model} WHERE edge.load IS NOT NULL]->() }
  AND NOT EXISTS { (word)-[edge:TRAINED {model: trained.model} WHERE edge.load IS NOT NULL]->(other) }
RETURN trained.model AS model, word.text AS word, other.text AS lost, near.similarity AS similarity,
       model_neighbour.text AS nearest_in_model
ORDER BY similarity DESC, word, model LIMIT $limit;
