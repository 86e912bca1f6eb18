"""Rendering of the Python parameters in a `Message` as command-line flags."""

import shlex

from dimbound.messages import Message, Parameter

# The parameters whose flag is not `--` followed by their name with hyphens.
_FLAGS = {
    "corpus": "CORPUS",
    "datasets": "--dataset",
    "open_browser": "--open",
    "parameters": "--param",
    "use": "--for",
}


def format_flag(parameter: Parameter) -> str:
    """Return `parameter`, and its value if it has one, as a user types it on the command line."""
    if parameter == Parameter("store", None):
        return "--in-memory"
    flag = _FLAGS.get(parameter.name, f"--{parameter.name.replace('_', '-')}")
    if not parameter.has_value or parameter.value is True:
        return flag
    if isinstance(parameter.value, list):  # a repeated option
        return " ".join(format_flag(Parameter(parameter.name, item)) for item in parameter.value)
    if parameter.value is False:
        return f"--no-{flag.removeprefix('--')}"
    return f"{flag} {shlex.quote(str(parameter.value))}"


def render_flags(text: object) -> str:
    """Return `text` as a plain string, with its parameters spelt as flags if it is a `Message`."""
    return text.render(format_flag) if isinstance(text, Message) else str(text)
