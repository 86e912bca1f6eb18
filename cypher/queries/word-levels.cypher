// The levels in which a word has stored edges. For a twin, those of its representative.
// $word (word): the word.
// Empty: The word has no stored SIMILAR edge. Such edges connect only words of the same class, frequent words are usually alone in their class, and this graph stores {stored_edges:,} of its {edges:,} such pairs. Try `neighbours` or `cosine`.
MATCH (query_word:Word:Dimbound {graph: $graph, text: $word})-[twin_edges:TWIN*0..1]->(word)-[edge:SIMILAR]-()
USING INDEX SEEK query_word:Word(graph, text)
WHERE all(twin_edge IN twin_edges WHERE keys(twin_edge) = []) AND word.contexts = query_word.contexts
WITH word, edge.level AS level_id, count(*) AS neighbours
MATCH (level:Level:Dimbound {id: level_id})
USING INDEX SEEK level:Level(id)
RETURN level.exact AS level, level.similarity AS similarity, neighbours, level.clique_size AS clique_size,
       level.proven AS proven, EXISTS { (level)-[membership:CLIQUE WHERE keys(membership) = []]->(word) } AS in_clique
ORDER BY neighbours DESC, similarity;
