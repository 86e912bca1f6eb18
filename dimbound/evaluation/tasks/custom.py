"""Custom scoring: a user's function from gensim's KeyedVectors to a number, where higher is better."""

import math
import threading
from collections.abc import Mapping
from typing import Any

from dimbound.errors import UsageError
from dimbound.evaluation.dataset import Dataset
from dimbound.evaluation.task_kind import TaskKind
from dimbound.evaluation.tasks.base import Task
from dimbound.evaluation.vocabulary import Embedding
from dimbound.messages import Message, Parameter
from dimbound.options import Scoring
from dimbound.runtime.gensim_dependency import require_gensim
from dimbound.vectors.keyed_vectors import to_keyed_vectors
from dimbound.vectors.word_vectors import WordVectors

_SCORING_LOCK = threading.RLock()  # a user's function may not be thread-safe
_DEFAULT_NAME = "scoring"


class CustomTask(Task):
    """A task without items, and so without coverage, a confidence interval or a chance level."""

    min_covered_items = 0

    def score(self, embedding: Embedding) -> float | str:
        """Return the value of the user's function for a copy of `embedding`, which it is free to modify."""
        assert self.dataset.scoring_function
        with _SCORING_LOCK:
            vectors = WordVectors(list(self.vocabulary.words), embedding.matrix.copy())
            value = self.dataset.scoring_function(to_keyed_vectors(vectors))
        try:
            return float(value) if math.isfinite(value) else f"the function returned {value}"
        except TypeError:
            raise UsageError(
                Parameter("scoring"),
                f" must return one number; {self.dataset.name} returned a {type(value).__name__}.",
            ) from None


def create_custom_datasets(scoring: Scoring) -> list[Dataset]:
    """Return one dataset per function in `scoring`, named by its dictionary key or else by its `__name__`."""
    if scoring is None:
        return []
    require_gensim(Message(Parameter("scoring")))
    functions = scoring if isinstance(scoring, Mapping) else _assign_function_names(scoring)
    datasets = []
    for name, function in functions.items():
        if not callable(function):
            raise UsageError(
                Parameter("scoring"),
                " must be a function from KeyedVectors to a number, or a list or dictionary of them; got a "
                f"{type(function).__name__}.",
            )
        datasets.append(Dataset(str(name), TaskKind.CUSTOM, scoring_function=function))
    return datasets


def _assign_function_names(scoring: object) -> dict[str, Any]:
    """Return the function or functions in `scoring` by name. The names are numbered if any two are equal."""
    functions = list(scoring) if isinstance(scoring, list | tuple) else [scoring]
    names = [
        getattr(function, "__name__", _DEFAULT_NAME).replace("<lambda>", _DEFAULT_NAME)
        for function in functions
    ]
    if len(set(names)) < len(names):
        names = [f"{name} {number}" for number, name in enumerate(names, 1)]
    return dict(zip(names, functions, strict=True))
