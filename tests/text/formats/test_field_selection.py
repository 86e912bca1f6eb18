"""Repeated fields, and the refusal of events, vectors and other input that is not running text."""

import re

import numpy as np
import pandas
import pytest

import dimbound
from dimbound.errors import CorpusError
from tests.support import build_keyed_vectors, expect_error, run_cli_json
from tests.text.formats.sample_files import encode_json_lines
from tests.text.support import format_test_id, read_sentences, write_file

PAIRS = encode_json_lines(
    [{"prompt": "a b c", "completion": "d e f"}, {"prompt": "g h", "completion": "i j"}]
)
BASKETS = [[11, 12, 13], [12, 14], [11, 13, 14], [14, 12]]
EVENTS = pandas.DataFrame(
    [(user, item, 1_500_000_000 + 10 * user + item) for user, items in enumerate(BASKETS) for item in items],
    columns=["user", "item", "time"],
)
NAMED_EVENTS = EVENTS.assign(name=EVENTS["item"].map("red linen cloth {}".format))
EVENT_FILES = {
    "a.csv": EVENTS.to_csv(index=False),
    "no_time.csv": EVENTS[["user", "item"]].to_csv(index=False),
    "dates.csv": EVENTS.assign(time="3/1/2021 9:15").to_csv(index=False, sep=";"),
    "u.data": EVENTS.to_csv(index=False, header=False, sep="\t"),
    "ratings.dat": "1::11::4.5::1500000000\n" * 3,
    "a.jsonl": EVENTS.to_json(orient="records", lines=True),
    "values.json": EVENTS.to_json(orient="values"),
    "a.parquet": EVENTS.to_parquet(),
    "names.csv": NAMED_EVENTS.to_csv(index=False),
}
MATRIX = np.random.default_rng(0).normal(size=(3, 5))
VECTOR_WRITERS = {
    "a.vec": lambda path: build_keyed_vectors("abc", MATRIX).save_word2vec_format(str(path)),
    "a.bin": lambda path: build_keyed_vectors("abc", MATRIX).save_word2vec_format(str(path), binary=True),
    "a.kv": lambda path: build_keyed_vectors("abc", MATRIX).save(str(path)),
    "glove.txt": lambda path: pandas.DataFrame(MATRIX, list("abc")).to_csv(path, sep=" ", header=False),
    "a.csv": pandas.DataFrame(MATRIX, list("abc")).to_csv,
    "arrays.csv": pandas.DataFrame({"word": list("abc"), "vector": list(MATRIX)}).to_csv,
    "a.parquet": pandas.DataFrame({"word": list("abc"), "vector": list(MATRIX)}).to_parquet,
    "a.npy": lambda path: np.save(path, MATRIX),
}


def test_select_text_fields_reads_each_requested_field_in_order(tmp_path):
    sentences = read_sentences(write_file(tmp_path / "a.jsonl", PAIRS), field=["completion", "prompt"])
    assert ["".join(tokens) for tokens in sentences] == ["def", "abc", "ij", "gh"]


@pytest.mark.slow
def test_verify_reuses_repeated_field(tmp_path):
    path = write_file(tmp_path / "a.jsonl", PAIRS)
    result = run_cli_json(
        "bound", path, "--field", "prompt", "--field", "completion", "--min-count", 1, "--in-memory"
    )
    assert (result["tokens"], result["settings"]["field"]) == (10, ["prompt", "completion"])
    assert dimbound.verify(result, path).verified


@pytest.mark.neo4j
def test_load_stores_repeated_field(tmp_path, store):
    fields = ["prompt", "completion"]
    dimbound.load(write_file(tmp_path / "a.jsonl", PAIRS), "pairs", store=store, min_count=1, field=fields)
    assert dimbound.bound(graph="pairs", store=store, field=fields).settings["field"] == fields


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((name, {}) for name in EVENT_FILES),
        *((name, {"field": "item"}) for name in ("a.csv", "a.jsonl", "a.parquet")),
        ("a.csv", {"input_format": "baskets"}),
    ],
    ids=str,
)
def test_select_text_fields_rejects_events_without_suggesting_baskets(tmp_path, name, options):
    with expect_error(CorpusError, match="--group-by") as raised:
        read_sentences(write_file(tmp_path / name, EVENT_FILES[name]), **options)
    assert "baskets" not in str(raised.value).replace(str(tmp_path), "")


def test_select_text_fields_gives_working_code_for_events(tmp_path):
    with expect_error(CorpusError, "field") as raised:
        read_sentences(EVENTS)
    code = re.search(r"frame\.groupby.*", str(raised.value))[0]
    eval(code, {"frame": EVENTS, "USER": "user", "ITEM": "item", "FILE": tmp_path / "a.parquet"})
    assert read_sentences(tmp_path / "a.parquet") == [list(map(str, items)) for items in BASKETS]


def test_select_text_fields_reads_item_names_on_request():
    assert len(read_sentences(NAMED_EVENTS, field="name")) == len(EVENTS)


def test_select_text_fields_reads_reviews_with_ids_and_times():
    reviews = EVENTS.assign(review=["I like it"] * 4 + [f"this is review {number}" for number in range(6)])
    assert len(read_sentences(reviews)) == len(EVENTS)


def test_iter_field_segments_reads_text_after_many_single_words():
    frame = pandas.DataFrame({"id": range(1_001), "text": ["ok"] * 1_000 + ["not ok"]})
    assert read_sentences(frame)[-1] == ["not", "ok"]


@pytest.mark.parametrize("name", VECTOR_WRITERS)
def test_detect_corpus_format_names_shrink_for_vectors(tmp_path, name):
    VECTOR_WRITERS[name](tmp_path / name)
    with expect_error(CorpusError, match="dimbound shrink"):
        read_sentences(tmp_path / name)


def test_detect_corpus_format_does_not_mistake_decimal_codes_for_vectors(tmp_path):
    path = write_file(tmp_path / "a.txt", "250.00 401.9 272.4 585.3 428.0\n" * 3)
    assert len(read_sentences(path, tokenizer="whitespace")) == 3


@pytest.mark.parametrize(
    ("content", "format_name"),
    [
        ("WARC/1.0\r\nWARC-Type: warcinfo\r\n\r\nthe cat\n", "WARC"),
        (">one test\nMKVLA\nGW\n>two\nMSTN\n", "FASTA"),
        ("@read\nACGTT\n+\nIIIII\n", "FASTQ"),
    ],
    ids=format_test_id,
)
def test_detect_corpus_format_rejects_format_by_name(tmp_path, content, format_name):
    path = write_file(tmp_path / "a", content)
    with expect_error(CorpusError, "input_format", match=f"a is .*{format_name}"):
        read_sentences(path)
    assert (
        read_sentences(path, input_format="text", tokenizer="whitespace")[0][0] == content.split()[0].lower()
    )
