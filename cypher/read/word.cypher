// Returns the id of the word with the text $text, if there is one.
MATCH (word:Word:Dimbound {graph: $graph, text: $text})
USING INDEX SEEK word:Word(graph, text)
RETURN word.id AS id;
