"""Writing graphs to Neo4j: find the stored graph, plan the write, and execute it under the write lock."""
