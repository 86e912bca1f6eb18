// Triangles among the stored edges of a level.
// $level (level): the cosine, as a fraction such as 1/12.
// $limit (number = 10): the maximum number of triangles to list.
// Empty: The level's stored edges form no triangle.
MATCH (level:Level:Dimbound {graph: $graph, exact: $level})
USING INDEX SEEK level:Level(graph, exact)
WITH level.id AS level_id
MATCH (a)-[edge:SIMILAR {level: level_id}]->(b)
USING INDEX SEEK edge:SIMILAR(level)
WHERE a:Dimbound
// An edge points from the rarer word to the more frequent, so each triangle matches once.
UNWIND COLLECT {
  MATCH (b)-[edge_bc:SIMILAR]->(c)<-[edge_ac:SIMILAR]-(a)
  WHERE edge_bc.level - level_id = 0 AND edge_ac.level - level_id = 0  // written so that the planner expands from b instead of using the index
  RETURN c
} AS c
RETURN c.text AS a, b.text AS b, a.text AS c
LIMIT $limit;
