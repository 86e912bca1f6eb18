RETURN COUNT { () } AS node_count, COUNT { ()-->() } AS edge_count;
