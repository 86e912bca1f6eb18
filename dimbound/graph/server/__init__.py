"""The Neo4j servers that a `Store` connects to, and the management of the private one."""
