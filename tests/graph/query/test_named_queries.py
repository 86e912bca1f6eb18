"""Tests of the named queries, with brute force, igraph and gensim as oracles."""

import itertools
import logging
import math
import re
from collections import Counter
from fractions import Fraction

import igraph
import pytest

import dimbound
from dimbound.graph.query.named_queries import load_named_queries
from dimbound.graph.write import trained
from dimbound.graph.write.write_lock import WriteLock
from tests.support import (
    TOY_CORPUS,
    brute_force,
    build_keyed_vectors,
    expect_error,
    generate_zipf_corpus,
    run_cli,
    run_cli_json,
    run_cypher,
)
from tests.support.stored import CORPUS, LEVEL, ROWS, build_level_graph, open_shared_store, run_named_query

NEAR_WORDS = 100
NO_LIMIT = 10**6
WORDS = list(ROWS)  # indexed by word id
MODEL_NAMES = ["a.txt", "o'x"]

for_each_named_query = pytest.mark.parametrize(
    "named_query", load_named_queries().values(), ids=lambda named_query: named_query.name
)


@pytest.fixture(scope="module")
def store(connection, server):
    """A database with the graphs `awkward` and `z`. Every level of `z` has been searched."""
    with open_shared_store(connection, server) as store:
        dimbound.load(CORPUS, "z", store=store, min_count=2, near_words=NEAR_WORDS)
        dimbound.levels(graph="z", store=store)
        yield store


@pytest.fixture(scope="module")
def level_graph():
    """The brute-force graph of LEVEL."""
    return build_level_graph()


@pytest.fixture(scope="module")
def expected_levels():
    """The in-memory solver's levels, without the last row, which is for similarity 0."""
    return dimbound.levels(CORPUS, 2)[:-1]


@pytest.fixture(scope="module")
def partial_graph_name(store):
    """The name of a graph that stores only the parts that determine its bound."""
    return dimbound.bound(generate_zipf_corpus(1, 2500), 2, store=store).graph


@pytest.fixture(scope="module")
def model_neighbours(store, tmp_path_factory):
    """gensim's neighbours, as {model name: {word: {neighbour: cosine}}}, of two models loaded into `z`.

    One model is loaded from a file by the CLI. The other replaces an earlier model of the same name.
    """
    file_model, replaced_model, final_model = (
        dimbound.train(CORPUS, 8, min_count=2, seed=seed).wv for seed in range(3)
    )
    path = tmp_path_factory.mktemp("vectors") / "a.txt"
    file_model.save_word2vec_format(str(path))
    assert run_cli_json("load", "--graph", "z", "--vectors", path)["models"] == ["a.txt"]
    dimbound.load(
        CORPUS, "z", vectors=replaced_model, model="o'x", store=store, min_count=2, near_words=NEAR_WORDS
    )
    dimbound.load(name="z", vectors=final_model, model="o'x", store=store)
    return {
        name: {word: dict(model.most_similar(word)) for word in WORDS}
        for name, model in zip(MODEL_NAMES, (file_model, final_model), strict=True)
    }


@pytest.fixture(scope="module")
def corpus_neighbours(store):
    """The set of NEAR neighbours of each word that has any."""
    return {word: set(run_named_query(store, "neighbours", word=word)["word"]) for word in WORDS[:NEAR_WORDS]}


# Neighbours in the corpus


def test_neighbours_returns_near_edges_by_rank(store):
    expected = run_cypher(
        store,
        """MATCH (:Word {graph: 'z', text: 'w7'})-[near:NEAR]->(other)
           RETURN other.text, near.similarity ORDER BY near.similarity DESC""",
    )

    table = run_named_query(store, "neighbours", word="W7")

    assert list(zip(table.word, table.similarity, strict=True)) == expected
    assert list(table["rank"]) == list(range(1, 11))
    assert set(table.word) < set(WORDS[:NEAR_WORDS])


def test_neighbours_accepts_american_spelling(store):
    expected = run_named_query(store, "neighbours", word="w7")[:3]

    assert run_named_query(store, "neighbors", word="w7", limit=3).equals(expected)


def test_neighbours_logs_notice_if_limit_exceeds_stored_ranks(store, caplog):
    expected = run_named_query(store, "neighbours", word="w7")

    with caplog.at_level(logging.INFO, "dimbound"):
        assert run_named_query(store, "neighbours", word="w7", limit=20).equals(expected)
    assert "only the 10 nearest" in caplog.text


