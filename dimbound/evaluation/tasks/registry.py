"""The table of evaluation tasks, which the options, readers and figures all follow."""

from dataclasses import dataclass
from typing import Literal

from dimbound.evaluation.task_kind import TaskKind
from dimbound.evaluation.tasks.analogy import AnalogyTask
from dimbound.evaluation.tasks.base import Task, TextTask
from dimbound.evaluation.tasks.categorization import CategorizationTask
from dimbound.evaluation.tasks.classification import ClassificationTask
from dimbound.evaluation.tasks.completion import CompletionTask
from dimbound.evaluation.tasks.custom import CustomTask
from dimbound.evaluation.tasks.relations import RelationsTask
from dimbound.evaluation.tasks.similarity import SimilarityTask

type FileOption = Literal["similarity", "analogy", "categories", "documents", "completion"]


@dataclass(frozen=True)
class TaskSpec:
    """One row of `TASKS`.

    Attributes:
        implementation: The class that reads and scores the task's datasets.
        label: The task's title in figures.
        measure: The name of its metric, as it appears in the `measure` column of results.
        option: The key of `DatasetOptions` that takes the user's files, if there is one.
        column_count: The number of columns to read from such a file, if it is a table.
        reported_as: The kind under which its scores are reported, if that is not its own.
    """

    implementation: type[Task]
    label: str
    measure: str
    option: FileOption | None = None
    column_count: int | None = None
    reported_as: TaskKind | None = None

    @property
    def reads_text(self) -> bool:
        """Whether the task's files contain running text, which is decoded and tokenised like a corpus."""
        return issubclass(self.implementation, TextTask)


TASKS = {
    TaskKind.SIMILARITY: TaskSpec(
        SimilarityTask, "Word similarity", "spearman", option="similarity", column_count=3
    ),
    TaskKind.ANALOGY: TaskSpec(AnalogyTask, "Analogy", "accuracy", option="analogy", column_count=4),
    TaskKind.RELATIONS: TaskSpec(RelationsTask, "Analogy", "spearman", reported_as=TaskKind.ANALOGY),
    TaskKind.CATEGORIZATION: TaskSpec(
        CategorizationTask, "Categorization", "purity", option="categories", column_count=2
    ),
    TaskKind.CLASSIFICATION: TaskSpec(
        ClassificationTask, "Document classification", "balanced accuracy", option="documents", column_count=2
    ),
    TaskKind.COMPLETION: TaskSpec(
        CompletionTask, "Completion of held-out text", "reciprocal rank", option="completion"
    ),
    TaskKind.CUSTOM: TaskSpec(CustomTask, "Custom scoring", "score"),
}

# The option of each task that takes files.
FILE_OPTIONS = {kind: spec.option for kind, spec in TASKS.items() if spec.option}
