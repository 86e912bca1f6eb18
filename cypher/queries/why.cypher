// The contexts that make two words similar, highest weight first. A context's weight is the product of its weights for the two words.
// $a (word): the first word.
// $b (word): the second word.
// $limit (number = 10): the maximum number of contexts to list.
// Format: 2
// Empty: The two words share none of their strongest contexts, or one of them is not among the {near_words:,} most frequent words, the only ones that have wide contexts. `cosine` compares any two words.
MATCH (a:Word:Dimbound {graph: $graph, text: $a}), (b:Word:Dimbound {graph: $graph, text: $b})
USING INDEX SEEK a:Word(graph, text)
USING INDEX SEEK b:Word(graph, text)
WITH a.wide_contexts AS a_ids, a.wide_weights AS a_weights, b.wide_contexts AS b_ids, b.wide_weights AS b_weights
MATCH (context:Word:Dimbound {graph: $graph})
USING INDEX SEEK context:Word(graph, text)
WHERE context.text IS NOT NULL
WITH context, context.id AS id, a_ids, a_weights, b_ids, b_weights
WHERE id IN a_ids AND id IN b_ids
WITH context, [i IN range(0, size(a_ids) - 1) WHERE a_ids[i] = id | a_weights[i]][0] AS a_weight,
              [i IN range(0, size(b_ids) - 1) WHERE b_ids[i] = id | b_weights[i]][0] AS b_weight
// Weights are stored as integers, in tenths.
RETURN context.text AS context, a_weight * b_weight / 100.0 AS weight, a_weight / 10.0 AS with_a, b_weight / 10.0 AS with_b
ORDER BY weight DESC, context LIMIT $limit;
