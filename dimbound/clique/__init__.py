"""An exact maximum-clique solver for any undirected graph. It is independent of words and corpora."""
