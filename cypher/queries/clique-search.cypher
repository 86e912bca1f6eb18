// The largest clique among a small level's stored edges, searched in pure Cypher.
// $level (level): the cosine, as a fraction such as 1/12.
// Empty: The level is too large for a search in Cypher: it has over 20,000 stored edges, or over 100,000 cliques of one size. Run `levels` with {parameter:graph}, which has no such limit.
MATCH (level:Level:Dimbound {graph: $graph, exact: $level})
USING INDEX SEEK level:Level(graph, exact)
WHERE 0 < level.stored_edges <= 20000
WITH level, level.id AS level_id
MATCH (word)-[edge:SIMILAR {level: level_id}]->(neighbour)
USING INDEX SEEK edge:SIMILAR(level)
WHERE word:Dimbound
WITH level, level_id, word, collect(neighbour) AS neighbours
// Breadth-first search. A state is a clique and the candidates that can extend it. Each iteration extends every clique
// by each of its candidates. Edges are directed, so no clique is generated twice. The last states are the largest cliques.
WITH level, level_id, collect({clique: [word], candidates: neighbours}) AS initial_states
WITH level, level_id, reduce(states = initial_states, iteration IN range(2, level.upper_bound) |
  CASE WHEN size(states) > 100000 OR none(state IN states WHERE size(state.candidates) > 0) THEN states
  ELSE COLLECT {
    UNWIND states AS state
    UNWIND state.candidates AS candidate
    WITH state, candidate LIMIT 100001
    RETURN {
      clique: state.clique + candidate,
      candidates: [(candidate)-[candidate_edge:SIMILAR]->(other) WHERE other IN state.candidates AND candidate_edge.level - level_id = 0 | other]
    }
  } END) AS states
WHERE size(states) <= 100000
WITH level, level_id, states[0].clique AS clique
RETURN level.exact AS level, size(clique) AS clique_size,
       NOT EXISTS {
         MATCH (part:Part:Dimbound {graph: $graph, level: level_id})
         USING INDEX SEEK part:Part(graph, level)
         WHERE NOT part.stored AND part.upper_bound > size(clique)
       } AS proven,
       [word IN reverse(clique) | word.text] AS words;
