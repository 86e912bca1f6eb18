"""Messages keep their parameters, which Python spells as keywords and the CLI as flags."""

import copy
import json
import pickle

import pytest

from dimbound.errors import UsageError
from dimbound.flags import format_flag, render_flags
from dimbound.messages import Message, Parameter, join_parts

MESSAGE = Message(Parameter("dim", 3), " cannot be combined with ", Parameter("use"), ".")


def test_message_uses_python_spelling():
    assert MESSAGE == "dim=3 cannot be combined with `use`."
    assert json.dumps(MESSAGE) == '"dim=3 cannot be combined with `use`."'


def test_render_flags_uses_cli_spelling():
    assert render_flags(MESSAGE) == "--dim 3 cannot be combined with --for."


def test_render_flags_leaves_user_text_unchanged():
    text = "`min_count` {dim} %s dim=3"
    assert render_flags(Message(text, Parameter("min_count"))) == f"{text}--min-count"


def test_join_parts_keeps_nested_parameters():
    message = join_parts(" ", [MESSAGE, "Pass", Parameter("quality")])
    assert render_flags(message) == "--dim 3 cannot be combined with --for. Pass --quality"


@pytest.mark.parametrize(
    ("parameter", "expected"),
    [
        (Parameter("lowercase", False), "--no-lowercase"),
        (Parameter("write", True), "--write"),
        (Parameter("datasets", "all"), "--dataset all"),
        (Parameter("field", "review text"), "--field 'review text'"),
        (Parameter("field", ["a", "b c"]), "--field a --field 'b c'"),
        (Parameter("store", None), "--in-memory"),
    ],
)
def test_format_flag_spells_value_for_shell(parameter, expected):
    assert format_flag(parameter) == expected


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda error: pickle.loads(pickle.dumps(error))])
def test_error_keeps_parameters_when_copied(clone):
    error = clone(UsageError(MESSAGE))
    assert (type(error), error.parameters, str(error)) == (UsageError, ("dim", "use"), MESSAGE)
