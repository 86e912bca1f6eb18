"""model2vec directories, as model2vec itself loads them."""

import lzma
import re
from pathlib import Path

import numpy as np
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st
from model2vec import StaticModel
from tokenizers import Tokenizer
from tokenizers.models import WordPiece

import dimbound
from dimbound.config import CorpusConfig
from dimbound.text.tokenizers import create_tokenizer, normalise_text
from dimbound.vectors.embeddings import Embeddings
from dimbound.vectors.formats.reader import read_vectors
from dimbound.vectors.formats.writer import write_vectors
from tests.support import TOY_CORPUS, build_keyed_vectors, expect_error

TEXTS = [
    "ΟΔΟΣ, ΤΗΣ ΕΛΛΆΔΑΣ. Σ ΑΣ'Α Α.Σ. σοφός",
    "Öljy-yhtiön EU:n pa\u0308a\u0308tös 1,5 % soft\u00adhyphen",
    "İZMİR ıslak Straße ẞ हिन्दी می\u200cخواهم",
    "don't new_york <unk> @-@ [CLS] -LRB- ##ing lo@@ a##b x@@y 😀 (end)...",
    "tab\tand\u00a0space\x1cseparator\nline",
    "long " * 600 + "tail " * 600,
]
FRAGMENTS = ["Σ", "Α", "ς", "İ", "a", "\u0301", "'", ".", "-", "_", "@@", "##", "<", ">", "1", " ", "\u00ad"]


def tokenize_text(text, config):
    return list(filter(None, create_tokenizer(config.tokenizer)(normalise_text(text, config.lowercase))))


def assert_encodes_mean(path, texts, config, tolerance=1e-5):
    vectors = read_vectors(path)
    rows = {word: row for row, word in enumerate(vectors.words)}
    for text, actual in zip(texts, StaticModel.from_pretrained(path).encode(texts), strict=True):
        known_rows = [rows[token] for token in tokenize_text(text, config) if token in rows]
        expected = vectors.matrix[known_rows].mean(axis=0) if known_rows else 0 * actual
        assert actual == pytest.approx(expected, abs=tolerance), text


@pytest.mark.parametrize("lowercase", [True, False])
@pytest.mark.parametrize("tokenizer", ["words", "whitespace"])
def test_encode_equals_mean_of_known_words(tmp_path, tokenizer, lowercase):
    config = CorpusConfig(tokenizer=tokenizer, lowercase=lowercase)
    words = list(dict.fromkeys(tokenize_text(" ".join(TEXTS), config)))
    matrix = np.random.default_rng(0).standard_normal((len(words), 4), np.float32)
    write_vectors(Embeddings(words, matrix), tmp_path / "a.model2vec", config)
    assert_encodes_mean(tmp_path / "a.model2vec", [*TEXTS, "unseen tail", "unseen", ""], config, 1e-4)


@pytest.fixture(scope="module")
def exported_tokenizer(tmp_path_factory):
    path = tmp_path_factory.mktemp("export") / "a.model2vec"
    write_vectors(Embeddings(["a"], np.ones((1, 2))), path)
    return Tokenizer.from_file(str(path / "tokenizer.json"))


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join))
def test_exported_tokenizer_matches_word_tokenizer(exported_tokenizer, text):
    tokens_with_offsets = exported_tokenizer.pre_tokenizer.pre_tokenize_str(
        exported_tokenizer.normalizer.normalize_str(text)
    )
    assert [token for token, _ in tokens_with_offsets] == tokenize_text(text, CorpusConfig())


@pytest.mark.slow
@pytest.mark.parametrize(("language", "precision"), [("greek", "int8"), ("finnish", "float32")])
def test_train_exports_model_for_real_text(shared_directory, tmp_path, language, precision):
    with lzma.open(
        shared_directory / "data" / "corpora" / f"{language}.txt.xz", "rt", encoding="utf-8"
    ) as file:
        lines = file.read().splitlines()[:1_000]
    dimbound.train(
        pandas.Series(lines), 8, tmp_path / "a.model2vec", precision=precision, model="counts", min_count=2
    )
    assert_encodes_mean(
        tmp_path / "a.model2vec", [*lines[:200], *map(str.upper, lines[:200])], CorpusConfig()
    )


def test_shrink_exports_cased_tokenizer_for_cased_words(tmp_path):
    vectors = build_keyed_vectors(["Bill", "bill", "x"], np.eye(3))
    result = dimbound.shrink(vectors, tmp_path / "a.model2vec", dim=2, benchmarks=False)
    actual = StaticModel.from_pretrained(tmp_path / "a.model2vec").encode(["Bill", "bill"])
    assert actual == pytest.approx(result.vectors.vectors[:2])


def test_shrink_keeps_tokenizer_of_other_model(tmp_path):
    tokenizer = Tokenizer(WordPiece({"[UNK]": 0, "play": 1, "##ing": 2, "x": 3}, unk_token="[UNK]"))
    StaticModel(np.eye(4, dtype=np.float32), tokenizer).save_pretrained(tmp_path / "input")
    result = dimbound.shrink(tmp_path / "input", tmp_path / "a.model2vec", dim=2, benchmarks=False)
    actual = StaticModel.from_pretrained(tmp_path / "a.model2vec").encode("playing")
    assert actual == pytest.approx(result.vectors["play", "##ing"].mean(axis=0))


def test_documented_example_encodes_texts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_vectors(Embeddings(["police", "it"], np.eye(2)), Path("words.model2vec"))
    page, variables = (Path(__file__).parents[3] / "docs" / "compact-files.md").read_text("utf-8"), {}
    exec(re.search("```python\n(.*?)```", page, re.DOTALL)[1], variables)
    assert variables["embeddings"].tolist() == np.eye(2).tolist()


def test_write_vectors_keeps_other_files_in_directory(tmp_path):
    path = tmp_path / "a.model2vec"
    write_vectors(Embeddings(["a"], np.ones((1, 2))), path)
    (path / "README.md").write_text("mine")
    write_vectors(Embeddings(["b"], np.ones((1, 2))), path)
    assert (read_vectors(path).words, (path / "README.md").read_text()) == (["b"], "mine")


def test_shrink_does_not_overwrite_input_directory(tmp_path):
    write_vectors(Embeddings(["a", "b", "c"], np.eye(3)), tmp_path / "a.model2vec")
    with pytest.raises(dimbound.UsageError, match="input file"):
        dimbound.shrink(tmp_path / "a.model2vec", tmp_path / "a.model2vec", dim=2)


def test_train_rejects_nltk_tokenizer(tmp_path):
    with expect_error(dimbound.UsageError, "tokenizer"):
        dimbound.train(
            pandas.Series(map(" ".join, TOY_CORPUS)),
            2,
            tmp_path / "a.model2vec",
            tokenizer="nltk",
            min_count=1,
        )
    assert not list(tmp_path.iterdir())
