"""The evaluation tasks. Each module reads and scores one kind of dataset, and `registry` lists them."""
