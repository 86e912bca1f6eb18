"""The consistency of the task table with the enum and with the options."""

import inspect

import pytest

import dimbound
from dimbound.commands.scoring_options import build_dataset_options
from dimbound.evaluation.task_kind import TaskKind
from dimbound.evaluation.tasks.registry import FILE_OPTIONS, TASKS


def test_tasks_has_row_for_every_kind():
    assert list(TASKS) == list(TaskKind)


@pytest.mark.parametrize(
    "function",
    [build_dataset_options, dimbound.evaluate, dimbound.recommend, dimbound.shrink, dimbound.sweep],
)
def test_file_options_are_parameters_of_every_entry_point(function):
    assert set(FILE_OPTIONS.values()) <= inspect.signature(function).parameters.keys()
