"""Tests of NEAR edges, communities and their queries, mostly on synthetic corpora with known topics."""

import csv
import io
import random

import igraph
import numpy as np
import pytest

import dimbound
from dimbound.config import CorpusConfig
from dimbound.graph.write.near import compute_near_words
from dimbound.text.corpus import open_corpus
from dimbound.text.token_stream import spool_tokens
from dimbound.vectors.training.streams import restrict_to_vocabulary
from tests.support import build_keyed_vectors, expect_error, run_cli, run_cypher
from tests.support.stored import open_shared_store, run_named_query

TOPICS = {name: [f"{name}{i}" for i in range(11)] for name in ("sea", "law", "art", "war", "sky", "food")}
TOPIC_WORD_LISTS = sorted(map(sorted, TOPICS.values()))
RARE_WORDS = [f"rare{i}" for i in range(40)]


def generate_topic_corpus(seed, swapped_words=()):
    """Return sentences that each have four words of one topic, with the two `swapped_words` exchanged.

    A function word precedes each topic word, so adjacent words carry no information about the topic.
    """
    generator = random.Random(seed)
    replacements = dict(zip(swapped_words, reversed(swapped_words), strict=True))
    sentences = []
    for i in range(3000):
        words = generator.sample(generator.choice(list(TOPICS.values())), 4)
        if i < 5 * len(RARE_WORDS):
            words[1] = RARE_WORDS[i % len(RARE_WORDS)]
        sentence = []
        for word in words:
            sentence += [generator.choice(["the", "of"]), replacements.get(word, word)]
        sentences.append(sentence)
    return sentences


def get_topic(word):
    return word.rstrip("0123456789")


def compute_neighbours(corpus, min_count, max_word_count, worker_count):
    """Return the result of `compute_near_words` for `corpus`, and the compared words in order of id."""
    with spool_tokens(open_corpus(corpus), CorpusConfig(min_count)) as stream:
        word_count = min(max_word_count, stream.get_vocabulary_size(min_count))
        near_words = compute_near_words(stream, min_count, word_count, worker_count)
        return near_words, restrict_to_vocabulary(stream, min_count).id_to_token[1 : word_count + 1]


@pytest.fixture(scope="module")
def store(connection, server):
    """A store with the graph `z`, in which RARE_WORDS have no NEAR edges."""
    with open_shared_store(connection, server):
        dimbound.load(generate_topic_corpus(0), "z", store=connection, near_words=68)
        yield connection


@pytest.fixture(scope="module")
def near_edges(store):
    """The NEAR edges of `z`, as (word, neighbour, cosine, the word's community)."""
    return run_cypher(
        store,
        """MATCH (word:Word {graph: 'z'})-[edge:NEAR]->(neighbour)
           RETURN word.text, neighbour.text, edge.similarity, word.community""",
    )


@pytest.mark.parametrize(
    ("sentences", "expected_count"),
    [([["a"], ["b"]], 0), ([["a", "a"], ["b"]], 0), ([["a", "b"], ["c"], ["d", "b"]], 2)],
)
def test_compute_near_words_omits_words_without_contexts(sentences, expected_count):
    near_words, vocabulary = compute_neighbours(sentences, min_count=1, max_word_count=10, worker_count=1)
    isolated_words = {sentence[0] for sentence in sentences if len(sentence) == 1}
    connected_words = {vocabulary[word_id] for word in near_words for word_id in (word.id, *word.neighbours)}
    assert isolated_words.isdisjoint(connected_words)
    assert all(word.community >= 0 for word in near_words)
    assert len(near_words) == expected_count


@pytest.mark.slow
def test_compute_near_words_recalls_related_men_pairs_in_brown(shared_directory):
    corpus_path = shared_directory / "data/corpora/brown.txt.xz"
    near_words, vocabulary = compute_neighbours(
        corpus_path, min_count=5, max_word_count=10_000, worker_count=2
    )
    neighbours = {word.id: word.neighbours for word in near_words}
    word_ids = {word: word_id for word_id, word in enumerate(vocabulary)}

    men_lines = (shared_directory / "data/benchmarks/similarity/EN-MEN-TR-3k.txt").read_text().splitlines()
    related_pairs = [
        (word_ids[a], word_ids[b])
        for a, b, score in map(str.split, men_lines)
        if float(score) >= 40 and a in word_ids and b in word_ids
    ]
    assert len(related_pairs) > 250
    assert np.mean([b in neighbours[a] or a in neighbours[b] for a, b in related_pairs]) >= 0.2


@pytest.mark.parametrize("word", ["sea0", "law5"])
def test_neighbours_query_returns_words_of_same_topic(store, word):
    neighbours = run_named_query(store, "neighbours", word=word).word
    assert {word, *neighbours} == set(TOPICS[get_topic(word)])