def test_groups_returns_maximal_cliques_without_near_duplicates(store):
    edges = set(run_cypher(store, "MATCH (a:Word {graph: 'z'})-[:NEAR]->(b) RETURN a.id, b.id"))
    mutual_graph = igraph.Graph([(a, b) for a, b in edges if a < b and (b, a) in edges])
    cliques = sorted(
        map(sorted, mutual_graph.maximal_cliques(3)), key=lambda clique: (-len(clique), clique[-1], clique)
    )
    expected = []
    for clique in cliques:
        if all(2 * len(set(clique) & set(previous)) <= len(clique) for previous in expected):
            expected.append(clique)
    assert 5 < len(expected) < len(cliques)

    table = run_named_query(store, "groups", limit=1000)

    assert list(table.words) == [[WORDS[word_id] for word_id in clique] for clique in expected]


def test_groups_respects_limit(store):
    assert len(run_named_query(store, "groups", limit=2)) == 2


def test_path_returns_shortest_path_with_highest_similarity(store):
    edges = run_cypher(store, "MATCH (a:Word {graph: 'z'})-[n:NEAR]->(b) RETURN a.text, b.text, n.similarity")
    near_graph = igraph.Graph.TupleList(edges, weights=True)
    farthest_word = max(near_graph.vs["name"], key=lambda word: near_graph.distances("w0", word))
    products = [
        math.prod(near_graph.es[near_graph.get_eid(*step)]["weight"] for step in itertools.pairwise(vertices))
        for vertices in near_graph.get_all_shortest_paths("w0", farthest_word)
    ]

    path = run_named_query(store, "path", a="w0", b=farthest_word)

    assert len(path) == near_graph.distances("w0", farthest_word)[0][0] > 1
    assert set(path.edge) == {"NEAR"}
    assert ["w0", *path.next] == [*path.word, farthest_word]
    assert math.prod(path.similarity) == pytest.approx(max(products), rel=1e-4) != min(products)


def test_compare_returns_neighbours_in_both_graphs(store, partial_graph_name):
    table = run_named_query(store, "compare", word="w5", other=partial_graph_name)

    assert list(table.word) == list(run_named_query(store, "neighbours", word="w5").word)
    assert list(table.other_word) == list(
        run_named_query(store, "neighbours", partial_graph_name, word="w5").word
    )


# Levels


@pytest.mark.parametrize(("a", "b"), [("w0", "w1"), ("w3", "w3"), tuple(WORDS[-2:])])
def test_cosine_matches_brute_force(store, a, b):
    (row,) = run_named_query(store, "cosine", a=a, b=b, limit=NO_LIMIT).to_dict("records")

    assert row["similarity"] == pytest.approx(math.sqrt(brute_force.compute_squared_cosine(ROWS[a], ROWS[b])))
    assert row["dot"] == brute_force.compute_dot(ROWS[a], ROWS[b])
    assert set(row["contexts"]) == ROWS[a].keys() & ROWS[b].keys()


def test_hubs_returns_degrees(store, level_graph):
    table = run_named_query(store, "hubs", level="2/12", limit=NO_LIMIT)  # LEVEL, not in lowest terms

    expected = dict(zip(level_graph.vs["name"], level_graph.degree(), strict=True))
    assert dict(zip(table.word, table.degree, strict=True)) == expected


def test_word_levels_returns_degree_in_level(store, level_graph):
    hub = max(level_graph.vs, key=lambda vertex: vertex.degree())

    table = run_named_query(store, "word-levels", word=hub["name"]).set_index("level")

    assert table.neighbours[str(LEVEL)] == hub.degree()


def test_triangles_returns_each_triangle_once(store, level_graph):
    triangles = run_named_query(store, "triangles", level=LEVEL, limit=NO_LIMIT).to_numpy().tolist()

    expected = [level_graph.vs[vertices]["name"] for vertices in level_graph.cliques(3, 3)]
    assert Counter(map(frozenset, triangles)) == Counter(map(frozenset, expected))


def test_spectrum_counts_edges_of_level(store, level_graph):
    table = run_named_query(store, "spectrum", limit=NO_LIMIT).set_index("level")

    assert table.edges[str(LEVEL)] == level_graph.ecount()
    expected_share = level_graph.ecount() / math.comb(len(WORDS), 2)
    assert table.share_of_all_pairs[str(LEVEL)] == pytest.approx(expected_share)


def test_spectrum_logs_coverage(store, caplog):
    with caplog.at_level(logging.INFO, "dimbound"):
        table = run_named_query(store, "spectrum", limit=NO_LIMIT)

    assert f"{table.edges.sum():,} of the {math.comb(len(WORDS), 2):,} pairs" in caplog.text


