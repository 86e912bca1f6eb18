// Returns a level's properties, and the word ids of its clique.
MATCH (level:Level:Dimbound {graph: $graph, exact: $exact})
USING INDEX SEEK level:Level(graph, exact)
RETURN properties(level) AS level,
       COLLECT { MATCH (level)-[member:CLIQUE WHERE keys(member) = []]->(word) RETURN word.id ORDER BY word.id } AS clique;
