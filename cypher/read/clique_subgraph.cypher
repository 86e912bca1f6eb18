// Returns the words with the ids $ids, and the edges of the level $level among them.
MATCH (word:Word:Dimbound {graph: $graph})
USING INDEX SEEK word:Word(graph, text)
WHERE word.text IS NOT NULL AND word.id IN $ids
RETURN word, [(word)-[edge:SIMILAR]->(neighbour) WHERE neighbour.id IN $ids AND edge.level = $level | edge] AS edges;
