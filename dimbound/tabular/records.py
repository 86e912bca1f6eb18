"""`Records`: the common interface of the formats that have fields, and the lookup of a field by name."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from dimbound.errors import DimboundError
from dimbound.messages import MessagePart, Parameter
from dimbound.tabular.cells import SAMPLE_ROW_COUNT, is_prose
from dimbound.tabular.input_file import ReadOptions

type FieldValues = Iterator[tuple[Any, Sequence[Any]]]  # each record's number, and its requested values


@dataclass
class Records:
    """The records of the file or DataFrame `name`, which is read as `options` specify."""

    name: str
    options: ReadOptions
    sample: dict[str, list[Any]]  # the first values of each field; bare values have one field, named ""
    read_fields: Callable[[Sequence[str]], FieldValues]  # takes field names, and can be called only once
    columns: Sequence[str] = ()  # the fields that can also be selected by 1-based number
    unit: str = "line"  # what a record's number counts
    has_header: bool = True  # otherwise the fields' names are their numbers
    delimiter: str = ""  # of a text table
    is_ragged: bool = False  # whether a text table's rows vary in their number of non-empty cells
    hint: str = ""  # appended to an error, in case the format was misdetected

    def find_field(self, name: str) -> str | None:
        """Return the field whose name, or else whose column number, is `name`, if there is one."""
        numbered_fields = self.columns[int(name) - 1 : int(name)] if name.isdecimal() else ()
        return next(filter(None, [find_field_name(self.sample, name), *numbered_fields]), None)

    def find_fields(self, pattern: str) -> list[str]:
        """Return the fields whose normalised name matches the regular expression `pattern`."""
        return [field for field in self.sample if re.fullmatch(pattern, normalize_name(field) or "#")]

    def find_prose_fields(self) -> list[str]:
        """Return the fields whose first values are prose."""
        return [field for field, values in self.sample.items() if is_prose(values)]

    def select_fields(self, names: Sequence[str], parameter: str) -> list[str]:
        """Return the distinct fields for `names`, the value of `parameter`, or raise an error."""
        fields = []
        for name in names:
            field = self.find_field(name) or self.find_field(f"{name}.text")  # the latter for content parts
            if field is None or field in fields:
                problem = f"has no {'second ' if field else ''}field called {name!r}"
                raise self.create_selection_error(problem, Parameter(parameter), self.hint)
            fields.append(field)
        return fields

    def create_selection_error(self, problem: str, option: Parameter, *hint: MessagePart) -> DimboundError:
        """Return an error that gives the `problem`, lists the fields, asks for `option`, and adds `hint`."""
        if not any(self.sample):
            return self.options.error_type(f"{self.name} {problem}, nor any other. Omit ", option, ".")
        numbers = {field: f"{number}: " for number, field in enumerate(self.columns, 1)}
        labels = {field: field if self.has_header else values[0] for field, values in self.sample.items()}
        items = [f"{numbers.get(field, '')}{label[:40]!r}" for field, label in labels.items()]
        fields = ", ".join(items if len(items) <= 20 else [*items[:15], "...", *items[-4:]])
        message = f"{self.name} {problem}. It has {fields}. Select with "
        return self.options.error_type(message, option, ".", *hint)

    def create_row_error(self, number: object, problem: str) -> DimboundError:
        """Return an error that reports `problem` in the record `number`."""
        message = f"{self.name}, {self.unit} {number}: {problem}. Correct or remove the {self.unit}."
        return self.options.error_type(message, self.hint)


def normalize_name(name: str) -> str:
    """Return the field `name` in lower case, with only its letters and digits."""
    return re.sub(r"[\W_]", "", name.casefold())


def find_field_name(fields: Collection[str], name: str) -> str | None:
    """Return `name` if it is in `fields`, or else its only match ignoring letter case and punctuation."""
    if name in fields or re.fullmatch(r"[\d-]*", name):  # the range 2-4 must not match the column 24
        return name if name in fields else None
    matches = [field for field in fields if normalize_name(field) == normalize_name(name)]
    return matches[0] if len(matches) == 1 else None


def collect_field_samples(records: Iterable[Any]) -> dict[str, list[Any]]:
    """Return the values in `records` by dotted path, such as `a.b`. A list's records share its path."""
    sample: defaultdict[str, list[Any]] = defaultdict(list)

    def visit(value: Any, path: str) -> None:
        if isinstance(value, dict):
            for key, child in value.items():
                visit(child, f"{path}.{key}" if path else key)
        elif isinstance(value, list) and not {dict, list}.isdisjoint(map(type, value)):
            for item in value[:SAMPLE_ROW_COUNT]:
                visit(item, path)
        elif path or value not in (None, []):
            sample[path].append(value)

    for record in records:
        visit(record, "")
    return dict(sample)


def get_nested_value(value: Any, path: str, is_in_list: bool = False) -> Any:
    """Return the field of `value` at the dotted `path`. If it has none, raise KeyError unless `is_in_list`.

    If the path passes through a list of records, return a tuple of the values that they have. A chat's
    content may be a string, or a list of parts with `text`, and the path of either reads both.
    """
    if type(value) is dict and path in value:
        value, path = value[path], ""
    if type(value) is dict and path:
        key, _, remaining_path = path.partition(".")
        if field := key if key in value else find_field_name(value, key):
            return get_nested_value(value[field], remaining_path, is_in_list)
    elif isinstance(value, list) and (path or (value and isinstance(value[0], dict) and "type" in value[0])):
        children = (get_nested_value(item, path or "text", True) for item in value)
        return tuple(child for child in children if child is not None)
    elif not path or value is None or (path == "text" and is_in_list):
        return value
    if not is_in_list:
        raise KeyError(path)
    return None
