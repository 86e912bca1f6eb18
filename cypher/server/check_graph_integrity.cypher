// Return each graph's name, and whether it has as many words and SIMILAR edges as its Graph node records.
MATCH (graph:Graph:Dimbound)
OPTIONAL MATCH (word:Word:Dimbound {graph: graph.name})
WITH graph, count(word) AS word_count,
     sum(COUNT { (word)-[edge:SIMILAR]->(:Dimbound) WHERE edge.level IS NOT NULL }) AS edge_count
WITH graph, word_count = graph.vocabulary AND
     (edge_count = graph.stored_edges OR edge_count > graph.stored_edges AND graph.adding IS NOT NULL) AS is_intact
RETURN collect([graph.name, is_intact]) AS graphs;
