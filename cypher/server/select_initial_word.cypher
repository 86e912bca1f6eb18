// Return the word that Neo4j Browser shows first: $text if it has neighbours or, if $text is null, a frequent word
// with similar neighbours. The $skip most frequent words are excluded, since most are function words.
MATCH (word:Word:Dimbound {graph: $graph})
USING INDEX SEEK word:Word(graph, text)
WHERE word.text IS NOT NULL AND coalesce(word.text = $text, $skip <= word.id < $skip + 300)
MATCH (word)-[near:NEAR WHERE near.rank IS NOT NULL]->()
WITH word.text AS text, avg(near.similarity) AS mean_similarity
RETURN text ORDER BY text =~ '\\p{L}{4,}' DESC, mean_similarity DESC, text LIMIT 1;
