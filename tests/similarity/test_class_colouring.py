"""The colouring of a class, with each of its memory layouts."""

import pytest

from dimbound.config import CorpusConfig
from dimbound.counts.counting import count_corpus
from dimbound.runtime.budget import Budget
from dimbound.similarity import class_colouring
from dimbound.similarity.classes import classify_words
from dimbound.text.corpus import open_corpus
from tests.support import generate_zipf_corpus


def collect_part_members(classes, words):
    """Colour `words`, and return the members of degree 2 or more for each row of the part table."""
    colouring = class_colouring.colour_class(classes, words, Budget())
    return {tuple(part): colouring.get_members(row, 2).tolist() for row, part in colouring.summarize_parts(0)}


@pytest.mark.parametrize(
    ("uses_dense_parts", "uses_partitions"),
    [(True, False), (False, True), (True, True)],
    ids=["dense parts", "partitions", "both"],
)
def test_colour_class_is_independent_of_memory_layout(monkeypatch, uses_dense_parts, uses_partitions):
    counts = count_corpus(open_corpus(generate_zipf_corpus(0, 30_000, 2000)), CorpusConfig(1))
    classes = classify_words(counts.rows)
    words = classes.group_by_class(counts.vocabulary_size)[2]
    expected = collect_part_members(classes, words)

    passes, extract_members = [], class_colouring._extract_members

    def record_pass(colouring_pass):
        passes.append(colouring_pass)
        return extract_members(colouring_pass)

    monkeypatch.setattr(class_colouring, "_extract_members", record_pass)
    if uses_dense_parts:
        monkeypatch.setattr(class_colouring, "LARGE_CLASS_WORDS", 30)
    if uses_partitions:
        monkeypatch.setattr(class_colouring, "MAX_SPARSE_CELLS", 0)
    assert collect_part_members(classes, words) == expected

    # Check that the patched limits selected the intended layout.
    modulus, _ = passes[-1].partition
    assert (modulus > 1) == uses_partitions
    assert (len(passes[-1].dense_cells) > 0) == uses_dense_parts
