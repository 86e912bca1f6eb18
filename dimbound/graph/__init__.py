"""Neo4j: the private server, and the graphs stored in it or in any other."""
