"""The search for the largest clique of words in a corpus, and the dimension bound that it implies."""
