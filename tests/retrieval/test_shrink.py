"""`shrink` for retrieval: its measurements and its files."""

import json
import tracemalloc
from pathlib import Path

import numpy as np
import pandas
import pytest
from gensim.models import KeyedVectors
from safetensors.numpy import load_file
from scipy.sparse import csr_array

import dimbound
from dimbound import arrays
from dimbound.retrieval import experiment, search, tuning
from dimbound.vectors import neighbours
from tests.retrieval.support import compute_overlap, compute_recall, find_neighbours, generate_embeddings
from tests.support import build_keyed_vectors, expect_error, run_cli, run_cli_json

DOCUMENTS = generate_embeddings()
QUERIES = generate_embeddings(200, seed=1)
IDS = [f"doc-{index:03}" for index in range(len(DOCUMENTS))][::-1]
READ_CODES = {
    "out.safetensors": lambda path: load_file(path)["embeddings"],
    "out.npy": np.load,
    "out.parquet": lambda path: pandas.read_parquet(path)["embedding"].to_numpy(),
}


@pytest.fixture(autouse=True)
def _input_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("documents.npy", DOCUMENTS)
    np.save("queries.npy", QUERIES)


def get_selected_row(result):
    (row,) = (row for row in result.sizes if row["selected"])
    return row


@pytest.mark.parametrize("output", READ_CODES)
def test_shrink_reports_recall_of_written_file(output):
    result = dimbound.shrink("documents.npy", output, quality=0.8, queries="queries.npy")
    compressor = dimbound.EmbeddingCompressor.load("out.compressor.npz")
    expected = compute_recall(compressor, QUERIES, DOCUMENTS, READ_CODES[output](output))
    assert result.recall == pytest.approx(expected, abs=2e-3)
    assert get_selected_row(result)["low"] >= 0.795


def test_shrink_reports_recall_after_reranking():
    result = dimbound.shrink(DOCUMENTS, dim=5, queries=QUERIES, top_k=3)
    candidates = find_neighbours(result.compressor.transform(QUERIES), result.vectors, 12)
    reranked = [
        rows[find_neighbours([query], DOCUMENTS[rows], 3)[0]]
        for query, rows in zip(QUERIES, candidates, strict=True)
    ]
    expected = compute_overlap(find_neighbours(QUERIES, DOCUMENTS, 3), reranked)
    assert get_selected_row(result)["reranked"] == pytest.approx(expected, abs=2e-3)


def test_shrink_lists_recall_that_rises_with_size():
    recalls = dimbound.shrink(DOCUMENTS, quality=0.8).to_frame()["recall"]
    assert len(recalls) == 5
    assert recalls.is_monotonic_increasing


def test_shrink_compares_other_method():
    result = dimbound.shrink(DOCUMENTS, quality=0.8)
    assert result.alternative["method"] == "truncation" != result.method
    assert result.alternative["recall"] < result.recall


def test_shrink_says_what_safetensors_would_save():
    result = dimbound.shrink(DOCUMENTS, "out.npy", quality=0.8)
    assert result.precision == "int8"
    assert "int4" in next(note for note in result.notes if ".safetensors" in note)


def test_shrink_says_that_nothing_smaller_has_quality():
    isotropic = np.random.default_rng(0).normal(size=(300, 16))
    result = dimbound.shrink(isotropic, quality=0.99, precision="float32")
    assert result.dimension == 16
    assert result.notes[0].startswith("Nothing smaller")


def test_shrink_says_that_precision_cannot_reach_quality():
    result = dimbound.shrink(DOCUMENTS, precision="binary")
    assert result.recall < 0.95
    assert result.notes[0].startswith("Nothing in binary reaches")


@pytest.mark.parametrize("noise", [0, 1e-7])
def test_shrink_ignores_duplicates_in_recall(noise):
    copies = np.repeat(DOCUMENTS, 12, axis=0)
    copies += np.random.default_rng(0).normal(0, noise, copies.shape).astype(np.float32)
    expected = dimbound.shrink(DOCUMENTS, dim=6).recall
    assert dimbound.shrink(copies, dim=6).recall == pytest.approx(expected, abs=0.02 if noise else 0)


def test_shrink_excludes_copy_of_query():
    assert dimbound.shrink(DOCUMENTS, dim=4, queries=DOCUMENTS[:100], top_k=1).recall < 0.3


def test_shrink_preserves_zero_and_duplicate_rows():
    result = dimbound.shrink(np.vstack([np.zeros(48), DOCUMENTS, DOCUMENTS[:1]]), quality=0.8)
    assert not result.vectors[0].any()
    assert np.array_equal(result.vectors[1], result.vectors[-1])
    assert "1 duplicate row and 1 zero row" in " ".join(result.notes)


def test_shrink_warns_about_fewer_rows_than_dimensions():
    result = dimbound.shrink(generate_embeddings(80, 100), quality=0.8)
    assert result.recall >= 0.8
    assert "only 64 rows of 100 dimensions" in " ".join(result.notes)


