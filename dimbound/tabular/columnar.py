"""Readers for columnar data: Parquet files, Arrow files and streams, and pandas objects."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from dimbound.tabular.cells import SAMPLE_ROW_COUNT
from dimbound.tabular.input_file import InputFile, ReadOptions
from dimbound.tabular.records import FieldValues, Records, collect_field_samples, get_nested_value

BATCH_ROW_COUNT = 1_000  # rows that are converted to Python objects at a time
SIGNATURES = {"parquet": (b"PAR1\x15",), "arrow": (b"ARROW1\0\0", b"\xff\xff\xff\xff")}


def read_columnar_records(file: InputFile, file_format: str) -> Records:
    """Return the records of `file`, whose `file_format` is "parquet" or "arrow"."""
    import pyarrow.ipc
    import pyarrow.parquet

    is_stream = file_format == "arrow" and not file.head_bytes.startswith(b"ARROW1")
    if not is_stream and not file.stream.seekable():
        raise file.options.error_type(f"{file_format.title()} cannot be read from a pipe. Specify the path.")
    with translate_arrow_errors(file, file_format):
        if file_format == "parquet":
            reader = pyarrow.parquet.ParquetFile(file.stream, buffer_size=1 << 20, pre_buffer=False)
            stored_batches = reader.iter_batches(SAMPLE_ROW_COUNT)
        elif is_stream:
            stored_batches = iter(pyarrow.ipc.open_stream(file.stream))
        else:
            reader = pyarrow.ipc.open_file(file.stream)
            stored_batches = map(reader.get_batch, range(reader.num_record_batches))
        first_batch: Any = next(filter(len, stored_batches), None)
        columns = first_batch.schema.names if first_batch else []
        sample: dict[str, list[Any]] = {}
        for column in columns:
            values = [None]
            with suppress(OverflowError, ValueError):  # an invalid date is an error only in a requested field
                values = first_batch[column][:SAMPLE_ROW_COUNT].to_pylist()
            sample |= collect_field_samples({column: value} for value in values)

    def read_fields(fields: Sequence[str]) -> FieldValues:
        prefixes = ([name for name in columns if f"{field}.".startswith(f"{name}.")] for field in fields)
        roots = [max(candidates, key=len) for candidates in prefixes]
        nested_paths = [field[len(root) + 1 :] for field, root in zip(fields, roots, strict=True)]
        with translate_arrow_errors(file, file_format):
            batches = itertools.chain([first_batch], stored_batches)
            if file_format == "parquet":
                batches = reader.iter_batches(BATCH_ROW_COUNT, columns=sorted(set(roots)), use_threads=False)
            row_numbers = itertools.count(1)
            for batch in batches:
                for start in range(0, len(batch), BATCH_ROW_COUNT):
                    values = (batch[root][start : start + BATCH_ROW_COUNT].to_pylist() for root in roots)
                    for row in zip(*values, strict=True):
                        yield next(row_numbers), list(map(get_nested_value, row, nested_paths))

    return Records(file.name, file.options, sample, read_fields, columns, "row")


def read_pandas_records(data: Any, options: ReadOptions, sample_size: int = SAMPLE_ROW_COUNT) -> Records:
    """Return the rows of the DataFrame or Series `data`, with `options` and a sample of `sample_size`."""
    frame = data.to_frame(data.name or "") if data.ndim == 1 else data
    columns = [str(column) for column in frame.columns]

    def iter_values(field: str, row_count: int | None = None) -> Iterator[Any]:
        column = frame.iloc[:row_count, columns.index(field)]
        return map(_to_builtin, column, column.isna())

    def read_fields(fields: Sequence[str]) -> FieldValues:
        return zip(frame.index, zip(*map(iter_values, fields), strict=True), strict=True)

    sample = {field: list(iter_values(field, sample_size)) for field in columns}
    return Records(f"The {type(data).__name__}", options, sample, read_fields, columns, "row")


@contextmanager
def translate_arrow_errors(file: InputFile, file_format: str) -> Iterator[None]:
    """Report an error of pyarrow in the block as corruption of `file`, whose format is `file_format`."""
    import pyarrow

    try:
        yield
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError, KeyError) as error:
        problem = f"is truncated, corrupt or not {file_format.title()} ({error})"
        raise file.options.error_type(f"{file.name} {problem}. Download or export it again.") from None


def _to_builtin(value: Any, is_missing: bool) -> Any:
    """Convert NumPy scalars in `value` to built-in types, and collections other than dicts to lists."""
    value = None if is_missing else value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | dict):
        return [item if type(item) is str else _to_builtin(item, is_missing=False) for item in value]
    return value
