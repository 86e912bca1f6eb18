"""safetensors, .npy and Parquet: round trips, the released layouts, and files from other programs."""

import json
import os

import numpy as np
import pandas
import pyarrow
import pyarrow.parquet
import pytest
from safetensors.numpy import save_file

import dimbound
from dimbound.vectors.embeddings import Embeddings
from dimbound.vectors.formats import parquet_file
from dimbound.vectors.formats.reader import read_embeddings, read_vectors
from dimbound.vectors.formats.writer import write_vectors
from dimbound.vectors.quantization import Precision, quantize_word_matrix
from tests.support import SPECIAL_CHARACTER_WORDS, TOY_CORPUS, expect_error

WORDS = [*SPECIAL_CHARACTER_WORDS, "new york", "line\nbreak", "", "007", "<unknown word>"]
MATRIX = np.random.default_rng(0).normal(size=(len(WORDS), 11)).astype(np.float32)
OUTPUTS = [
    (suffix, precision)
    for suffix in (".safetensors", ".npy", ".parquet", ".model2vec")
    for precision in Precision
    if suffix == ".safetensors" or not precision.is_packed
]
VERSION_1_METADATA = {"format": "dimbound", "format_version": "1", "dimension": "3", "key_type": "words"}


@pytest.mark.parametrize(("suffix", "precision"), OUTPUTS)
def test_write_vectors_round_trips(tmp_path, suffix, precision):
    matrix = quantize_word_matrix(MATRIX, precision)
    write_vectors(Embeddings(WORDS, matrix), tmp_path / f"a{suffix}")
    vectors = read_vectors(tmp_path / f"a{suffix}")
    assert vectors.words == WORDS
    assert np.array_equal(vectors.matrix, matrix[:])


def test_train_writes_requested_precision(tmp_path):
    paths = [tmp_path / name for name in ("a.npy", "a.parquet")]
    model = dimbound.train(TOY_CORPUS, 4, paths, precision="int8", min_count=1)
    assert np.load(paths[0]).dtype == np.int8
    tolerance = float(abs(model.wv.vectors).max()) / 250
    assert read_vectors(paths[1]).matrix == pytest.approx(model.wv.vectors, abs=tolerance)


def test_train_rejects_precision_that_format_lacks(tmp_path):
    with pytest.raises(dimbound.UsageError, match=r"a\.kv in int8.*\.safetensors"):
        dimbound.train(TOY_CORPUS, 4, tmp_path / "a.kv", precision="int8")


def test_write_vectors_gives_safetensors_default_permissions(tmp_path):
    write_vectors(Embeddings(WORDS, MATRIX), tmp_path / "a.safetensors")
    (tmp_path / "other").touch()
    assert (tmp_path / "a.safetensors").stat().st_mode == (tmp_path / "other").stat().st_mode


def test_write_vectors_does_not_replace_pipe(tmp_path):
    os.mkfifo(tmp_path / "a.safetensors")
    with pytest.raises(dimbound.DimboundError, match="pipe"):
        write_vectors(Embeddings(WORDS, MATRIX), tmp_path / "a.safetensors")
    assert (tmp_path / "a.safetensors").is_fifo()


def test_write_vectors_removes_outdated_key_file(tmp_path):
    write_vectors(Embeddings(WORDS, MATRIX), tmp_path / "a.npy")
    write_vectors(Embeddings(None, MATRIX), tmp_path / "a.npy")
    assert read_embeddings(tmp_path / "a.npy").keys is None


def test_write_vectors_does_not_overwrite_foreign_key_file(tmp_path):
    (tmp_path / "a.keys.json").write_text("[1]")
    with pytest.raises(dimbound.DimboundError, match="would be overwritten"):
        write_vectors(Embeddings(None, MATRIX), tmp_path / "a.npy")
    assert (tmp_path / "a.keys.json").read_text() == "[1]"


def test_read_vectors_rejects_key_file_of_other_length(tmp_path):
    write_vectors(Embeddings(WORDS, MATRIX), tmp_path / "a.npy")
    np.save(tmp_path / "a.npy", MATRIX[1:])
    with pytest.raises(dimbound.VectorsError, match="15 keys for 14 vectors"):
        read_vectors(tmp_path / "a.npy")


@pytest.mark.parametrize(
    ("precision", "codes", "expected"),
    [
        ("int8", np.int8([[1, -2, 127]]), [2, -4, 254]),
        ("int4", np.uint8([[0xF0, 0x08]]), [-15, 15, 1]),
        ("binary", np.uint8([[0b10100000]]), [1, -1, 1]),
    ],
)
def test_read_vectors_reads_safetensors_version_1(tmp_path, precision, codes, expected):
    tensors = {"embeddings": codes, "scale": np.float32([[2]]), "keys": np.frombuffer(b'["a"]', np.uint8)}
    save_file(tensors, tmp_path / "a.safetensors", VERSION_1_METADATA | {"precision": precision})
    vectors = read_vectors(tmp_path / "a.safetensors")
    assert (vectors.words, vectors.matrix.tolist()) == (["a"], [expected])


def test_read_vectors_reads_key_file_version_1(tmp_path):
    np.save(tmp_path / "a.npy", np.int8([[1, -2]]))
    content = (
        '{"format": "dimbound", "format_version": 1, "key_type": "words", "keys": ["a"], "scale": [0.5]}'
    )
    (tmp_path / "a.keys.json").write_text(content)
    assert read_vectors(tmp_path / "a.npy").matrix.tolist() == [[0.5, -1]]


