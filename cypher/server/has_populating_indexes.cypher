// Return whether any index is still being built.
SHOW INDEXES YIELD state WHERE state = 'POPULATING' RETURN count(*) > 0 AS has_populating_indexes;
