CREATE INDEX dimbound_level IF NOT EXISTS FOR (level:Level) ON (level.graph, level.exact);
