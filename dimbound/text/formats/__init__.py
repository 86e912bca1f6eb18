"""Readers for the corpus formats. `corpus_file` detects a file's format and selects its reader."""
