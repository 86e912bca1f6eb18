"""Selection of an embedding dimension from the scores of one model, truncated to several dimensions."""
