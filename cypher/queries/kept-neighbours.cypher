// The fraction of the corpus's nearest neighbours that each model preserves, for rare and for frequent words.
// Note: NEAR edges cover the {near_words:,} most frequent words, while trained neighbours may be rarer.
// Empty: No word has both NEAR and TRAINED edges. Run `load` with {parameter:vectors} to add a model.
MATCH (word:Word:Dimbound {graph: $graph})-[trained:TRAINED WHERE trained.load IS NOT NULL]->(other)
USING INDEX SEEK word:Word(graph, text)
WHERE word.text IS NOT NULL
WITH word, trained.model AS model, collect(other) AS model_neighbours
WITH word, model, model_neighbours, COLLECT { MATCH (word)-[near:NEAR WHERE near.rank IS NOT NULL]->(other) RETURN other } AS corpus_neighbours
WHERE size(corpus_neighbours) > 0
WITH model, toInteger(10 ^ (size(toString(word.count)) - 1)) AS count_from, count(*) AS words,
     sum(size(corpus_neighbours)) AS neighbours, sum(size([other IN corpus_neighbours WHERE other IN model_neighbours])) AS kept
RETURN model, count_from, words, neighbours, kept, toFloat(kept) / neighbours AS share
ORDER BY model, count_from;
