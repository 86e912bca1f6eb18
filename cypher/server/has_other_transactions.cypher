// Return whether another client, such as cypher-shell, has an open transaction.
SHOW TRANSACTIONS YIELD connectionId WHERE connectionId <> ''
RETURN count(DISTINCT connectionId) > 1 AS has_other_transactions;
