// Makes a MERGE of the lock node wait for any other open transaction that has merged it.
CREATE CONSTRAINT dimbound_lock IF NOT EXISTS FOR (lock:DimboundLock) REQUIRE lock.id IS UNIQUE;