def test_top_cliques_matches_levels(store, expected_levels):
    table = run_named_query(store, "top-cliques", limit=NO_LIMIT)

    assert list(table.level) == list(expected_levels.similarity)
    assert list(table.words) == list(expected_levels.words)


def test_shared_words_counts_clique_memberships(store, expected_levels):
    membership_counts = Counter(itertools.chain.from_iterable(expected_levels.words))
    expected = {word: count for word, count in membership_counts.items() if count > 1}
    assert expected

    table = run_named_query(store, "shared-words", limit=NO_LIMIT)

    assert dict(zip(table.word, table.cliques, strict=True)) == expected


def test_clique_search_matches_solver(store, expected_levels):
    small_levels = expected_levels.query("clique_size <= 7")
    assert len(small_levels) >= 10
    assert small_levels.clique_size.max() > 4

    for level in small_levels.itertuples():
        (row,) = run_named_query(store, "clique-search", level=level.similarity).itertuples()
        assert (row.clique_size, row.proven) == (level.clique_size, True)
        assert brute_force.collect_pairwise_values(ROWS, row.words) == {Fraction(level.similarity) ** 2}


# Trained models


def test_load_replaces_only_edges_of_same_model(store, model_neighbours):
    edge_counts = run_cypher(store, "MATCH (:Word {graph: 'z'})-[edge:TRAINED]->() RETURN count(edge)")

    assert edge_counts == [(len(model_neighbours) * 10 * len(WORDS),)]


@pytest.mark.parametrize("model", MODEL_NAMES)
def test_trained_matches_gensim(store, model_neighbours, model):
    table = run_named_query(store, "trained", word="W3")

    rows, expected = table[table.model == model], model_neighbours[model]["w3"]
    assert list(rows.word) == list(expected)
    assert list(rows.similarity) == pytest.approx(list(expected.values()), abs=1e-5)


@pytest.mark.parametrize("model", MODEL_NAMES)
def test_kept_neighbours_counts_overlap(store, model_neighbours, corpus_neighbours, model):
    table = run_named_query(store, "kept-neighbours")

    expected = sum(
        len(neighbours & model_neighbours[model][word].keys())
        for word, neighbours in corpus_neighbours.items()
    )
    assert table[table.model == model].kept.sum() == expected


@pytest.mark.parametrize("model", MODEL_NAMES)
def test_kept_cliques_counts_neighbours_inside_clique(store, model_neighbours, model):
    clique = set(run_named_query(store, "top-cliques", limit=1).words[0])

    table = run_named_query(store, "kept-cliques", limit=1)

    expected = sum(len(clique & model_neighbours[model][word].keys()) for word in clique)
    assert table[table.model == model].inside.item() == expected


@pytest.mark.parametrize("model", MODEL_NAMES)
def test_lost_neighbours_returns_pairs_absent_from_model(store, model_neighbours, corpus_neighbours, model):
    table = run_named_query(store, "lost-neighbours", limit=1000)

    rows = table[table.model == model]
    assert len(rows)
    for word, lost_neighbour in zip(rows.word, rows.lost, strict=True):
        assert lost_neighbour in corpus_neighbours[word]
        assert lost_neighbour not in model_neighbours[model][word]


class InjectedError(Exception):
    """Simulates a crash during a write."""


def raise_injected_error(*arguments):
    raise InjectedError


def test_trained_never_returns_partly_written_model(store, monkeypatch):
    """One scenario: three failed loads of a model into one graph, then a drop that must leave nothing."""
    old_vectors = build_keyed_vectors(["I", "like", "cats"], [[1, 0], [1, 1], [0, 1]])
    new_vectors = build_keyed_vectors(["i", "dogs"], [[1], [2]])
    dimbound.load(TOY_CORPUS, "toy", vectors=old_vectors, store=store, min_count=1)
    with pytest.raises(dimbound.VectorsError, match=r"\b0 of"):
        dimbound.load(name="toy", vectors=build_keyed_vectors("xy", [[1], [2]]), store=store)

    send_edges = trained.send_edges

    def fail_before_publishing(*arguments, **options):
        send_edges(*arguments, **options)
        raise InjectedError

    def fail_while_deleting_old_edges(*arguments, **options):
        send_edges(*arguments, **options)
        patch.setattr(WriteLock, "delete_incomplete_writes", raise_injected_error)

    for failing_send_edges, expected_words in (
        (fail_before_publishing, ["like", "cats"]),
        (fail_while_deleting_old_edges, ["dogs"]),
    ):
        with monkeypatch.context() as patch, pytest.raises(InjectedError):
            patch.setattr(trained, "send_edges", failing_send_edges)
            dimbound.load(name="toy", vectors=new_vectors, model="model", store=store)
        with pytest.raises(dimbound.StoreError, match="TRAINED edges"):
            run_named_query(store, "trained", "toy", word="i")
        dimbound.graphs(store)  # cleans up the incomplete write
        assert list(run_named_query(store, "trained", "toy", word="i").word) == expected_words

    dimbound.drop("toy", store)
    assert not run_cypher(store, "MATCH (n) WHERE 'toy' IN [n.graph, n.formerGraph] RETURN n")


