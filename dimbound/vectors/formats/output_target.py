"""`OutputTarget`: the files that a command writes, and the precisions and size that they allow."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self, TypedDict

from dimbound.config import CorpusConfig
from dimbound.errors import UsageError
from dimbound.formatting import format_size
from dimbound.messages import Parameter
from dimbound.runtime.progress import log_warning
from dimbound.text.token_stream import TokenStream
from dimbound.validation import parse_size
from dimbound.vectors.formats.output_format import check_precision_writable, get_output_format
from dimbound.vectors.formats.writer import (
    VectorSource,
    check_words_writable,
    convert_to_embeddings,
    get_output_size,
    write_vectors,
)
from dimbound.vectors.model import Model
from dimbound.vectors.quantization import MIN_DIMENSION, Precision, Setting, parse_precision


class WrittenFile(TypedDict):
    """An output file. The keys are public JSON."""

    path: str
    format: str
    bytes: int | None  # None for a pipe or a device


@dataclass(frozen=True)
class OutputTarget:
    """Where vectors are written, and the constraints on their setting. All files get the same vectors.

    Attributes:
        paths: The output files. There may be none.
        precision: The precision that the user fixed, if any.
        max_size: The maximum size of each file in bytes, or of the vectors if there is no file.
        text_config: The tokenizer that a model2vec directory carries.
    """

    paths: Sequence[Path] = ()
    precision: Precision | None = None
    max_size: int | None = None
    text_config: CorpusConfig = field(default_factory=CorpusConfig)

    @classmethod
    def from_options(
        cls, paths: Sequence[Path], precision: object, max_size: object = None, dim: int | None = None
    ) -> Self:
        """Return the target for `paths`, after validating the arguments `precision`, `max_size` and `dim`."""
        if dim is not None and max_size is not None:
            raise UsageError(
                Parameter("dim", dim),
                " cannot be combined with ",
                Parameter("max_size", max_size),
                ". Omit one of them.",
            )
        fixed_precision = None if precision is None else parse_precision(precision)
        if fixed_precision:
            for path in paths:
                check_precision_writable(path, fixed_precision)
        return cls(paths, fixed_precision, None if max_size is None else parse_size("max_size", max_size))

    @property
    def compared_precisions(self) -> list[Precision]:
        """The precisions to show to the user, in ascending order."""
        return [self.precision] if self.precision else list(Precision)

    @property
    def writable_precisions(self) -> list[Precision]:
        """Those of `compared_precisions` that every one of `paths` holds."""
        formats = list(map(get_output_format, self.paths))
        return [
            precision
            for precision in self.compared_precisions
            if all(output_format.holds_precision(precision) for output_format in formats)
        ]

    @property
    def holds_all_precisions(self) -> bool:
        """Whether there are `paths`, and their formats restrict none of `compared_precisions`."""
        return bool(self.paths) and self.writable_precisions == self.compared_precisions

    def bind_corpus(self, stream: TokenStream, config: CorpusConfig, has_subwords: bool) -> Self:
        """Return a copy with the tokenizer that produced `stream` under `config`.

        Raise UsageError if a file cannot hold the words of a model that may have subwords (`has_subwords`).
        """
        text_config = replace(config, tokenizer="whitespace") if stream.is_pretokenized else config
        for path in self.paths:
            check_words_writable(path, stream.get_word_counts(config.min_count), has_subwords, text_config)
            if has_subwords and get_output_format(path).is_compact:
                log_warning(
                    f"{path} will have no subword vectors. The suffixes .kv, .model and .bin keep them."
                )
        return replace(self, text_config=text_config)

    def write_files(self, source: VectorSource) -> list[WrittenFile]:
        """Write `source` to each of `paths`."""
        has_subwords = isinstance(source, Model) and source.has_subwords
        files = []
        for path in self.paths:
            write_vectors(source, path, self.text_config)
            output_format = get_output_format(path, has_subwords).value
            files.append(WrittenFile(path=str(path), format=output_format, bytes=get_output_size(path)))
        return files

    def select_within_size(
        self,
        shape: tuple[int, int],
        select_setting: Callable[[int], Setting],
        build_source: Callable[[Setting], VectorSource],
    ) -> Setting:
        """Return the best setting whose files are within `max_size`, or raise UsageError if there is none.

        Keys, other columns and compression make a file's size hard to predict, so trial files are written.

        Args:
            shape: The number of vectors, and their full dimension.
            select_setting: Returns the best setting whose codes take at most the given bytes for each vector.
            build_source: Returns the vectors in a setting.
        """
        assert self.max_size is not None
        row_count, full_dimension = shape
        smallest = Setting(min(MIN_DIMENSION, full_dimension), self.writable_precisions[0])
        min_size = self._measure_size(build_source(smallest))
        if min_size > self.max_size:
            raise UsageError(
                Parameter("max_size"),
                f" must be at least {min_size:,} bytes, which these vectors take with only {smallest}; got "
                f"{format_size(self.max_size)}.",
            )
        extra_bytes = (self.max_size - min_size) // row_count
        while True:
            setting = select_setting(smallest.byte_count + extra_bytes)
            if (size := self._measure_size(build_source(setting))) <= self.max_size:
                return setting
            if setting.byte_count <= smallest.byte_count:
                return smallest
            fraction = (self.max_size - min_size) / (size - min_size)
            extra_bytes = int(fraction * (setting.byte_count - smallest.byte_count))

    def _measure_size(self, source: VectorSource) -> int:
        """Return the size of the largest file for `source` or, without `paths`, of its vectors."""
        if not self.paths:
            embeddings = convert_to_embeddings(source)
            return len(embeddings.matrix) * embeddings.bytes_per_vector
        sizes = []
        for path in self.paths:
            with tempfile.TemporaryDirectory(prefix="dimbound-") as directory:
                write_vectors(source, Path(directory, path.name), self.text_config)
                sizes.append(get_output_size(Path(directory, path.name)) or 0)
        return max(sizes)


def describe_saving(setting: Setting, byte_count: int, current_byte_count: int) -> str:
    """Return a sentence on `setting`, which takes `byte_count` in place of `current_byte_count`."""
    return (
        f"A .safetensors output would have the target quality with {setting}: {byte_count:,} bytes for each "
        f"vector instead of {current_byte_count:,}, which saves {1 - byte_count / current_byte_count:.0%}."
    )
