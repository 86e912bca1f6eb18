"""Corpus input: reading files, NLTK corpora and token lists into one stream of token ids."""
