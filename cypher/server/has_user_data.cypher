// Return whether the database contains anything but hidden graphs. The node counts come from the count store, without a scan.
RETURN CASE WHEN COUNT { () } > COUNT { (:DimboundHidden) } THEN true
            ELSE EXISTS { MATCH ()-[edge]->() WHERE NOT <<edge_is_owned>> } END AS has_user_data;