def test_communities_query_recovers_topics(store):
    communities = run_named_query(store, "communities", words=100)
    word_lists = [
        sorted(word for word in words if get_topic(word) in TOPICS) for words in communities.words[:6]
    ]
    assert sorted(word_lists) == TOPIC_WORD_LISTS


def test_communities_are_numbered_by_decreasing_size(store):
    communities = run_named_query(store, "communities", words=100)
    community_count = dimbound.graphs(store).set_index("name").communities["z"]
    assert list(communities["size"]) == sorted(map(len, communities.words), reverse=True)
    assert list(communities.community) == list(range(community_count))


def test_community_query_matches_communities_query(store):
    communities = run_named_query(store, "communities", words=100)
    members = run_named_query(store, "community", word="art3")
    assert list(members.word) == communities.words[members.community[0]]
    assert get_topic(members.word[0]) == "art"


def test_groups_query_recovers_topics(store):
    assert sorted(map(sorted, run_named_query(store, "groups").words)) == TOPIC_WORD_LISTS


def test_why_query_ranks_shared_topic_contexts(store):
    table = run_named_query(store, "why", a="sky1", b="sky2", limit=9)
    assert set(table.context) == set(TOPICS["sky"]) - {"sky1", "sky2"}
    assert list(table.weight) == pytest.approx(sorted(table.with_a * table.with_b, reverse=True))


def test_why_query_finds_no_topic_context_across_topics(store):
    contexts = run_named_query(store, "why", a="sky1", b="law2").context
    assert set(map(get_topic, contexts)).isdisjoint(TOPICS)


def test_changed_query_ranks_swapped_words_above_rare_words(store):
    dimbound.load(generate_topic_corpus(1), "before", store=store)
    dimbound.load(generate_topic_corpus(2, swapped_words=("sea0", "law0")), "after", store=store)
    table = run_named_query(store, "changed", "before", other="after", limit=100)
    assert set(table.word[:2]) == {"sea0", "law0"}
    assert table.change[1] > 1.5 * table.change[2]
    assert table.similarity[table.word.isin(RARE_WORDS)].min() < 0.5  # the rare words differ too, by noise

    row = table.set_index("word").loc["sea0"]
    assert (get_topic(row.neighbours[0]), get_topic(row.other_neighbours[0])) == ("sea", "law")
    assert run_named_query(store, "changed", "before", other="before").empty


def test_export_near_to_graphml_includes_communities(near_edges, tmp_path):
    path = tmp_path / "near.graphml"
    run_cli("export", "--graph", "z", "--near", "-o", path)
    graph = igraph.Graph.Read_GraphML(str(path))
    edges = [
        (*graph.vs[edge.tuple]["label"], edge["weight"], graph.vs[edge.source]["community"])
        for edge in graph.es
    ]
    assert graph.is_directed()
    assert sorted(edges) == sorted(near_edges)


def test_export_near_to_csv_includes_communities(store, near_edges):
    output = io.StringIO()
    dimbound.export(output, "z", near=True, format="csv", store=store)
    edges = {
        (row["Source"], row["Target"], float(row["Weight"]), int(row["source_community"]))
        for row in csv.DictReader(io.StringIO(output.getvalue()))
    }
    assert edges == set(near_edges)


def test_export_near_to_dimacs_merges_opposite_edges(store, near_edges, tmp_path):
    path = tmp_path / "near.clq"
    undirected_edges = {frozenset((word, neighbour)) for word, neighbour, _, _ in near_edges}
    word_count, edge_count = dimbound.export(path, "z", near=True, store=store)
    assert word_count == len(frozenset().union(*undirected_edges))
    assert edge_count == len(undirected_edges) == path.read_text().count("\ne ")


def test_export_trained_uses_communities_of_selected_model(store, tmp_path):
    path = tmp_path / "trained.graphml"
    with expect_error(dimbound.StoreError, match="no TRAINED edges"):
        dimbound.export(path, "z", trained=True, store=store)

    # Two clusters, by the parity of a word's index, which cut across the topics.
    words = [word for topic_words in TOPICS.values() for word in topic_words]
    matrix = np.eye(2)[np.arange(len(words)) % 2] + np.random.default_rng(0).normal(0, 0.01, (len(words), 2))
    for model in ("first", "second"):
        dimbound.load(name="z", vectors=build_keyed_vectors(words, matrix), model=model, store=store)
    with expect_error(dimbound.StoreError, "model", match="first, second"):
        dimbound.export(path, "z", trained=True, store=store)

    assert dimbound.export(path, "z", trained=True, model="first", store=store) == (66, 660)
    vertices = igraph.Graph.Read_GraphML(str(path)).vs
    memberships = {(vertex["community"], words.index(vertex["label"]) % 2) for vertex in vertices}
    assert len(memberships) == len(set(vertices["community"])) > 1  # no community spans both clusters


def test_export_rejects_near_with_level():
    with expect_error(dimbound.UsageError, "near", "level"):
        dimbound.export(io.StringIO(), near=True, level="1/2")
