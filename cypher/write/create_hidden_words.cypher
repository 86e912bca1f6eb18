// Creates words of a graph that is being loaded. Each row of $words is
// [id, class, count, text, full text or null, the contexts as indices into $context_texts, their counts].
UNWIND $words AS row
CREATE (word:Dimbound:DimboundHidden {
  id: row[0], class: row[1], count: row[2], graph: $graph, text: row[3], name: row[3], full_text: row[4],
  contexts: [i IN row[5] | $context_texts[i]], context_counts: row[6]
})
RETURN collect(elementId(word)) AS element_ids;
