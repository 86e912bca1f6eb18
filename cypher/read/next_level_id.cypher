// Returns the next unused level id. Level ids are unique across all graphs.
MATCH (level:Level:Dimbound) RETURN coalesce(max(level.id), 0) + 1 AS id;
