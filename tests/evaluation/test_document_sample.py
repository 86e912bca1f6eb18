"""Reading and sampling labelled documents."""

import pandas
import pytest

import dimbound
from dimbound.evaluation import document_sample
from tests.evaluation.support import DOCUMENT_MODEL, DOCUMENT_WORDS, score_documents
from tests.support import build_keyed_vectors, expect_error

# The vectors for the `accented_documents` fixture, whose words are not ASCII.
ACCENTED_MODEL = build_keyed_vectors(
    [word.replace("w", "é") for word in DOCUMENT_WORDS], DOCUMENT_MODEL.vectors
)


@pytest.fixture
def accented_documents(documents):
    return documents.assign(text=documents.text.str.replace("W", "é"))


def test_read_document_sample_samples_distinct_documents(documents, monkeypatch, info_log):
    monkeypatch.setattr(document_sample, "MAX_DOCUMENTS", 100)
    for word in DOCUMENT_WORDS[:8]:  # some of these texts hash into the sample, and some do not
        repeated_rows = pandas.DataFrame({"text": [word] * 200, "label": 0})
        assert score_documents(pandas.concat([documents, repeated_rows]))["total"] == 100
    assert info_log.text.count("removed 199 repeated rows, and sampled 100 of the 301") == 8


def test_read_document_sample_is_independent_of_row_order(documents, monkeypatch):
    monkeypatch.setattr(document_sample, "MAX_DOCUMENTS", 100)
    row = score_documents(documents)
    assert row["total"] == 100
    assert score_documents(documents[::-1]) == row


def test_read_document_sample_is_independent_of_file_format(documents, tmp_path):
    documents.to_csv(tmp_path / "documents.csv.gz", sep=";")
    documents[::-1].to_json(tmp_path / "documents.jsonl", orient="records", lines=True)

    expected = score_documents(documents)
    assert score_documents(tmp_path / "documents.csv.gz") == expected
    assert score_documents(tmp_path / "documents.jsonl") == expected


def test_read_document_sample_reads_requested_columns(documents, tmp_path):
    reviews = documents.set_axis(["review", "stars"], axis=1).assign(text="unused")
    reviews.to_csv(tmp_path / "reviews.csv")

    expected = score_documents(documents)
    assert score_documents(tmp_path / "reviews.csv", columns="review,stars") == expected
    assert score_documents(reviews, columns=["review", "stars"]) == expected


@pytest.mark.parametrize(("labels", "label_count"), [(0, 1), (range(300), 300)], ids=["constant", "unique"])
def test_read_document_sample_rejects_invalid_label_count(documents, labels, label_count):
    with expect_error(dimbound.DatasetError, "columns", match=f" {label_count} distinct labels"):
        score_documents(documents.assign(label=labels))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
@pytest.mark.parametrize("option", ["documents", "completion"])
def test_encoding_applies_to_text_but_not_to_vectors(accented_documents, tmp_path, option, encoding):
    vectors_path, text_path = tmp_path / "vectors.txt", tmp_path / "text.csv"
    ACCENTED_MODEL.save_word2vec_format(vectors_path)
    accented_documents.to_csv(text_path, encoding=encoding)
    options = {option: text_path, "encoding": encoding}

    (expected,) = dimbound.evaluate(ACCENTED_MODEL, **{option: accented_documents}).score
    assert dimbound.evaluate(vectors_path, **options).score[0] == expected
    assert dimbound.shrink(vectors_path, dim=2, **options).scores_before[0]["score"] == expected


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
@pytest.mark.parametrize("option", ["documents", "completion"])
def test_evaluate_requires_vectors_encoding_for_non_utf8_vectors(
    accented_documents, tmp_path, option, encoding
):
    vectors_path, text_path = tmp_path / "vectors.txt", tmp_path / "text.csv"
    ACCENTED_MODEL.save_word2vec_format(vectors_path)
    vectors_path.write_text(vectors_path.read_text("utf-8"), encoding)
    accented_documents.to_csv(text_path, encoding=encoding)
    options = {option: text_path, "encoding": encoding}

    with expect_error(dimbound.VectorsError, "vectors_encoding"):
        dimbound.evaluate(vectors_path, **options)
    (expected,) = dimbound.evaluate(ACCENTED_MODEL, **{option: accented_documents}).score
    assert dimbound.evaluate(vectors_path, vectors_encoding=encoding, **options).score[0] == expected
