// Creates or updates parts, and recomputes the totals of their levels. An upper bound can only decrease.
// Each row of $parts is [the level's fraction, the part's properties, whether its bound relies on floating point].
UNWIND $parts AS row
MATCH (level:Level:Dimbound {graph: $graph, exact: row[0]})
USING INDEX SEEK level:Level(graph, exact)
WITH level.id AS level_id, row[1] AS update, row[2] AS uses_floating_point
OPTIONAL MATCH (existing:Part:Dimbound {graph: $graph, level: level_id, class: update.class})
USING INDEX SEEK existing:Part(graph, level)
FOREACH (_ IN CASE WHEN existing IS NULL THEN [1] ELSE [] END |
  CREATE (part:Part:Dimbound) SET part = update, part.graph = $graph, part.level = level_id)
SET existing.stored = existing.stored OR update.stored
FOREACH (_ IN CASE WHEN update.upper_bound < existing.upper_bound THEN [1] ELSE [] END |
  SET existing.upper_bound = update.upper_bound, existing.floating_point = CASE WHEN uses_floating_point THEN true END)
WITH collect(DISTINCT level_id) AS level_ids
UNWIND level_ids AS level_id
MATCH (part:Part:Dimbound {graph: $graph, level: level_id})
USING INDEX SEEK part:Part(graph, level)
WITH level_id, max(part.upper_bound) AS upper_bound,
     sum(CASE WHEN part.stored THEN part.edges ELSE 0 END) AS stored_edges
MATCH (level:Level:Dimbound {id: level_id})
USING INDEX SEEK level:Level(id)
SET level.upper_bound = upper_bound, level.stored_edges = stored_edges,
    level.proven = coalesce(level.clique_size = upper_bound, false);
