"""Neo4j: the throughput of edges, the overhead of `query` over the driver, and the latency of commands."""

import csv
import json
import lzma
import secrets
import statistics
import sys
from collections import defaultdict
from fractions import Fraction

import dimbound
from benchmarks.harness import (
    DIMBOUND,
    BenchmarkContext,
    Measurement,
    check_equal,
    measure_command,
    print_comparison,
    time_call,
)
from benchmarks.solver import iter_level_graphs
from dimbound.clique.bitgraph import compute_degrees
from dimbound.graph.metadata import get_graph
from dimbound.graph.query.named_queries import load_named_queries
from dimbound.graph.stored_parts import StoredParts
from dimbound.graph.write.batches import send_edges

CREATE_EDGES_FROM_MAPS = """
UNWIND $edges AS edge
MATCH (a:Word {graph: 'edges', text: edge.a}), (b:Word {graph: 'edges', text: edge.b})
USING INDEX SEEK a:Word(graph, text) USING INDEX SEEK b:Word(graph, text)
CREATE (a)-[:SIMILAR {level: edge.level, similarity: edge.similarity}]->(b)
"""
READ_EDGES_AS_RECORDS = """
MATCH (a)-[:SIMILAR {level: $level}]->(b) WHERE a.class = $class RETURN a.id, b.id
"""
READ_LEVEL_ID = "MATCH (level:Level {graph: 'edges', exact: '1/6'}) RETURN level.id AS id"
COUNT_CREATED_EDGES = "MATCH ()-[edge:SIMILAR {level: -1}]->() RETURN count(edge) AS edge_count"
DRIVER_SCRIPT = """
import json, sys, neo4j
uri, password_file, text, parameters = sys.argv[1:]
with neo4j.GraphDatabase.driver(uri, auth=("neo4j", open(password_file).read())) as driver:
    with driver.session(database="neo4j") as session:
        print(json.dumps(session.run(text, json.loads(parameters)).data()))
"""


