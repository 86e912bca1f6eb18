"""Training word vectors, with gensim or from counts."""
