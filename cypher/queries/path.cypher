// A shortest path of neighbours between two words. Ties go to the highest product of similarities.
// $a (word): the first word.
// $b (word): the last word.
// Empty: The words are the same, or no path of neighbours connects them. NEAR edges cover the {near_words:,} most frequent words. Run `load` with a higher {parameter:near_words} to store more.
MATCH (graph:Graph:Dimbound {name: $graph})
MATCH (a:Word:Dimbound {graph: $graph, text: $a}), (b:Word:Dimbound {graph: $graph, text: $b})
USING INDEX SEEK a:Word(graph, text)
USING INDEX SEEK b:Word(graph, text)
WITH graph, a, b WHERE a <> b
UNWIND CASE graph.format
  // In format 1, all three edge types hold cosines of the same counts.
  WHEN 1 THEN COLLECT {
    MATCH path = shortestPath((a)-[edges:NEAR|SIMILAR|TWIN*]-(b))
    WHERE all(edge IN edges WHERE coalesce(edge.rank, edge.level) IS NOT NULL OR type(edge) = 'TWIN' AND keys(edge) = [])
    RETURN path
  }
  ELSE COLLECT {
    MATCH path = allShortestPaths((a)-[edges:NEAR*]-(b))
    WHERE all(edge IN edges WHERE edge.rank IS NOT NULL)
    WITH path LIMIT 100000
    RETURN path
    ORDER BY reduce(product = 1.0, edge IN relationships(path) | product * edge.similarity) DESC,
             [word IN nodes(path) | word.id]
    LIMIT 1
  } END AS path
UNWIND range(1, length(path)) AS step
WITH step, nodes(path)[step - 1] AS word, nodes(path)[step] AS next_word, relationships(path)[step - 1] AS edge
RETURN step, word.text AS word, next_word.text AS next, type(edge) AS edge, coalesce(edge.similarity, 1.0) AS similarity;