def test_shrink_warns_that_lengths_are_lost():
    result = dimbound.shrink(DOCUMENTS * np.linspace(1, 5, len(DOCUMENTS))[:, None], dim=8)
    assert "dot product" in " ".join(result.notes)


def test_shrink_reports_recall_in_whole_of_large_collection(monkeypatch):
    monkeypatch.setattr(experiment, "MAX_POOL_ROWS", 500)
    monkeypatch.setattr(experiment, "POOL_FACTOR", 1)  # makes the pool much easier than the collection
    documents = generate_embeddings(6_000)
    result = dimbound.shrink(documents, quality=0.7, queries=QUERIES[:100])
    assert result.recall == pytest.approx(
        compute_recall(result.compressor, QUERIES[:100], documents), abs=2e-3
    )
    assert 0.7 <= result.recall < 0.9
    assert [row["estimated"] for row in result.sizes] == [not row["selected"] for row in result.sizes]
    assert result.sample["recall"] > result.recall


def test_shrink_does_not_copy_mapped_file(monkeypatch):
    monkeypatch.setattr(arrays, "BLOCK_ELEMENT_COUNT", 50_000)
    monkeypatch.setattr(neighbours, "MAX_BLOCK_ROW_COUNT", 500)
    monkeypatch.setattr(search, "MAX_CALIBRATION_ROWS", 500)
    monkeypatch.setattr(tuning, "NEIGHBOURHOOD_COUNT", 50)
    monkeypatch.setattr(tuning, "BATCH_SHAPE", (1, 8))
    np.save("large.npy", generate_embeddings(20_000, 200))
    tracemalloc.start()
    dimbound.shrink("large.npy", "out.npy", dim=8, queries=generate_embeddings(20, 200, seed=1), jobs=1)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak_bytes < Path("large.npy").stat().st_size / 2


@pytest.mark.parametrize("output", [*READ_CODES, "out.vec"])
def test_shrink_fills_max_size(output):
    frame = pandas.DataFrame({"id": IDS, "embedding": list(DOCUMENTS)})
    max_size = 80_000 if output == "out.vec" else 15_000
    dimbound.shrink(frame, output, max_size=max_size)
    assert 0.8 * max_size < Path(output).stat().st_size <= max_size


