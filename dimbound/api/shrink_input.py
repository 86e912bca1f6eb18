"""The files that `shrink` reads, and the check that its output overwrites none of them."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dimbound.errors import VectorsError
from dimbound.runtime.progress import log_info
from dimbound.vectors.embeddings import Embeddings
from dimbound.vectors.formats.model2vec_directory import FILE_NAMES
from dimbound.vectors.formats.numpy_file import get_key_file_path
from dimbound.vectors.formats.reader import (
    add_word_list,
    check_reader_dependencies,
    create_unused_columns_error,
    locate_word_list,
    read_embeddings,
)
from dimbound.vectors.formats.tables import is_distinct
from dimbound.vectors.formats.writer import check_output_path

MAX_PHRASE_LENGTH = 4  # in words


@dataclass(frozen=True)
class ShrinkInput:
    """The arguments of `shrink` that name its inputs.

    Attributes:
        vectors: The file or the object with the vectors.
        word_list: The word list that the user named, if any.
        columns: The selected columns of the vectors or of their word list.
        encoding: The encoding of the words.
        other_inputs: The datasets, queries and compressor. Those that are not paths are ignored.
        output_paths: The files that will be written.
    """

    vectors: Any
    word_list: str | os.PathLike[str] | None
    columns: Sequence[str]
    encoding: str
    other_inputs: Sequence[Any]
    output_paths: Sequence[Path]

    @property
    def input_paths(self) -> list[Path]:
        """The files that may be read, apart from a word list that is found beside the vectors."""
        sources = (self.vectors, self.word_list, *self.other_inputs)
        paths = [Path(source).expanduser() for source in sources if isinstance(source, str | os.PathLike)]
        key_paths = [get_key_file_path(path) for path in paths if path.suffix.lower() == ".npy"]
        return [*paths, *key_paths, *(path / name for path in paths if path.is_dir() for name in FILE_NAMES)]

    def validate(self) -> None:
        """Raise DimboundError if an output cannot be written, or the vectors need a missing library."""
        for path in self.output_paths:
            check_output_path(path, self.input_paths, has_model=False)
        check_reader_dependencies(self.vectors)

    def read_rows(self, requires_words: bool, seeks_words: bool) -> Embeddings:
        """Return the vectors with their keys.

        If they have none and `seeks_words` is set, a matching word list beside them supplies the keys. The
        lack of one is an error only if `requires_words` is set.
        """
        embeddings = read_embeddings(
            self.vectors, encoding=self.encoding, word_list=self.word_list, columns=self.columns
        )
        list_columns = () if embeddings.is_table else self.columns
        if embeddings.keys is None and seeks_words:
            try:
                with_words = self._add_adjacent_word_list(embeddings, list_columns)
                if requires_words or list_columns or _is_vocabulary(with_words.keys or []):
                    return with_words
                log_info("That list has labels or texts, rather than words, so it is ignored.")
            except VectorsError:
                if requires_words or list_columns:
                    raise
        if embeddings.keys is None and list_columns:
            raise create_unused_columns_error(list_columns)
        return embeddings

    def read_queries(self, queries: Any, collection: Embeddings) -> Embeddings:
        """Return the rows of `queries`. If they are ambiguous, select the vector column of `collection`."""
        try:
            return read_embeddings(queries, encoding=self.encoding)
        except VectorsError as error:
            if not collection.columns or "columns" not in error.parameters:
                raise
        return read_embeddings(queries, encoding=self.encoding, columns=[collection.columns.vector_name])

    def _add_adjacent_word_list(self, embeddings: Embeddings, columns: Sequence[str]) -> Embeddings:
        list_path = locate_word_list(self.vectors, embeddings)
        for path in self.output_paths:
            check_output_path(path, [list_path], has_model=False)
        return add_word_list(embeddings, list_path, self.encoding, columns)


def _is_vocabulary(keys: list[str]) -> bool:
    """Return whether most `keys` are distinct words or short phrases, unlike class labels and texts."""
    return is_distinct(keys) and 2 * sum(key.count(" ") < MAX_PHRASE_LENGTH for key in keys) > len(keys)
