// Return the name and definition of each constraint.
CYPHER 25 SHOW CONSTRAINTS YIELD name, createStatement RETURN name, createStatement ORDER BY name;