# Behaviour that all named queries share


@pytest.mark.parametrize(
    ("name", "arguments", "expected_reason"),
    [
        ("neighbours", {"word": "absent"}, "not a word of z"),
        ("neighbours", {"word": WORDS[-1]}, f"only the {NEAR_WORDS} most frequent"),
        ("word-levels", {"word": "w0"}, "alone in their class"),
        ("hubs", {"level": "1/9973"}, "No three words"),
        ("compare", {"word": "w0", "other": "awkward"}, "not a word of awkward"),
        ("path", {"a": "w0", "b": "w0"}, "are the same"),
    ],
)
def test_named_query_explains_empty_result(store, caplog, name, arguments, expected_reason):
    assert run_named_query(store, name, **arguments).empty
    assert expected_reason in caplog.text


def test_named_query_explains_how_to_load_missing_level(store, partial_graph_name, caplog):
    statement = "MATCH (level:Level {graph: $graph, stored_edges: 0}) RETURN level.exact LIMIT 1"
    ((level,),) = run_cypher(store, statement, graph=partial_graph_name)

    assert run_named_query(store, "hubs", partial_graph_name, level=level).empty
    assert f"`load` with name={partial_graph_name!r} and level={level!r}" in caplog.text


@pytest.mark.parametrize(
    "arguments", [{}, {"word": "w0", "limit": -1}, {"word": "w0", "limit": "many"}], ids=str
)
def test_named_query_rejects_missing_or_invalid_argument(store, arguments):
    with expect_error(dimbound.UsageError, "parameters"):
        run_named_query(store, "neighbours", **arguments)


@pytest.mark.parametrize(
    ("name", "expected_hint"), [("neighbours", "word, limit"), ("kept-neighbours", "no parameters")]
)
def test_check_parameter_names_rejects_unknown_name(name, expected_hint):
    with pytest.raises(dimbound.UsageError, match=f"'size'.*{expected_hint}"):
        load_named_queries()[name].check_parameter_names({"size": 1})


@for_each_named_query
def test_named_query_declares_its_parameters(named_query):
    declared_names = {parameter.name for parameter in named_query.parameters}

    assert set(re.findall(r"\$(\w+)", named_query.text)) == {"graph", *declared_names}


def plan_query(store, named_query):
    """Return the summary of planning `named_query`, with dummy arguments."""
    arguments = {parameter.name: 1 if parameter.default else "x" for parameter in named_query.parameters}
    with store.session(notifications_min_severity="WARNING") as session:
        return session.run(f"EXPLAIN {named_query.text}", arguments, graph="z").consume()


def iter_operators(plan):
    yield plan["operatorType"].partition("@")[0]
    for child in plan.get("children", ()):
        yield from iter_operators(child)


@for_each_named_query
def test_named_query_plans_as_indexed_read(store, named_query):
    summary = plan_query(store, named_query)

    operators = set(iter_operators(summary.plan))
    assert summary.query_type == "r"
    assert "DEPRECATION" not in {status.raw_classification for status in summary.gql_status_objects}
    assert any("IndexSeek" in operator for operator in operators)
    if ":Graph" not in named_query.text:  # Graph nodes have no index
        assert not any(operator.endswith("Scan") for operator in operators)


@pytest.mark.slow
def test_query_command_lists_named_queries_as_json():
    records = {record["name"]: record for record in run_cli_json("query", "--list")}

    assert list(records) == list(load_named_queries())
    assert [parameter["name"] for parameter in records["cosine"]["parameters"]] == ["a", "b", "limit"]


@pytest.mark.slow
def test_query_command_lists_named_queries_as_text():
    lines = run_cli("query", "--list").stdout.splitlines()

    assert [line.split()[0] for line in lines if not line.startswith(" ")] == list(load_named_queries())