def test_read_vectors_reads_parquet_version_1(tmp_path):
    columns = {"word": ["a"], "v": [np.int8([1, -2])], "v_scale": np.float32([0.5])}
    metadata = {"dimbound": '{"format_version": 1, "vectors": "v", "scale": "v_scale"}'}
    pyarrow.parquet.write_table(pyarrow.table(columns, metadata=metadata), tmp_path / "a.parquet")
    assert read_vectors(tmp_path / "a.parquet").matrix.tolist() == [[0.5, -1]]


@pytest.mark.parametrize(
    ("overrides", "pattern"), [({"format_version": "2"}, "Upgrade dimbound"), ({"dimension": "9"}, "corrupt")]
)
def test_read_embeddings_rejects_invalid_metadata(tmp_path, overrides, pattern):
    metadata = VERSION_1_METADATA | {"precision": "int8"} | overrides
    save_file({"embeddings": np.int8([[1, 2, 3]])}, tmp_path / "a.safetensors", metadata)
    with pytest.raises(dimbound.VectorsError, match=pattern):
        read_embeddings(tmp_path / "a.safetensors")


@pytest.mark.parametrize("suffix", [".safetensors", ".npy", ".parquet"])
def test_read_embeddings_rejects_truncated_file(tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    write_vectors(Embeddings(WORDS, MATRIX), path)
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(dimbound.VectorsError, match="truncated"):
        read_embeddings(path)


def test_read_embeddings_rejects_corrupt_numpy_header(tmp_path):
    np.save(tmp_path / "a.npy", MATRIX)
    (tmp_path / "a.npy").write_bytes((tmp_path / "a.npy").read_bytes().replace(b"'shape'", b"'shape ", 1))
    with pytest.raises(dimbound.VectorsError, match="corrupt"):
        read_embeddings(tmp_path / "a.npy")


def test_read_embeddings_selects_tensor_by_columns(tmp_path):
    save_file({"a": MATRIX, "b": 2 * MATRIX, "ids": np.arange(3)}, tmp_path / "a.safetensors")
    with expect_error(dimbound.VectorsError, "columns", match="'a', 'b'"):
        read_embeddings(tmp_path / "a.safetensors")
    assert np.array_equal(read_embeddings(tmp_path / "a.safetensors", columns=["b"]).matrix, 2 * MATRIX)


def test_read_embeddings_reads_bfloat16(tmp_path):
    header = json.dumps({"w": {"dtype": "BF16", "shape": [1, 2], "data_offsets": [0, 4]}}).encode()
    (tmp_path / "a.safetensors").write_bytes(len(header).to_bytes(8, "little") + header + b"\x80\x3f\x20\xc0")
    assert read_embeddings(tmp_path / "a.safetensors").matrix.tolist() == [[1, -2.5]]


@pytest.fixture(params=["DataFrame", "Parquet"])
def read_frame(request, tmp_path, monkeypatch):
    """A function that reads a DataFrame, directly or through a file, in several batches."""
    monkeypatch.setattr(parquet_file, "BATCH_ROW_COUNT", 4)

    def read_source(frame, columns=()):
        if request.param == "Parquet":
            frame.rename(columns=str).to_parquet(tmp_path / "a.parquet")
        return read_embeddings(
            frame if request.param == "DataFrame" else tmp_path / "a.parquet", columns=columns
        )

    return read_source


@pytest.mark.parametrize(
    ("frame", "expected_keys"),
    [
        pytest.param(pandas.DataFrame({"v": MATRIX.tolist(), "Word": WORDS}), WORDS, id="lists"),
        pytest.param(pandas.DataFrame({"ids": [[1]] * 15, "v": list(MATRIX)}), None, id="token-ids"),
        pytest.param(pandas.DataFrame(MATRIX, index=WORDS), WORDS, id="index"),
        pytest.param(pandas.DataFrame(MATRIX).add_prefix("x").assign(price=0.5), None, id="numbered"),
        pytest.param(
            pandas.DataFrame({"text": "a b", "v": list(MATRIX), "ID": range(15)}), [*range(15)], id="id"
        ),
    ],
)
def test_read_embeddings_detects_columns(read_frame, frame, expected_keys):
    embeddings = read_frame(frame)
    assert np.array_equal(embeddings.matrix, MATRIX)
    assert embeddings.keys == expected_keys


@pytest.mark.parametrize("columns", [["b"], ["name", "3"]])
def test_read_embeddings_selects_list_column(read_frame, columns):
    frame = pandas.DataFrame({"name": WORDS, "a": list(2 * MATRIX), "b": list(MATRIX)})
    with expect_error(dimbound.VectorsError, "columns", match="several columns of vectors"):
        read_frame(frame)
    assert np.array_equal(read_frame(frame, columns).matrix, MATRIX)


@pytest.mark.parametrize(
    ("row", "value", "pattern"),
    [
        (0, [1.0], "row 1: the vector has 1 value, but others have 11"),
        (9, [1.0] * 12, "row 10: the vector has 12 values"),
        (5, None, "row 6: the vector is missing"),
    ],
)
def test_read_embeddings_rejects_ragged_lists(read_frame, row, value, pattern):
    vectors = MATRIX.tolist()
    vectors[row] = value
    with pytest.raises(dimbound.VectorsError, match=pattern):
        read_frame(pandas.DataFrame({"v": vectors}))


def test_read_embeddings_rejects_table_without_vectors(read_frame):
    with expect_error(dimbound.VectorsError, "columns", match="no column with lists"):
        read_frame(pandas.DataFrame({"text": ["a"], "v": ["[0.5, 1]"]}))
