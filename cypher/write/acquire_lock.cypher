// Acquires the write lock. The transaction is never committed, so the node is never stored, and the lock is
// released when the connection closes, however the client exits.
MERGE (:DimboundLock {id: 0});
