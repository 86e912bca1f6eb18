"""The checks that reject a training before it starts."""

import pytest

import dimbound
from dimbound import CorpusError, DimboundError, UsageError
from tests.support import TOY_CORPUS, expect_error, generate_zipf_corpus, write_corpus

CORPUS = generate_zipf_corpus(0, 12_000, 900)
SINGLE_TOKEN_RECORDS = [[f"item{index}"] for index in range(10)] * 5


@pytest.mark.parametrize(
    ("options", "error_type", "parameters", "match"),
    [
        ({"hs": False, "negative": 0}, UsageError, ["hs", "negative"], None),
        ({"dim": 0}, UsageError, ["dim"], None),
        ({"dim": "many"}, UsageError, ["dim"], "'many'"),
        ({"epochs": 0}, UsageError, ["epochs"], None),
        ({"alpha": float("nan")}, UsageError, ["alpha"], None),
        ({"corpus": [["a"]] * 9}, CorpusError, ["min_count"], "one word"),
        ({"corpus": [["new york", "b"]] * 9, "output": "a.txt"}, UsageError, [], "'new york'.*whitespace"),
        ({"output": "missing/a.bin"}, DimboundError, [], "Cannot write missing/a.bin"),
        ({"corpus": "toy.txt", "output": "./toy.txt"}, UsageError, [], "toy.txt.*input file"),
        ({"dim": 10_000, "model": "fasttext", "buckets": 10**8}, DimboundError, ["buckets"], "GB"),
    ],
)
def test_train_rejects_invalid_request_without_writing(
    tmp_path, monkeypatch, options, error_type, parameters, match
):
    monkeypatch.chdir(tmp_path)
    write_corpus(tmp_path / "toy.txt", TOY_CORPUS)
    with expect_error(error_type, *parameters, match=match):
        dimbound.train(**{"corpus": CORPUS, "dim": 4} | options)
    assert [path.name for path in tmp_path.iterdir()] == ["toy.txt"]


def test_train_rejects_unknown_keyword():
    with pytest.raises(TypeError, match="colour"):
        dimbound.train(CORPUS, 4, colour=1)


@pytest.mark.parametrize("options", [{}, {"unordered": True}, {"model": "counts"}, {"preset": "paper"}])
@pytest.mark.parametrize(
    "corpus",
    [
        SINGLE_TOKEN_RECORDS,
        [record * 2 for record in SINGLE_TOKEN_RECORDS],
        [[*record, f"rare{index}"] for index, record in enumerate(SINGLE_TOKEN_RECORDS)],
    ],
    ids=["single tokens", "repeated tokens", "rare contexts"],
)
def test_train_rejects_corpus_without_cooccurrence(tmp_path, corpus, options):
    with expect_error(CorpusError, "min_count", "input_format"):
        dimbound.train(corpus, 4, tmp_path / "v.kv", **options)
    assert not list(tmp_path.iterdir())


def test_sweep_rejects_corpus_without_cooccurrence():
    with expect_error(CorpusError, "min_count", "input_format"):
        dimbound.sweep(SINGLE_TOKEN_RECORDS, [4])


def test_train_warns_if_most_words_have_no_context(caplog):
    dimbound.train([*SINGLE_TOKEN_RECORDS, ["item0", "rare", "item1"]], 4)
    assert "8 of 10 words, such as 'item2', share no record" in caplog.text
