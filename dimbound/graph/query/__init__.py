"""Running a user's Cypher statements and the named queries."""
