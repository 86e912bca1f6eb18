// The words with the most stored edges in a level.
// $level (level): the cosine, as a fraction such as 1/12.
// $limit (number = 10): the maximum number of words to list.
MATCH (level:Level:Dimbound {graph: $graph, exact: $level})
USING INDEX SEEK level:Level(graph, exact)
WITH level.id AS level_id
MATCH (word)-[edge:SIMILAR {level: level_id}]-()
USING INDEX SEEK edge:SIMILAR(level)
WITH word, count(*) AS degree
WHERE word:Dimbound
RETURN word.text AS word, word.count AS count, degree
ORDER BY degree DESC, word LIMIT $limit;
