// A word's nearest neighbours in each model, with each neighbour's rank in the corpus, if it has one.
// $word (word): the word.
// Empty: No stored model has a vector for this word. Run `load` with {parameter:vectors} to add a model.
MATCH (word:Word:Dimbound {graph: $graph, text: $word})-[trained:TRAINED WHERE trained.load IS NOT NULL]->(other)
USING INDEX SEEK word:Word(graph, text)
OPTIONAL MATCH (word)-[near:NEAR WHERE near.rank IS NOT NULL]->(other)
RETURN trained.model AS model, trained.rank AS rank, other.text AS word, trained.similarity AS similarity,
       near.rank AS corpus_rank
ORDER BY model, rank;
