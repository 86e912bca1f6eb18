"""The selection of a precision, on synthetic scores with known answers."""

from pathlib import Path

import numpy as np
import pytest

from dimbound.advice.selection import QualityTarget, select_dimension
from dimbound.advice.setting_selection import select_setting
from dimbound.advice.truncation import TruncationScorer
from dimbound.evaluation.task_kind import TaskKind
from dimbound.messages import Parameter
from dimbound.vectors.embeddings import Embeddings
from dimbound.vectors.formats.output_target import OutputTarget
from dimbound.vectors.quantization import quantize_word_matrix
from tests.advice.synthetic_scores import (
    FULL_DIMENSION,
    SyntheticDataset,
    compute_text_like_score,
    make_saturating_function,
)

MATRIX = np.ones((10, FULL_DIMENSION), np.float32)
SIMILARITY = SyntheticDataset(TaskKind.SIMILARITY, make_saturating_function(20))  # requires 72 dimensions
COMPLETION = SyntheticDataset(TaskKind.COMPLETION, compute_text_like_score, standard_error=0.002)


class FakeScorer(TruncationScorer):
    """Scores `dataset` by its function of the dimension, times the factor for the precision in `factors`."""

    def __init__(self, dataset, factors):
        super().__init__(None, MATRIX, worker_count=1)
        self.dataset, self.factors = dataset, factors

    def score_setting(self, setting):
        score = self.dataset.compute_score(setting.dimension)
        return [score | {"score": score["score"] * self.factors.get(setting.precision, 1)}]


def select_for_output(file_names, dataset=SIMILARITY, precision=None, max_size=None, **factors):
    scorer = FakeScorer(dataset, {"binary": 0.8} | factors)
    output = OutputTarget.from_options([Path(name) for name in file_names.split()], precision, max_size)

    def build_source(setting):
        return Embeddings(None, quantize_word_matrix(MATRIX[:, : setting.dimension], setting.precision))

    selection = select_dimension(scorer, QualityTarget(), len(MATRIX))
    return select_setting(scorer, selection, output, len(MATRIX), build_source)


@pytest.mark.parametrize(
    ("file_names", "precision"),
    [
        ("a.safetensors", "int4"),
        ("a.npy", "int8"),
        ("a.kv", "float32"),
        ("a.kv a.safetensors", "float32"),
        ("", "float32"),
    ],
)
def test_select_setting_takes_lowest_writable_precision(file_names, precision):
    assert select_for_output(file_names).setting == (72, precision)


def test_select_setting_adds_dimensions_to_offset_loss():
    assert select_for_output("a.safetensors", int4=0.965).setting == (92, "int4")


def test_select_setting_rejects_lossy_precision():
    assert select_for_output("a.safetensors", int4=0.9).setting == (72, "int8")


def test_select_setting_takes_binary_if_it_has_quality():
    assert select_for_output("a.safetensors", binary=0.99).setting == (72, "binary")


def test_select_setting_avoids_binary_for_documents_without_labels():
    assert select_for_output("a.safetensors", COMPLETION, binary=1).setting == (200, "int4")


def test_select_setting_says_what_safetensors_would_save():
    assert (
        "72 dimensions in int4: 40 bytes for each vector instead of 288" in select_for_output("a.kv").notes[0]
    )


def test_select_setting_warns_if_fixed_precision_misses_quality():
    selection = select_for_output("a.safetensors", precision="binary")
    assert selection.setting == (FULL_DIMENSION, "binary")
    assert Parameter("precision") in selection.notes[0].parameters


def test_select_setting_reports_scores_of_selected_precision():
    selection = select_for_output("a.safetensors", int4=0.99)
    (row,) = (row for row in selection.sizes if row["selected"])
    expected = 0.99 * SIMILARITY.score_function(72)
    assert (
        row["scores"]["similarity"]
        == selection.summaries["similarity"]["advised"]["score"]
        == pytest.approx(expected)
    )


def test_select_setting_lists_best_precision_at_each_size():
    rows = select_for_output("a.safetensors").sizes
    expected = [(72, "binary"), (36, "int4"), (72, "int4"), (144, "int4")]
    assert [(row["dimension"], row["precision"]) for row in rows] == expected


@pytest.mark.parametrize(("max_size", "expected"), [(140, (80, "binary")), (540, (100, "int4"))])
def test_select_setting_takes_best_within_max_size(max_size, expected):
    assert select_for_output("", max_size=max_size).setting == expected
