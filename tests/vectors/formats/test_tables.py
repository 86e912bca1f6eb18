"""The columns of a table of vectors, and its cells of arrays."""

import numpy as np
import pandas
import pytest

import dimbound
from dimbound.vectors.formats.reader import read_vectors
from tests.support import expect_error

WORDS = [f"word{letter}" for letter in "abcdefghijkl"]
MATRIX = np.random.default_rng(0).normal(size=(len(WORDS), 40)).round(4).astype(np.float32)
FRAME = pandas.DataFrame(MATRIX).add_prefix("x_")
CLASSES, TAGS, COUNTS = [0, 1, 2] * 4, ["NOUN", "VERB"] * 6, range(900, 888, -1)
PAIRS = pandas.DataFrame({"word1": WORDS, "word2": WORDS[1:] + WORDS[:1], "score": range(12)})


def assert_expected_vectors(vectors):
    assert vectors.words == WORDS
    assert np.array_equal(vectors.matrix, MATRIX)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "vectors.csv"


@pytest.mark.parametrize("delimiter", [",", "\t", " "])
@pytest.mark.parametrize(
    "values", [CLASSES, TAGS, COUNTS, np.linspace(0, 1, 12)], ids=["class", "tag", "count", "share"]
)
@pytest.mark.parametrize("position", [0, 1, 41])
def test_select_vector_fields_omits_other_column_with_notice(path, caplog, delimiter, values, position):
    caplog.set_level("INFO")
    frame = FRAME.set_axis(WORDS).reset_index(names="lemma")
    frame.insert(position, "extra", values)
    frame.to_csv(path, sep=delimiter, index=False)
    assert_expected_vectors(read_vectors(path))
    assert "'extra'" in caplog.text


@pytest.mark.parametrize(
    "format_array",
    [
        pytest.param(str, id="printed over several lines"),
        pytest.param(repr, id="array(...)"),
        pytest.param(lambda vector: str(list(vector)), id="np.float32(...)"),
        pytest.param(lambda vector: ";".join(map(str, vector)), id="Neo4j"),
        pytest.param(lambda vector: ";".join(map(str, vector)).replace(".", ","), id="decimal commas"),
        pytest.param(lambda vector: "{" + ",".join(map(str, vector)) + "}", id="PostgreSQL"),
        pytest.param(lambda vector: f"tensor({vector.tolist()}, device='cuda:0')", id="PyTorch"),
    ],
)
@pytest.mark.parametrize("delimiter", [",", "\t"])
def test_iter_table_entries_parses_array_cell(path, format_array, delimiter):
    columns = {"name:ID": WORDS, "embedding:float[]": list(map(format_array, MATRIX)), "count": COUNTS}
    pandas.DataFrame(columns).to_csv(path, sep=delimiter, index=False)
    assert_expected_vectors(read_vectors(path))


@pytest.mark.parametrize("format_array", [str, repr])
def test_iter_table_entries_names_working_export_for_abbreviated_array(path, format_array):
    matrix = np.random.default_rng(0).normal(size=(3, 1536))
    pandas.DataFrame({"word": WORDS[:3], "vector": map(format_array, matrix)}).to_csv(path)
    with expect_error(dimbound.VectorsError, match=r"line \d: .*\.\.\..*tolist"):
        read_vectors(path)
    pandas.DataFrame({"word": WORDS[:3], "vector": matrix.tolist()}).to_csv(path)
    assert np.array_equal(read_vectors(path).matrix, matrix.astype(np.float32))


@pytest.mark.parametrize("delimiter", [" ", ","])
def test_read_text_rejects_abbreviated_columns(path, delimiter):
    path.write_text("a 0.1 0.2 ... 0.3 0.4\nb 0.5 0.6 ... -0.7 0.8\n".replace(" ", delimiter))
    with expect_error(dimbound.VectorsError, match="printed with"):
        read_vectors(path)


AMBIGUOUS_TABLES = {
    "array and group": FRAME.assign(word=WORDS, vector=MATRIX.tolist()).to_csv(),
    "class without header": FRAME.assign(kind=CLASSES).set_axis(WORDS).to_csv(header=False),
    "class beside spaces": FRAME.assign(kind=CLASSES).set_axis(WORDS).to_csv(header=False, sep=" "),
    "two groups": FRAME.assign(pc1=MATRIX[:, 0], pc2=MATRIX[:, 1]).set_axis(WORDS).to_csv(),
    "two arrays": pandas.DataFrame(
        {"word": WORDS, "a": MATRIX.tolist(), "b": MATRIX[:, :2].tolist()}
    ).to_csv(),
    "two texts": pandas.DataFrame(MATRIX).assign(en=WORDS, de=[f"x{word}" for word in WORDS]).to_csv(),
}


@pytest.mark.parametrize("name", AMBIGUOUS_TABLES)
def test_select_vector_fields_names_working_columns_if_two_readings_fit(path, name):
    path.write_text(AMBIGUOUS_TABLES[name])
    with expect_error(dimbound.VectorsError, "columns", match="several ways.* 2: ") as raised:
        read_vectors(path)
    (option,) = raised.value.message.parameters
    output_path = path.with_name("output.vec")
    dimbound.shrink(path, output_path, dim=3, benchmarks=False, columns=option.value)
    assert read_vectors(output_path).words == WORDS
    assert_expected_vectors(read_vectors(path, columns=option.value.split(",")))


@pytest.mark.parametrize(
    "columns", ["en,x_0-x_39", "42,2-41", ["en", *FRAME]], ids=["names", "numbers", "list"]
)
def test_evaluate_passes_other_columns_to_vector_table(path, columns):
    FRAME.assign(de=[f"x{word}" for word in WORDS], en=WORDS)[["de", *FRAME, "en"]].to_csv(path, index=False)
    scores = dimbound.evaluate(
        path, similarity=PAIRS, categories=PAIRS.assign(score=TAGS), columns=["1,3", columns]
    )
    assert scores["covered"].tolist() == [12, 12]


def test_read_vectors_rejects_columns_for_file_without_table(path):
    path.write_text("a 0.5 0.25\nb 0.25 0.5\n")
    with expect_error(dimbound.UsageError, "columns"):
        read_vectors(path, columns=["1", "2"])
