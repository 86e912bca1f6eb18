CREATE INDEX dimbound_level_id IF NOT EXISTS FOR (level:Level) ON (level.id);
