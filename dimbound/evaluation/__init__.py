"""Benchmark datasets, and the scoring of word vectors on them."""
