"""A corpus and its brute-force answers, for the tests that read one stored graph many times."""

from contextlib import contextmanager
from fractions import Fraction

import igraph
import pytest

import dimbound
from tests.support import SPECIAL_CHARACTER_WORDS, build_sunflower_corpus, generate_zipf_corpus
from tests.support import brute_force as brute
from tests.support.graphs import clear_database

CORPUS = generate_zipf_corpus(0, 2500)
ROWS = brute.count_rows(CORPUS, 2)
LEVEL = Fraction(1, 6)


@contextmanager
def open_shared_store(connection, server):
    """Yield a store with one graph, called `awkward`, and point the CLI's environment at it."""
    clear_database(connection)
    dimbound.load(build_sunflower_corpus(SPECIAL_CHARACTER_WORDS), "awkward", store=connection, min_count=1)
    with pytest.MonkeyPatch.context() as patch:
        for name, value in server.items():
            patch.setenv(name, value)
        yield connection


def build_level_graph():
    """Return the graph of LEVEL in igraph, with one representative for each set of twins."""
    representatives = {}
    for word, row in ROWS.items():
        if all(brute.compute_squared_cosine(row, other) < 1 for other in representatives.values()):
            representatives[word] = row
    return igraph.Graph.TupleList(brute.group_pairs_by_level(representatives)[LEVEL**2])


def run_named_query(store, name, graph="z", **parameters):
    """Return the DataFrame of the query `name` on `graph`, with `parameters`."""
    return dimbound.query(name, parameters, graph=graph, store=store)
