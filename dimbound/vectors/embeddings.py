"""`Embeddings`: the rows of any vector file or array, with or without keys."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from dimbound.arrays import FloatArray, IntArray
from dimbound.errors import VectorsError
from dimbound.vectors.quantization import QuantizedMatrix
from dimbound.vectors.word_vectors import WordVectors, drop_invalid_vectors

type RowMatrix = NDArray[Any] | QuantizedMatrix


@dataclass(frozen=True)
class TableColumns:
    """The columns of a Parquet file or a DataFrame that accompany its vectors.

    Attributes:
        table: A `pyarrow.Table` with every column except the vectors.
        vector_name: The name of the column of vectors.
        vector_index: The position of that column.
        key_name: The name of the column with the keys, if there is one.
    """

    table: Any
    vector_name: str
    vector_index: int
    key_name: str | None

    def describe_omitted_columns(self) -> list[str]:
        """Return a warning about the columns that a format other than Parquet omits, or [] without any."""
        names = [repr(name[:40]) for name in self.table.column_names if name != self.key_name]
        listing = ", ".join(names[:5]) + (", ..." if names[5:] else "")
        return [f"The output omits the columns {listing}. A .parquet output keeps them."] if names else []


@dataclass(frozen=True)
class Embeddings:
    """Vectors in their original order, before validation.

    Attributes:
        keys: The word or id of each row, or None if there are only numbers.
        matrix: The vectors, in any numeric type. It may be memory-mapped.
        line_numbers: The line of each row, if the source is a text file.
        is_table: Whether the source is a table, whose columns can be selected.
        name: The name of the source in messages.
        file_size: The size of the source in bytes, if it is a regular file.
        has_ids: Whether `keys` are known to be ids, rather than words.
        columns: The other columns of a Parquet file or a DataFrame.
        tokenizer: The content of a model2vec directory's tokenizer.json.
        get_subword_vector: Returns the vector of any word from its n-grams. None without subwords.
    """

    keys: list[Any] | None
    matrix: RowMatrix
    line_numbers: list[int] | None = None
    is_table: bool = False
    name: str = "The model"
    file_size: int | None = None
    has_ids: bool = False
    columns: TableColumns | None = None
    tokenizer: dict[str, Any] | None = None
    get_subword_vector: Callable[[str], FloatArray] | None = None

    @classmethod
    def from_gensim(cls, model: Any, name: str) -> Self:
        """Return the word vectors of the gensim `model` or KeyedVectors, which messages call `name`."""
        keyed_vectors = getattr(model, "wv", getattr(model, "kv", model))  # a Poincaré model has `kv`
        if not hasattr(keyed_vectors, "index_to_key"):
            raise VectorsError(f"{name} contains a {type(model).__name__}, which has no word vectors.")
        if getattr(model, "dbow_words", None) == 0 and not model.dm:
            raise VectorsError(
                f"{name} is a Doc2Vec model that never trained its word vectors (dm=0, dbow_words=0), "
                "so they are still random. Train it with dbow_words=1, or use its document vectors, which "
                'model.dv.save("documents.kv") writes.'
            )
        keys, matrix = keyed_vectors.index_to_key, keyed_vectors.vectors
        if None in keys:  # rows that gensim has preallocated but not filled
            matrix = matrix[[row for row, key in enumerate(keys) if key is not None]]
        get_subword_vector = keyed_vectors.get_vector if getattr(keyed_vectors, "bucket", 0) else None
        keys = [key if type(key) is int else str(key) for key in keys if key is not None]
        return cls(keys, matrix, name=name, get_subword_vector=get_subword_vector)

    @property
    def bytes_per_vector(self) -> int:
        """The size of one row of `matrix`, as it is stored."""
        if isinstance(self.matrix, QuantizedMatrix):
            has_row_scale = self.matrix.scale is not None and self.matrix.scale.ndim == 2
            return self.matrix.setting.word_byte_count if has_row_scale else self.matrix.setting.byte_count
        return int(self.matrix.shape[1] * self.matrix.itemsize)

    def to_word_vectors(self, limit: int | None = None, keep_zero_vectors: bool = False) -> WordVectors:
        """Return the valid ones of the first `limit` rows, as float32, with `keys` as their words.

        A zero vector is valid only with `keep_zero_vectors`.
        """
        words = [str(key) for key in (self.keys or [])[:limit]]
        matrix = read_rows(self.matrix, slice(limit))
        matrix = np.array(matrix) if isinstance(self.matrix, np.memmap) else matrix  # release the file
        valid = drop_invalid_vectors(words, matrix, self.name, self.line_numbers, keep_zero_vectors)
        return WordVectors(valid.words, valid.matrix, self.get_subword_vector)


def read_rows(matrix: RowMatrix, rows: slice | IntArray) -> FloatArray:
    """Return `rows` of `matrix` as float32. The result may be a view, so it must not be modified."""
    with np.errstate(over="ignore", invalid="ignore"):  # validation reports the infinities
        return np.ascontiguousarray(matrix[rows], np.float32)
