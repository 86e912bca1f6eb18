CREATE INDEX dimbound_similar IF NOT EXISTS FOR ()-[edge:SIMILAR]-() ON (edge.level);
