// Returns the state of each of dimbound's indexes. The index of the lock's constraint is listed before the
// constraint is committed, and locks nothing until then, so it is omitted until it has its constraint.
SHOW INDEXES YIELD name, state, owningConstraint
WHERE name STARTS WITH 'dimbound_' AND (name <> 'dimbound_lock' OR owningConstraint IS NOT NULL)
RETURN name, state;
