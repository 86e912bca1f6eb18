// Return whether the user has created an index or a constraint. In Community, every constraint has an index.
SHOW INDEXES YIELD name, type WHERE type <> 'LOOKUP' AND NOT name STARTS WITH 'dimbound_'
RETURN count(*) > 0 AS has_user_schema;
