"""Analogies with several answers, and analogies that are generated from pairs."""

import numpy as np
import pytest

import dimbound
from dimbound.evaluation.dataset import Dataset
from dimbound.evaluation.task_kind import TaskKind
from dimbound.evaluation.tasks import analogy
from tests.evaluation.support import read_dataset, score_dataset
from tests.support import build_keyed_vectors


@pytest.fixture
def bats_directory(tmp_path):
    """A directory like that of BATS, with three relations of two pairs each."""
    (tmp_path / "nouns").mkdir()
    (tmp_path / "nouns" / "L01 [kinds].txt").write_text("cat\tfeline/pet\r\nant\tinsect/bug/\r\n")
    (tmp_path / "verbs.txt").write_text(": past\ngo went\nsee saw\n: agent\nrun runner\nown owner\n")
    (tmp_path / "metadata.json").write_text("{}")
    return tmp_path


def test_score_accepts_any_of_several_answers():
    generator = np.random.default_rng(0)
    words, matrix = [f"w{index}" for index in range(15)], generator.normal(size=(15, 4))
    items = [tuple(generator.permutation([*words, "unknown"])[: 4 + index % 5]) for index in range(200)]
    covered_items = [item for item in items if "unknown" not in item[:3] and item[3:] != ("unknown",)]
    model = build_keyed_vectors(words, matrix)
    is_correct = [
        model.most_similar([b, c], [a], topn=1)[0][0] in answers for a, b, c, *answers in covered_items
    ]

    row = score_dataset(Dataset("", TaskKind.ANALOGY, items), dict(zip(words, matrix, strict=True)))

    assert row["score"] == np.mean(is_correct)
    assert row["covered"] == len(covered_items)


def test_read_dataset_combines_pairs_within_each_file_or_section(bats_directory):
    assert list(map(" ".join, read_dataset("analogy", bats_directory).items)) == [
        "cat feline ant insect bug",
        "ant insect cat feline pet",
        "go went see saw",
        "see saw go went",
        "run runner own owner",
        "own owner run runner",
    ]


def test_read_dataset_rejects_too_many_questions(bats_directory, monkeypatch):
    monkeypatch.setattr(analogy, "MAX_QUESTIONS", 5)
    with pytest.raises(dimbound.DatasetError, match=" 5 questions"):
        read_dataset("analogy", bats_directory)
