// A word's nearest neighbours.
// $word (word): the word.
// $limit (rank = 10): the maximum number of neighbours to list; a graph stores 10 for each word.
// Empty: NEAR edges cover only the {near_words:,} most frequent words, and only pairs that share a context. Run `load` with a higher {parameter:near_words} to store more.
MATCH (word:Word:Dimbound {graph: $graph, text: $word})-[near:NEAR WHERE near.rank IS NOT NULL]->(other)
USING INDEX SEEK word:Word(graph, text)
RETURN near.rank AS rank, other.text AS word, near.similarity AS similarity, other.count AS count
ORDER BY rank LIMIT $limit;
