CREATE INDEX dimbound_part IF NOT EXISTS FOR (part:Part) ON (part.graph, part.level);
