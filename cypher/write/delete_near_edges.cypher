// Deletes a graph's NEAR edges, which connect its first $near_words words, and the properties derived from them.
MATCH (word:Word:Dimbound {graph: $graph})
USING INDEX SEEK word:Word(graph, text)
WHERE word.text IS NOT NULL AND word.id < $near_words
REMOVE word.community, word.centrality, word.wide_contexts, word.wide_weights
WITH COLLECT {
  MATCH (word)-[edge:NEAR]->(:Word:Dimbound {graph: $graph})
  WHERE edge.rank <= $max_rank AND edge.similarity IS NOT NULL
  RETURN edge
} AS ranked_edges
WITH ranked_edges, [edge IN ranked_edges WHERE <<edge_is_owned>>] AS owned_edges
// If no owned edge has a rank, the user has annotated the edge of that rank. It is retained without its rank.
WITH owned_edges,
     [edge IN ranked_edges WHERE none(owned_edge IN owned_edges WHERE owned_edge.rank = edge.rank)] AS annotated_edges
FOREACH (edge IN annotated_edges | SET edge.formerRank = edge.rank REMOVE edge.rank)
FOREACH (edge IN owned_edges | DELETE edge);