def test_shrink_preserves_other_parquet_columns():
    frame = pandas.DataFrame(
        {
            "text": [f"=text {index}\n" for index in range(len(IDS))],
            "vector": list(DOCUMENTS),
            "token_ids": [[1, 2]] * len(IDS),
            "time": pandas.date_range("2020-01-01", periods=len(IDS), tz="UTC"),
            "label": pandas.Categorical(["a", None] * (len(IDS) // 2)),
        },
        index=pandas.Index(IDS, name="chunk"),
    )
    frame.to_parquet("in.parquet")
    result = dimbound.shrink("in.parquet", "out.parquet", dim=8, precision="float16")
    actual = pandas.read_parquet("out.parquet")
    assert list(actual) == list(frame)
    pandas.testing.assert_frame_equal(actual.drop(columns="vector"), frame.drop(columns="vector"))
    assert np.array_equal(np.stack(actual["vector"]), result.compressor.encode(DOCUMENTS))


@pytest.mark.parametrize("ids", [IDS, [7] * len(IDS)], ids=["strings", "repeated-integers"])
@pytest.mark.parametrize("output", READ_CODES)
def test_shrink_preserves_ids_through_every_format(output, ids):
    dimbound.shrink(pandas.DataFrame({"doc_id": ids, "embedding": list(DOCUMENTS)}), output, dim=16)
    assert dimbound.shrink(output, dim=8).keys == ids


def test_shrink_warns_about_omitted_columns():
    frame = pandas.DataFrame({"id": IDS, "title": "a b", "embedding": list(DOCUMENTS)})
    assert "'title'" in dimbound.shrink(frame, "out.npy", dim=8).notes[-1]


def test_shrink_reads_its_packed_codes():
    result = dimbound.shrink(DOCUMENTS + 0.2, "out.safetensors", dim=24, precision="int4")
    again = dimbound.shrink("out.safetensors", dim=24)
    assert again.vectors @ again.vectors.T == pytest.approx(result.vectors @ result.vectors.T, abs=1e-5)


def test_shrink_applies_saved_compressor_to_single_row():
    first = dimbound.shrink(DOCUMENTS, "out.safetensors", quality=0.8)
    dimbound.shrink(DOCUMENTS[:1], "more.safetensors", compressor="out.compressor.npz")
    assert np.array_equal(load_file("more.safetensors")["embeddings"], first.codes[:1])
    assert not Path("more.compressor.npz").exists()


def test_shrink_keeps_compressor_of_other_file():
    dimbound.shrink(DOCUMENTS, "out.npy", dim=8)
    dimbound.shrink(DOCUMENTS, "out.parquet", dim=4)
    dimbound.shrink(DOCUMENTS, "out.parquet", dim=6)
    dimensions = {
        path.name: dimbound.EmbeddingCompressor.load(path).dimension_ for path in Path().glob("*.npz")
    }
    assert dimensions == {"out.npy.compressor.npz": 8, "out.compressor.npz": 6}


def test_shrink_uses_retrieval_for_words_without_dataset():
    dimbound.shrink(build_keyed_vectors(IDS, DOCUMENTS), "out.kv", quality=0.8)
    vectors = KeyedVectors.load("out.kv")
    assert vectors.index_to_key == IDS
    assert np.array_equal(
        vectors.vectors, dimbound.EmbeddingCompressor.load("out.compressor.npz").encode(DOCUMENTS)
    )


@pytest.mark.parametrize(
    "lines",
    [["a", "b"], ["spam"] * len(IDS), [f"this is the text of {key}" for key in IDS]],
    ids=["short", "labels", "texts"],
)
def test_shrink_ignores_adjacent_list_without_vocabulary(lines):
    Path("documents.txt").write_text("\n".join(lines))
    result = dimbound.shrink("documents.npy", dim=8)
    assert (result.rows, result.keys) == (len(DOCUMENTS), None)


@pytest.mark.parametrize(
    ("matrix", "pattern"),
    [
        pytest.param(np.where(np.arange(600)[:, None] == 7, np.nan, DOCUMENTS), "row 8 .*NaN", id="nan"),
        pytest.param(DOCUMENTS.astype(float) * 1e300, "infinity", id="overflow"),
        pytest.param(DOCUMENTS * 1e-30, "length outside", id="underflow"),
        pytest.param(np.zeros((100, 4)), "0 distinct nonzero rows", id="zero"),
        pytest.param(np.ones((100, 4)), "1 distinct nonzero row among 100", id="constant"),
        pytest.param(np.zeros((0, 4)), "0 distinct", id="empty"),
        pytest.param(DOCUMENTS[:20], "requires 50", id="few-rows"),
        pytest.param(np.zeros((3, 10_000)), "transpose", id="transposed"),
        pytest.param(csr_array(DOCUMENTS), "toarray", id="sparse"),
        pytest.param([[1.0, 2.0], [1.0]], "equal length", id="ragged"),
    ],
)
def test_shrink_rejects_invalid_matrix(matrix, pattern):
    with pytest.raises(dimbound.VectorsError, match=pattern):
        dimbound.shrink(matrix, "out.npy")
    assert not list(Path().glob("out*"))


@pytest.mark.parametrize(
    ("options", "parameters", "pattern"),
    [
        ({"output": "out.kv"}, [], "distinct key"),
        ({"output": "out.npy", "precision": "int4"}, [], r"\.safetensors"),
        ({"output": "out.npy.gz"}, [], "Omit .gz"),
        ({"output": "queries.npy", "queries": "queries.npy"}, [], "input file"),
        ({"max_size": "2 furlongs"}, ["max_size"], "such as"),
        ({"max_size": 100}, ["max_size"], "at least"),
        ({"queries": QUERIES[:3]}, ["queries"], "at least 10"),
        ({"queries": QUERIES[:, :9]}, [], "9 dimensions"),
        ({"top_k": 200}, ["top_k"], "requires 1,000"),
        ({"top_k": 5, "use": "similarity"}, ["top_k", "use"], None),
        ({"use": "similarity"}, ["words"], "only numbers"),
        ({"use": "search"}, ["use"], "retrieval"),
        ({"compressor": "a.npz", "dim": 3}, ["compressor", "dim"], None),
        ({"compressor": "missing.npz"}, [], "missing.npz"),
    ],
)
def test_shrink_writes_nothing_on_invalid_option(options, parameters, pattern):
    with expect_error(dimbound.DimboundError, *parameters, match=pattern):
        dimbound.shrink("documents.npy", **{"output": "out.safetensors"} | options)
    assert {path.name for path in Path().iterdir()} == {"documents.npy", "queries.npy"}


@pytest.mark.slow
def test_shrink_command_shows_selected_row():
    screen = run_cli("shrink", "documents.npy", "-o", "out.safetensors", "--quality", 0.8).stdout
    result = dimbound.shrink("documents.npy", quality=0.8)
    (selected_line,) = (line for line in screen.splitlines() if line.startswith(">"))
    assert f"{result.precision} " in selected_line
    assert f"{result.recall:.3f}" in selected_line
    assert "out.compressor.npz" in screen


@pytest.mark.slow
def test_shrink_command_applies_compressor():
    result = dimbound.shrink("documents.npy", "out.npy", dim=8)
    output = run_cli_json("shrink", "queries.npy", "-o", "more.npy", "--compressor", "out.compressor.npz")
    assert (output["rows"], output["recall"]) == (len(QUERIES), None)
    assert np.array_equal(np.load("more.npy"), result.compressor.encode(QUERIES))


def test_to_dict_is_strict_json():
    result = dimbound.shrink(DOCUMENTS, "out.npy", quality=0.8)
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["sizes"] == result.sizes
