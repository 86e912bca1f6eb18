"""Normalising the labels of a dataset."""

import pytest

from dimbound.evaluation.dataset import normalize_label
from tests.evaluation.support import score_documents


@pytest.mark.parametrize("label", ["1", "10", "1,000", "1.1", "1.10", "01"])
def test_normalize_label_preserves_distinct_numbers(label):
    assert normalize_label(label) == label


def test_evaluate_merges_integer_and_float_labels(documents):
    formats = ["{}", "{}.0", "{},00"]
    mixed_labels = [formats[index % 3].format(label) for index, label in enumerate(documents.label)]
    assert score_documents(documents.assign(label=mixed_labels)) == score_documents(documents)
