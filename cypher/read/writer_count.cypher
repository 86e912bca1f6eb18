// Returns the number of transactions that hold the write lock or wait for it.
SHOW TRANSACTIONS YIELD metaData WHERE metaData.dimbound = 'writer' RETURN count(*) AS writer_count;
