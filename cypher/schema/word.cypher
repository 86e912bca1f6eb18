CREATE INDEX dimbound_word IF NOT EXISTS FOR (word:Word) ON (word.graph, word.text);
