"""Exporting subgraphs to files."""
