"""Compression of any embeddings for nearest-neighbour search, selected by recall."""
