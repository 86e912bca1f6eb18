"""Parquet files and DataFrames, with the vectors in a column of lists or in a column for each coordinate."""

import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow
import pyarrow.compute
import pyarrow.parquet
from numpy.typing import NDArray
from pyarrow import types

from dimbound.errors import VectorsError
from dimbound.files.atomic_write import write_atomically
from dimbound.formatting import format_count
from dimbound.messages import Parameter
from dimbound.tabular.columnar import translate_arrow_errors
from dimbound.tabular.header import group_numbered_names
from dimbound.tabular.input_file import InputFile, ReadOptions
from dimbound.tabular.records import Records
from dimbound.vectors.embeddings import Embeddings, RowMatrix, TableColumns
from dimbound.vectors.formats.tables import STATISTIC_NAMES, WORD_NAMES, select_named_fields
from dimbound.vectors.quantization import (
    FORMAT_VERSION,
    Precision,
    QuantizedMatrix,
    Setting,
    check_format_version,
)

BATCH_ROW_COUNT = 4_096
ROW_GROUP_VALUE_COUNT = 1 << 24
DEFAULT_VECTOR_NAME = "embedding"

_ID_NAMES = r"id|uuid|guid|(doc|document|item|row|chunk|product|node)?(id|name)|index|idx"
_METADATA_KEY = b"dimbound"


def read_parquet(file: InputFile, columns: Sequence[str]) -> Embeddings:
    """Return the vectors in the Parquet `file`, with its other columns. `columns` may select them."""
    if not file.stream.seekable():
        raise VectorsError("Parquet cannot be read from a pipe. Specify the path.")
    with translate_arrow_errors(file, "parquet"):
        reader = pyarrow.parquet.ParquetFile(file.stream, buffer_size=1 << 20, pre_buffer=False)
        fields = _describe_fields(file.name, reader.schema_arrow)
        key_name, vector_names = _select_columns(fields, reader.schema_arrow, columns)
        batches = reader.iter_batches(BATCH_ROW_COUNT, columns=vector_names, use_threads=False)
        matrix = _read_matrix(fields, batches, reader.metadata.num_rows)
        table = reader.read([name for name in fields.columns if name not in vector_names], use_threads=False)
        table = table.replace_schema_metadata(reader.schema_arrow.metadata)
        return _build_embeddings(fields, table, matrix, key_name, vector_names)


def convert_frame(frame: Any, columns: Sequence[str]) -> Embeddings:
    """Return the vectors in `frame`, a pandas object or an Arrow table. `columns` may select them."""
    name = f"The {type(frame).__name__}"
    try:
        if hasattr(frame, "iloc"):
            frame = frame.to_frame(frame.name or DEFAULT_VECTOR_NAME) if frame.ndim == 1 else frame
            table = pyarrow.Table.from_pandas(frame.rename(columns=str))
        else:
            table = pyarrow.table(frame)
    except (pyarrow.ArrowException, ValueError, TypeError) as error:
        raise VectorsError(
            f"{name} cannot be converted to columns of one type each ({error}). Correct or drop that column."
        ) from None
    fields = _describe_fields(name, table.schema)
    key_name, vector_names = _select_columns(fields, table.schema, columns)
    matrix = _read_matrix(fields, table.select(vector_names).to_batches(BATCH_ROW_COUNT), len(table))
    return _build_embeddings(fields, table.drop_columns(vector_names), matrix, key_name, vector_names)


