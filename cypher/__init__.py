"""Every Cypher statement that dimbound sends, one a file."""
