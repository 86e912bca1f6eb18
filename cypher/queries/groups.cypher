// Sets of words that are all each other's neighbours, such as the weekdays, largest first.
// $min_size (number = 3): the minimum number of words in a group.
// $limit (number = 30): the maximum number of groups to list. A group that shares over half of its words with an earlier group is omitted.
// Empty: No set of that many words are all each other's neighbours. Lower min_size.
MATCH (word:Word:Dimbound {graph: $graph})
USING INDEX SEEK word:Word(graph, text)
WHERE word.text IS NOT NULL
WITH word, COLLECT { MATCH (word)-[near:NEAR WHERE near.rank IS NOT NULL]->(other) RETURN other.id ORDER BY other.id } AS neighbour_ids
ORDER BY word.id
// Word ids are consecutive from 0, so these lists are indexed by id.
WITH collect(word.text) AS texts, collect(neighbour_ids) AS adjacency
WITH texts, [id IN range(0, size(adjacency) - 1) | [other IN adjacency[id] WHERE id IN adjacency[other]]] AS mutual
WITH texts, COLLECT {
  // Each clique is built once, from its most frequent word. A word has at most 10 neighbours, so it has few cliques.
  UNWIND range(0, size(mutual) - 1) AS root
  UNWIND reduce(cliques = [[root]], candidate IN [other IN mutual[root] WHERE other > root] |
    cliques + [clique IN cliques WHERE all(member IN clique WHERE member IN mutual[candidate]) | clique + toInteger(candidate)]) AS clique
  WITH root, clique
  WHERE size(clique) >= $min_size AND size(clique) > 1
    AND none(other IN mutual[root] WHERE all(member IN clique WHERE member IN mutual[other]))
  RETURN clique ORDER BY size(clique) DESC, clique[-1], clique
} AS cliques
UNWIND reduce(selected = [], clique IN cliques |
  CASE WHEN size(selected) >= $limit
         OR any(previous IN selected WHERE 2 * size([member IN clique WHERE member IN previous]) > size(clique))
  THEN selected ELSE selected + [clique] END) AS clique
RETURN size(clique) AS size, [id IN clique | texts[id]] AS words;
