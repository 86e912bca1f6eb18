// The words whose meaning differs most between two graphs, adjusted for their frequency.
// $other (graph): the second graph.
// $limit (number = 20): the maximum number of words to list.
// Format: 2
// Note: `change` is the number of standard deviations by which a word's similarity between the two graphs is below the mean for equally frequent words.
// Empty: No word with NEAR edges in both graphs is used differently in them.
MATCH (a:Word:Dimbound {graph: $graph})
USING INDEX SEEK a:Word(graph, text)
WHERE a.text IS NOT NULL
OPTIONAL MATCH (b:Word:Dimbound {graph: $other, text: a.text})
USING INDEX SEEK b:Word(graph, text)
// Single contexts are too sparse to compare, so each is mapped to two features: its community in each graph.
WITH a, CASE WHEN a.community IS NULL OR b.community IS NULL THEN [] ELSE [a.community, -1 - b.community] END AS features
ORDER BY a.id
WITH collect(features) AS a_features
MATCH (b:Word:Dimbound {graph: $other})
USING INDEX SEEK b:Word(graph, text)
WHERE b.text IS NOT NULL
OPTIONAL MATCH (a:Word:Dimbound {graph: $graph, text: b.text})
USING INDEX SEEK a:Word(graph, text)
WITH a_features, a, b, coalesce(a_features[a.id], []) AS features
ORDER BY b.id
WITH a_features, collect(features) AS b_features, collect(CASE WHEN size(features) > 0 THEN [a, b] END) AS pairs
UNWIND pairs AS pair
WITH pair, [a_features, b_features] AS features,
     [word IN pair | word.wide_contexts] AS contexts, [word IN pair | word.wide_weights] AS weights
WITH pair[0] AS a, pair[1] AS b, features, contexts, weights, COLLECT {
  UNWIND [0, 1] AS graph_index
  UNWIND range(0, size(contexts[graph_index]) - 1) AS i
  WITH features[graph_index][contexts[graph_index][i]] AS context_features, weights[graph_index][i] * (1 - graph_index) AS a_weight, weights[graph_index][i] * graph_index AS b_weight
  UNWIND context_features AS feature
  WITH feature, sum(a_weight) AS a_value, sum(b_weight) AS b_value
  WITH sum(a_value * b_value) AS dot, sqrt(toFloat(sum(a_value * a_value)) * sum(b_value * b_value)) AS norm_product
  WHERE norm_product > 0
  RETURN dot / norm_product
} AS similarities
UNWIND similarities AS similarity
// Sampling noise lowers a rare word's similarity, so words are compared within log2 bins of the lower of their two counts.
WITH toInteger(log(CASE WHEN a.count < b.count THEN a.count ELSE b.count END) / log(2)) AS count_bin,
     collect({a: a, b: b, similarity: similarity}) AS words, sum(similarity) AS total, sum(similarity ^ 2) AS sum_of_squares
WITH collect({words: words, total: total, sum_of_squares: sum_of_squares}) AS bins,
     sum(total) / sum(size(words)) AS mean, sum(sum_of_squares) / sum(size(words)) AS mean_square
UNWIND bins AS bin
// A bin with few words is noisy, so each is smoothed with five pseudo-words that have the global mean.
WITH bin.words AS words, (bin.total + 5 * mean) / (size(bin.words) + 5) AS expected,
     (bin.sum_of_squares + 5 * mean_square) / (size(bin.words) + 5) AS expected_square
UNWIND words AS word
WITH word.a AS a, word.b AS b, word.similarity AS similarity, expected,
     (expected - word.similarity) / sqrt(expected_square - expected ^ 2 + 0.0025) AS change
ORDER BY change DESC, a.id LIMIT $limit
WHERE change > 0.001
RETURN a.text AS word, round(change, 1) AS change, round(similarity, 2) AS similarity, a.count AS count, b.count AS other_count,
       COLLECT { MATCH (a)-[near:NEAR WHERE near.rank IS NOT NULL]->(other) RETURN other.text ORDER BY near.rank LIMIT 3 } AS neighbours,
       COLLECT { MATCH (b)-[near:NEAR WHERE near.rank IS NOT NULL]->(other) RETURN other.text ORDER BY near.rank LIMIT 3 } AS other_neighbours;
