"""The use cases for which a dimension can be recommended, and the datasets that measure them."""

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum

import numpy as np

from dimbound.errors import UsageError
from dimbound.evaluation.dataset_registry import PAPER_DATASETS
from dimbound.evaluation.dataset_selection import DatasetSelection
from dimbound.evaluation.task_kind import WORD_TASKS, TaskKind
from dimbound.messages import Parameter
from dimbound.options import DatasetOptions

RETRIEVAL = "retrieval"  # a value of `use` that only `shrink` accepts, since no dataset measures it


class UseCase(StrEnum):
    """A purpose of word vectors. The values are public: `use` accepts them, and they are JSON keys."""

    SIMILARITY = "similarity"
    ANALOGIES = "analogies"
    CATEGORIES = "categories"
    DOCUMENTS = "documents"
    CUSTOM = "own"

    @property
    def label(self) -> str:
        """The name of the use case inside a sentence."""
        return "custom scoring" if self is UseCase.CUSTOM else self.value


# The tasks that can measure each use case, in order of preference.
USE_CASE_TASKS = {
    UseCase.SIMILARITY: (TaskKind.SIMILARITY,),
    UseCase.ANALOGIES: (TaskKind.ANALOGY,),
    UseCase.CATEGORIES: (TaskKind.CATEGORIZATION,),
    UseCase.DOCUMENTS: (TaskKind.CLASSIFICATION, TaskKind.COMPLETION),
    UseCase.CUSTOM: (TaskKind.CUSTOM,),
}
WORD_USE_CASES = frozenset(
    use_case for use_case, tasks in USE_CASE_TASKS.items() if WORD_TASKS.issuperset(tasks)
)


def parse_use_case(name: str | None, other_names: Sequence[str] = ()) -> UseCase | None:
    """Return the use case that is called `name` or has a task of that name, or None if `name` is None.

    `other_names` are the further values that the caller accepts, for the error message.
    """
    if name is None:
        return None
    for use_case, tasks in USE_CASE_TASKS.items():
        if str(name).lower() in (use_case, *tasks):
            return use_case
    hint = (
        " For retrieval, train the vectors and then use `shrink`." if str(name).lower() == RETRIEVAL else ""
    )
    names = ", ".join([*other_names, *UseCase])
    raise UsageError(Parameter("use"), f" must be one of {names}; got {name!r}.{hint}")


def select_datasets(
    use_case: UseCase | None, options: DatasetOptions, benchmarks: bool, reads_vectors: bool = False
) -> DatasetSelection:
    """Return the datasets that `options` name, plus the standard ones if `use_case` would have none.

    If `benchmarks` is false, the standard datasets are excluded. `reads_vectors` is as in
    `DatasetSelection.from_options`.
    """
    selection = DatasetSelection.from_options(options, reads_vectors)
    if not isinstance(benchmarks, bool | np.bool_):
        raise UsageError(
            Parameter("benchmarks"),
            f" must be True or False; got a {type(benchmarks).__name__}. ",
            "Pass a scoring function as ",
            Parameter("scoring"),
            ", and names of standard datasets as ",
            Parameter("datasets"),
            ".",
        )
    if use_case is UseCase.CUSTOM and not selection.custom_datasets:
        # `scoring` has no command-line flag, so the message cannot refer to it as a Parameter.
        raise UsageError(
            Parameter("use", use_case.value),
            " requires a function, passed as the scoring argument in Python. Dataset files count towards "
            "the use case of their task.",
        )
    user_tasks = {task for task, _ in selection.user_sources}
    if not benchmarks:
        if options.get("datasets") or user_tasks & WORD_TASKS or use_case in WORD_USE_CASES:
            raise UsageError(
                Parameter("benchmarks", False),
                " cannot be combined with word-level datasets or use cases. Omit one of them.",
            )
        return replace(selection, standard_names=[])
    if (
        use_case in WORD_USE_CASES
        and not selection.standard_names
        and user_tasks.isdisjoint(USE_CASE_TASKS[use_case])
    ):
        return replace(selection, standard_names=list(PAPER_DATASETS))
    return selection
