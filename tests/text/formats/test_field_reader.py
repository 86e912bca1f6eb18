"""List values, which are read as tokens or as sentences in every format that can store them."""

import json

import pandas
import pytest

from dimbound.config import CorpusConfig
from dimbound.counts.counting import count_corpus
from dimbound.text.corpus import open_corpus
from tests.text.support import read_sentences

STRING_LISTS = [["[cls]", "play", "##ing", "10 000", "u.s."], ["it's", '"so"', "new york"]]
INTEGER_LISTS = [[17, 4, 2001], [4, 9]]
SENTENCE_LISTS = [["It rained all day", "So we sat inside"], ["It rained.", "We sat."]]


def write_lists(path, lists):
    """Write one record for each of `lists`, in the format that the name of `path` selects. Return `path`."""
    frame = pandas.DataFrame({"id": range(len(lists)), "items": lists})
    if path.name in ("bare.jsonl", "no_suffix"):
        path.write_text("".join(json.dumps(items) + "\n" for items in lists))
    elif path.name == "array.json":
        path.write_text(json.dumps(lists, indent=1))
    elif path.name == "repr.txt":
        path.write_text("".join(f"{items!r}\n" for items in lists))
    elif path.suffix == ".jsonl":
        frame.to_json(path, orient="records", lines=True)
    else:
        getattr(frame, f"to_{path.suffix[1:]}")(path)
    return path


def is_pretokenized(path):
    return count_corpus(open_corpus(path), CorpusConfig(min_count=1)).is_pretokenized


@pytest.mark.parametrize("lists", [STRING_LISTS, INTEGER_LISTS], ids=["strings", "integers"])
@pytest.mark.parametrize(
    "name",
    ["bare.jsonl", "no_suffix", "array.json", "a.jsonl", "a.parquet", "a.feather", "a.csv", "repr.txt"],
)
def test_field_reader_reads_list_as_tokens_of_one_sentence(tmp_path, name, lists):
    path = write_lists(tmp_path / name, lists)
    assert read_sentences(path) == [list(map(str, items)) for items in lists]
    assert is_pretokenized(path)


@pytest.mark.parametrize("sentences", SENTENCE_LISTS)
def test_field_reader_reads_list_of_sentences_as_text(tmp_path, sentences):
    path = write_lists(tmp_path / "a.jsonl", [sentences])
    assert read_sentences(path, tokenizer="whitespace") == [
        sentence.lower().split() for sentence in sentences
    ]
    assert not is_pretokenized(path)


@pytest.mark.parametrize("sentences", SENTENCE_LISTS)
def test_field_reader_reads_any_list_as_tokens_in_baskets_format(tmp_path, sentences):
    path = write_lists(tmp_path / "a.jsonl", [sentences])
    assert read_sentences(path, input_format="baskets", lowercase=False) == [sentences]
