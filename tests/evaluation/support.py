"""Helpers and data that the evaluation tests share."""

import itertools

import numpy as np
import pandas

import dimbound
from dimbound.evaluation.dataset_selection import DatasetSelection
from dimbound.evaluation.evaluator import EvaluationConfig, Evaluator
from dimbound.runtime.gensim_dependency import get_gensim_data_directory
from tests.support import build_keyed_vectors

GOOGLE_PATH = get_gensim_data_directory() / "questions-words.txt"
WS353_PATH = get_gensim_data_directory() / "wordsim353.tsv"

# Two models that share 8 of 12 words, and a similarity dataset with all 66 pairs of the 12.
PAIR_WORDS = [f"w{index}" for index in range(12)]
_MATRICES = np.random.default_rng(0).normal(size=(2, 12, 5))
FIRST_MODEL = build_keyed_vectors(PAIR_WORDS[:10], _MATRICES[0, :10])
SECOND_MODEL = build_keyed_vectors(PAIR_WORDS[2:], _MATRICES[1, 2:])
RATED_PAIRS = pandas.DataFrame(
    [(*pair, index % 7) for index, pair in enumerate(itertools.combinations(PAIR_WORDS, 2))]
)

# The vocabulary of the `documents` fixture, and random vectors for it.
DOCUMENT_WORDS = [f"w{index}" for index in range(90)]
DOCUMENT_MODEL = build_keyed_vectors(DOCUMENT_WORDS, np.random.default_rng(0).normal(size=(90, 20)))


def load_datasets(**options):
    """Return the datasets that the keyword `options` of `evaluate` select."""
    return DatasetSelection.from_options(options).load()


def read_dataset(option, origin, columns=None):
    """Return the dataset that results from passing `origin` in `option`, with `columns`."""
    (dataset,) = load_datasets(**{option: origin}, columns=columns)
    return dataset


def score_dataset(dataset, vectors_by_word, **options):
    """Return the score row of `vectors_by_word` on `dataset`. `options` are fields of EvaluationConfig."""
    evaluator = Evaluator([dataset], list(vectors_by_word), EvaluationConfig(**options))
    (row,) = evaluator.compute_scores(np.array(list(vectors_by_word.values()), np.float32))
    return row


def score_documents(documents, model=DOCUMENT_MODEL, **options):
    """Return the score row of `model` on `documents`. Its name is blank, so that rows are comparable."""
    (row,) = dimbound.evaluate(model, documents=documents, **options).to_dict("records")
    return row | {"dataset": ""}
