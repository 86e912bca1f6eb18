// Returns each word with its TRAINED neighbours in $model or, if $model is null, its NEAR neighbours.
MATCH (word:Word:Dimbound {graph: $graph})
USING INDEX SEEK word:Word(graph, text)
WHERE word.text IS NOT NULL
RETURN word.id AS id, coalesce(word.full_text, word.text) AS text, word.count AS count, word.community AS community,
       CASE WHEN $model IS NULL
         THEN COLLECT {
           MATCH (word)-[edge:NEAR]->(neighbour:Dimbound) WHERE edge.rank IS NOT NULL
           RETURN [neighbour.id, edge.similarity] ORDER BY edge.rank
         }
         ELSE COLLECT {
           MATCH (word)-[edge:TRAINED {model: $model}]->(neighbour:Dimbound) WHERE edge.load IS NOT NULL
           RETURN [neighbour.id, edge.similarity] ORDER BY edge.rank
         }
       END AS neighbours
ORDER BY id;
