"""The enumeration of evaluation tasks. `TASKS` in the task registry describes each of them."""

from enum import StrEnum


class TaskKind(StrEnum):
    """An evaluation task. The values appear in the `task` column of results, so they must not change."""

    SIMILARITY = "similarity"
    ANALOGY = "analogy"
    RELATIONS = "relations"  # its scores are reported under ANALOGY
    CATEGORIZATION = "categorization"
    CLASSIFICATION = "classification"
    COMPLETION = "completion"
    CUSTOM = "custom"


# The word-level tasks. The word score is the mean over their datasets.
WORD_TASKS = frozenset({TaskKind.SIMILARITY, TaskKind.ANALOGY, TaskKind.RELATIONS, TaskKind.CATEGORIZATION})