def benchmark_edges(context: BenchmarkContext) -> None:
    """Compare writing and reading Brown's level 1/6 at min count 3 with one map or record for each edge."""
    ((_, pairs),) = iter_level_graphs(context, "brown", 3, level="1/6")
    neighbours_by_word = defaultdict(list)
    for word_id, neighbour_id in pairs.tolist():
        neighbours_by_word[word_id].append(neighbour_id)
    corpus_path = context.get_corpus_path("brown")
    options = {"min_count": 3, "tokenizer": "whitespace", "near_words": 0}
    with dimbound.Store() as store:
        dimbound.load("sample", "other", store=store)  # dropping the last graph would restart the server

        def write_adjacency_lists() -> None:
            element_ids = store.fetch_scalar("read/vocabulary", graph="edges")
            rows = ((word_id, neighbours, -1, 1 / 6) for word_id, neighbours in neighbours_by_word.items())
            send_edges(store, "similar", element_ids, rows, len(pairs))

        def write_maps() -> None:
            words = store.run_statement("read/words", graph="edges", min_count=0, ids=None)
            texts = [word["text"] for word in words]
            with store.session() as session:
                for start in range(0, len(pairs), 10_000):
                    maps = [
                        {"a": texts[a], "b": texts[b], "level": -1, "similarity": 1 / 6}
                        for a, b in pairs[start : start + 10_000].tolist()
                    ]
                    session.run(CREATE_EDGES_FROM_MAPS, edges=maps).consume()

        write_seconds = {}
        for write_edges in (write_adjacency_lists, write_maps) * 2:  # the first round warms the server
            dimbound.load(corpus_path, "edges", store=store, max_edges=150_000, **options)
            write_seconds[write_edges], _ = time_call(write_edges)
            created_count = dimbound.query(COUNT_CREATED_EDGES, store=store).edge_count[0]
            check_equal("the edges created", created_count, len(pairs))
            dimbound.drop("edges", store)
        label = f"Loading {len(pairs):,} edges / a map for each edge"
        print_comparison(label, write_seconds[write_adjacency_lists], write_seconds[write_maps], 2)

        dimbound.load(corpus_path, "edges", store=store, max_edges=900_000, **options)
        stored_parts = StoredParts(store, get_graph(store, "edges"), 3, 3)
        part = max(stored_parts.upper_bounds, key=lambda part: part.edge_count)
        check_equal("the level", part.level, Fraction(1, 6))
        level_id = int(dimbound.query(READ_LEVEL_ID, store=store).id[0])

        def read_records() -> int:
            parameters = {"level": level_id, "class": part.square_free}
            with store.session() as session:
                return len([tuple(record) for record in session.run(READ_EDGES_AS_RECORDS, parameters)])

        peer_seconds, edge_count = time_call(read_records, repeat_count=3)
        seconds, (_, adjacency) = time_call(lambda: stored_parts.get_subgraph(part, 1), repeat_count=7)
        check_equal("the edges read", compute_degrees(adjacency).sum() // 2, edge_count)
        print_comparison(f"Reading {edge_count:,} edges / a record for each edge", seconds, peer_seconds, 30)
        dimbound.drop("edges", store)


def benchmark_queries(context: BenchmarkContext) -> None:
    """Compare each named query that takes a word or a level with a script that uses the driver directly."""
    values = {"word": "money", "a": "money", "b": "tax", "level": "1/12", "other": "brown"}
    with dimbound.Store() as store:
        corpus_path = context.get_corpus_path("brown")
        model = dimbound.train(corpus_path, 100, model="counts", tokenizer="whitespace")
        dimbound.load(corpus_path, "brown", store=store, vectors=model, tokenizer="whitespace", level="8/13")
        overrides = {
            "word-levels": {"word": dimbound.bound(graph="brown", store=store).words[0]},
            "clique-search": {"level": "8/13"},
        }
        for query in load_named_queries().values():
            if not any(parameter.kind in ("word", "level") for parameter in query.parameters):
                continue
            query_values = values | overrides.get(query.name, {})
            arguments = {p.name: query_values.get(p.name, p.default) for p in query.parameters}
            command = [*DIMBOUND, "query", query.name, "--graph", "brown", "--json"]
            command += [f"--param={name}={value}" for name, value in arguments.items()]
            peer_command = [sys.executable, "-c", DRIVER_SCRIPT, store.uri, str(store.server.password_file)]
            peer_command += [query.text, json.dumps(arguments | {"graph": "brown"})]
            ours, peer = measure_command(command, 5), measure_command(peer_command, 5)
            check_equal(query.name, json.loads(ours.output) or "no rows", json.loads(peer.output))
            print_comparison(f"query {query.name} / the driver alone", ours.seconds, peer.seconds, 1 / 1.5)
        dimbound.drop("brown", store)


def benchmark_latency(context: BenchmarkContext) -> None:
    """Time complete commands with their defaults. A target of 1/3 allows three times the baseline's time."""
    csv.field_size_limit(10**8)
    with lzma.open(context.get_documents_path("newsgroups"), "rt", encoding="utf-8") as file:
        newsgroups = "".join(row["text"] + "\n" for row in csv.DictReader(file))
    _measure_latency(context, "Brown", context.get_corpus_path("brown").read_text(encoding="utf-8"))
    _measure_latency(context, "Newsgroups", newsgroups)


def _measure_latency(context: BenchmarkContext, name: str, text: str) -> None:
    def measure_on_new_corpus(subcommand: str, *options: str) -> Measurement:
        path = context.scratch_directory / "new.txt"
        path.write_text(f"{text}{secrets.token_hex()}\n", encoding="utf-8")  # neither stored nor cached
        return measure_command([*DIMBOUND, subcommand, str(path), "--json", *options])

    measure_command([*DIMBOUND, "db", "stop"])
    in_memory = statistics.median(measure_on_new_corpus("bound", "--in-memory").seconds for _ in range(3))
    server_start = measure_command([*DIMBOUND, "db", "start"]).seconds
    measure_command([*DIMBOUND, "db", "stop"])
    cold = measure_on_new_corpus("bound")
    query = [
        *DIMBOUND,
        "query",
        "neighbours",
        "-p",
        "word=money",
        "--graph",
        json.loads(cold.output)["graph"],
    ]
    first_query = measure_command(query).seconds
    measure_command([*DIMBOUND, "db", "start"])
    warm_query = measure_command(query, repeat_count=3).seconds
    warm = statistics.median(measure_on_new_corpus("bound").seconds for _ in range(3))
    load = measure_on_new_corpus("load").seconds
    baseline = server_start + in_memory
    print_comparison(f"{name}: bound, server down / db start and --in-memory", cold.seconds, baseline, 1 / 2)
    print_comparison(f"{name}: bound on a new corpus, server up / --in-memory", warm, in_memory, 1 / 3)
    print_comparison(
        f"{name}: a query just after another command / a warm one", first_query, warm_query, 1 / 1.5
    )
    print_comparison(f"{name}: load / bound, server up", load, warm, 1 / 2)
    measure_command([*DIMBOUND, "db", "stop"])
