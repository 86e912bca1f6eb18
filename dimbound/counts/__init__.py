"""Counting co-occurrences: from token ids to the sparse word-context count matrix."""
