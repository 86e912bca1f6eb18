"""Exact similarities between count rows: twins, classes, and the parts and edges of each level."""