def write_parquet(embeddings: Embeddings, matrix: QuantizedMatrix, path: Path) -> None:
    """Write the codes of `matrix` to `path` as a list column, with the keys or columns of `embeddings`."""
    columns = embeddings.columns or _create_key_column(embeddings)
    arrays = dict(zip(columns.table.column_names, columns.table.columns, strict=True))
    other_names = list(arrays)
    values = pyarrow.array(np.ascontiguousarray(matrix.codes).reshape(-1))
    arrays[columns.vector_name] = pyarrow.FixedSizeListArray.from_arrays(values, matrix.setting.dimension)
    names = [*other_names[: columns.vector_index], columns.vector_name, *other_names[columns.vector_index :]]
    scale_name = None
    if matrix.scale is not None:
        scale_name = f"{columns.vector_name}_scale"
        while scale_name in arrays:
            scale_name += "_"
        arrays[scale_name] = pyarrow.array(matrix.scale[:, 0])
        names.append(scale_name)
    description = {"format_version": FORMAT_VERSION, "vectors": columns.vector_name, "scale": scale_name}
    metadata = _filter_metadata(columns.table.schema.metadata, other_names)
    metadata[_METADATA_KEY] = json.dumps(description).encode()
    with write_atomically(path) as temporary_path, temporary_path.open("wb") as file:
        pyarrow.parquet.write_table(
            pyarrow.table({name: arrays[name] for name in names}, metadata=metadata),
            file,
            row_group_size=max(ROW_GROUP_VALUE_COUNT // matrix.setting.dimension, 1),
            # Parquet stores an int8 in four bytes, unless it is an index into a dictionary.
            use_dictionary=other_names if matrix.setting.precision.is_float else True,
            compression="zstd",
        )


def _describe_fields(name: str, schema: Any) -> Records:
    """Return the columns of `schema` as `Records` without values, for selecting them and for messages."""
    if len(set(schema.names)) < len(schema.names):
        raise VectorsError(f"{name} has two columns with the same name. Rename one.")
    sample: dict[str, list[Any]] = {field: [] for field in schema.names}
    return Records(name, ReadOptions(VectorsError), sample, lambda _: iter(()), schema.names, "row")


def _read_description(fields: Records, schema: Any) -> dict[str, Any]:
    """Return the metadata that `write_parquet` stored in `schema`, or {} for a table from elsewhere."""
    description: dict[str, Any] = json.loads((schema.metadata or {}).get(_METADATA_KEY, b"{}"))
    if description:
        check_format_version(description["format_version"], fields.name)
    return description


def _select_columns(fields: Records, schema: Any, columns: Sequence[str]) -> tuple[str | None, list[str]]:
    """Return the key column, if `columns` names one, and the columns of `schema` that hold the vectors."""
    if columns:
        names = select_named_fields(fields, columns)
        has_key = len(names) > 1 and not types.is_floating(schema.field(names[0]).type)
        vector_names = names[has_key:]
        is_valid = _is_list_of_numbers if len(vector_names) == 1 else _is_number
        if invalid_names := [name for name in vector_names if not is_valid(schema.field(name).type)]:
            problem = f"has no vectors in the column {invalid_names[0][:40]!r}"
            raise fields.create_selection_error(problem, Parameter("columns", "KEY,VECTOR"))
        return names[0] if has_key else None, vector_names
    if (vector_name := _read_description(fields, schema).get("vectors")) in fields.sample:
        return None, [vector_name]
    list_fields = [field for field in schema if _is_list_of_numbers(field.type)]
    list_fields = [field for field in list_fields if types.is_floating(field.type.value_type)] or list_fields
    statistic_names = fields.find_fields(STATISTIC_NAMES)
    float_names = [field.name for field in schema if types.is_floating(field.type)]
    float_names = [name for name in float_names if name not in statistic_names]
    groups = [group for group in group_numbered_names(float_names) if len(group) > 1]
    readings = [[field.name] for field in list_fields] or groups or ([float_names] if float_names[1:] else [])
    if len(readings) != 1:
        problem = "has several columns of vectors" if readings else "has no column with lists of numbers"
        example = ["-".join(dict.fromkeys([reading[0], reading[-1]])) for reading in readings]
        raise fields.create_selection_error(problem, Parameter("columns", *example[:1]))
    return None, readings[0]


def _is_number(data_type: Any) -> bool:
    return bool(types.is_floating(data_type) or types.is_integer(data_type))


def _is_list_of_numbers(data_type: Any) -> bool:
    is_list = (
        types.is_list(data_type) or types.is_large_list(data_type) or types.is_fixed_size_list(data_type)
    )
    return is_list and _is_number(data_type.value_type)


def _read_matrix(fields: Records, batches: Iterable[Any], row_count: int) -> NDArray[Any]:
    """Return the `row_count` vectors in `batches`. A null coordinate becomes NaN."""
    matrix, start = None, 0
    for batch in filter(len, batches):
        if batch.num_columns > 1:
            block = np.column_stack([column.to_numpy(zero_copy_only=False) for column in batch.columns])
        else:
            block = _convert_lists(
                fields, batch.column(0), start, None if matrix is None else matrix.shape[1]
            )
        if matrix is None:
            matrix = np.empty((row_count, block.shape[1]), block.dtype)
        matrix = matrix.astype(np.result_type(matrix, block), copy=False)  # integers with a null are floats
        matrix[start : start + len(block)] = block
        start += len(block)
    if matrix is None:
        raise VectorsError(f"{fields.name} contains no vectors.")
    return matrix


def _convert_lists(fields: Records, lists: Any, start: int, dimension: int | None) -> NDArray[Any]:
    """Return `lists`, whose first row is `start`, as a matrix with `dimension` columns, or with the usual."""
    lengths = pyarrow.compute.list_value_length(lists).fill_null(0).to_numpy()
    dimension = dimension or int(np.bincount(lengths, minlength=2)[1:].argmax()) + 1
    if (lengths != dimension).any():
        row = int((lengths != dimension).argmax())
        problem = f"the vector has {format_count(int(lengths[row]), 'value')}, but others have {dimension:,}"
        raise fields.create_row_error(start + row + 1, problem if lengths[row] else "the vector is missing")
    return np.asarray(lists.flatten().to_numpy(zero_copy_only=False).reshape(-1, dimension))


def _build_embeddings(
    fields: Records, table: Any, values: NDArray[Any], key_name: str | None, vector_names: list[str]
) -> Embeddings:
    """Return the vectors `values` from the columns `vector_names`, with the other columns in `table`."""
    matrix: RowMatrix = values
    description = _read_description(fields, table.schema)
    if [description.get("vectors")] == vector_names and description["scale"] in table.column_names:
        scale = table[description["scale"]].to_numpy()[:, None]
        matrix = QuantizedMatrix(Setting(values.shape[1], Precision.INT8), values, scale)
        table = table.drop_columns(description["scale"])
    key_name = key_name or _find_key_column(fields, table)
    keys = None
    if key_name:
        keys = [key if type(key) is int else str(key) for key in table[key_name].to_pylist()]
    vector_name = vector_names[0] if len(vector_names) == 1 else DEFAULT_VECTOR_NAME
    while vector_name in table.column_names:
        vector_name += "_"
    columns = TableColumns(table, vector_name, fields.columns.index(vector_names[0]), key_name)
    has_ids = key_name not in fields.find_fields(WORD_NAMES)
    return Embeddings(keys, matrix, is_table=True, name=fields.name, has_ids=has_ids, columns=columns)


def _find_key_column(fields: Records, table: Any) -> str | None:
    """Return the column of `table` that is named like words or ids, or else has distinct short strings."""
    names = [field.name for field in table.schema if not types.is_floating(field.type)]
    names = [name for name in names if not table[name].null_count and not types.is_nested(table[name].type)]
    for pattern in (WORD_NAMES, "id", _ID_NAMES, "indexlevel0"):
        if matches := [name for name in fields.find_fields(pattern) if name in names]:
            return matches[0]
    for name in names:
        sample = table[name][:1_000].to_pylist() if not types.is_temporal(table[name].type) else [None]
        is_short = all(isinstance(value, str) and re.fullmatch(r"\S{1,200}", value) for value in sample)
        if re.search(r"(?i:_id)$|[a-z]I[dD]$", name) or (is_short and len(set(sample)) == len(sample)):
            return str(name)
    return None


def _create_key_column(embeddings: Embeddings) -> TableColumns:
    """Return a table with the keys of `embeddings`, which has no column if there are none."""
    if (keys := embeddings.keys) is None:
        return TableColumns(pyarrow.table({}), DEFAULT_VECTOR_NAME, 0, None)
    name = "id" if embeddings.has_ids else "word"
    is_integer = all(type(key) is int and abs(key) < 2**63 for key in keys)
    table = pyarrow.table({name: keys if is_integer else list(map(str, keys))})
    return TableColumns(table, DEFAULT_VECTOR_NAME, 1, name)


def _filter_metadata(metadata: dict[bytes, bytes] | None, names: list[str]) -> dict[bytes, bytes]:
    """Return `metadata` without the types that pandas and Hugging Face recorded for the replaced vectors."""
    metadata = {key: value for key, value in (metadata or {}).items() if key != b"huggingface"}
    if b"pandas" in metadata:
        schema = json.loads(metadata[b"pandas"])
        schema["columns"] = [column for column in schema["columns"] if column.get("field_name") in names]
        schema["column_indexes"] = []
        metadata[b"pandas"] = json.dumps(schema).encode()
    return metadata
