// The cosine of any two words, and their shared contexts, largest product of counts first.
// $a (word): the first word.
// $b (word): the second word.
// $limit (number = 10): the maximum number of contexts to list.
MATCH (a:Word:Dimbound {graph: $graph, text: $a}), (b:Word:Dimbound {graph: $graph, text: $b})
USING INDEX SEEK a:Word(graph, text)
USING INDEX SEEK b:Word(graph, text)
WITH a.text AS a, b.text AS b, [a.contexts, b.contexts] AS contexts, [a.context_counts, b.context_counts] AS counts
WITH a, b, contexts, counts, [row IN counts | reduce(total = 0, n IN row | total + n * n)] AS squared_norms
UNWIND [0, 1] AS word_index
UNWIND range(0, size(contexts[word_index]) - 1) AS i
WITH a, b, squared_norms, contexts[word_index][i] AS context, collect(counts[word_index][i]) AS context_counts
WITH a, b, squared_norms, context, context_counts[0] * context_counts[1] AS product // null unless both words have the context
ORDER BY product DESC, context
WITH a, b, squared_norms, collect(CASE WHEN product IS NOT NULL THEN [context, product] END) AS shared_contexts
WITH a, b, squared_norms, shared_contexts, reduce(total = 0, pair IN shared_contexts | total + pair[1]) AS dot
RETURN a, b, dot / sqrt(toFloat(squared_norms[0]) * squared_norms[1]) AS similarity, dot, squared_norms,
       size(shared_contexts) AS shared, [pair IN shared_contexts[..$limit] | pair[0]] AS contexts;
