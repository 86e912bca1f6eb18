"""`InputFile`: an open file, decompressed by its suffix and decoded incrementally."""

import codecs
import io
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO, Any, cast

from dimbound.errors import DimboundError
from dimbound.files.compression import get_format_suffix, translate_read_errors, wrap_compression
from dimbound.messages import Parameter, join_parts
from dimbound.runtime.progress import log_info
from dimbound.tabular.signatures import BINARY_FORMATS

STDIN = "-"
READ_SIZE = 1 << 18  # bytes
MAX_RECORD_LENGTH = 100_000_000  # characters


@dataclass(frozen=True)
class ReadOptions:
    """How a reader decodes its input, and reports on it."""

    error_type: type[DimboundError]  # raised for invalid input
    encoding: str = "utf-8"
    encoding_parameter: str | None = "encoding"  # None if the user cannot set the encoding
    notify: Callable[..., None] = log_info  # receives the parts of a message on how the input was interpreted
    is_verbatim: bool = False  # keep undecodable bytes, NUL and carriage returns, as a vector file's words do

    def create_encoding_error(self, location: str, cause: str) -> DimboundError:
        """Return the error for text at `location` that is invalid in `encoding`. `cause` is the evidence."""
        problem = f"{location}: {cause}, so this is not {self.encoding.upper()} text. "
        if not self.encoding_parameter:
            return self.error_type(problem, f"Save the file as {self.encoding.upper()}.")
        examples = join_parts(" or ", (Parameter(self.encoding_parameter, e) for e in ("cp1252", "utf-16")))
        return self.error_type(problem, "If it is text, specify its encoding, such as ", examples, ".")


class InputFile:
    """The file or archive member `name`, whose bytes `raw_stream` are read once, as `options` specify.

    The suffix of `path` selects the decompressor. `head_bytes` and `head_text` preview the start of `stream`.
    """

    def __init__(self, name: str, path: PurePath, raw_stream: IO[bytes], options: ReadOptions) -> None:
        self.name, self.suffix, self.options = name, get_format_suffix(path), options
        self.stream = io.BufferedReader(cast(Any, wrap_compression(path, raw_stream)), READ_SIZE)
        self.head_bytes = self.stream.peek()
        head_text = self.head_bytes.decode(options.encoding, "ignore").removeprefix("\ufeff")
        self.head_text = head_text.replace("\r\n", "\n").replace("\r", "\n")

    def create_error(self, line_number: int, problem: str) -> DimboundError:
        """Return an error that reports `problem` at `line_number`."""
        return self.options.error_type(f"{self.name}, line {line_number}: {problem}")

    def reject_binary_format(self, default_remedy: str) -> None:
        """Raise an error if the file is in one of BINARY_FORMATS, with its remedy or `default_remedy`."""
        for signature, description, remedy in BINARY_FORMATS:
            if re.match(signature, self.head_bytes, re.DOTALL):
                raise self.options.error_type(f"{self.name} is {description}. {remedy or default_remedy}")

    def iter_blocks(self, byte_count: int = sys.maxsize) -> Iterator[str]:
        """Yield the text of up to `byte_count` bytes, in blocks that may end within a word."""
        options, line_number = self.options, 1
        errors = "surrogateescape" if options.is_verbatim else "strict"
        translate = not (options.is_verbatim and b"\n" in self.head_bytes)
        text_decoder = codecs.getincrementaldecoder(options.encoding)(errors)
        decoder = io.IncrementalNewlineDecoder(text_decoder, translate)
        while True:
            data = self.stream.read(min(READ_SIZE, byte_count))
            byte_count -= len(data)
            try:
                text = decoder.decode(data, final=not data)
                if "\0" in text and not options.is_verbatim:
                    raise UnicodeDecodeError(options.encoding, data, max(data.find(0), 0), 0, "")
            except UnicodeDecodeError as error:
                line_number += error.object.count(b"\n", 0, error.start)
                cause = f"byte 0x{error.object[error.start :][:1].hex()} is invalid"
                raise options.create_encoding_error(f"{self.name}, line {line_number}", cause) from None
            if not options.is_verbatim or (line_number == 1 and text.startswith("\ufeff")):
                text = text.replace("\ufeff", "", 1 if options.is_verbatim else -1)  # byte-order marks
            yield text
            line_number += text.count("\n")
            if not data:
                return

    def iter_lines(self, max_length: int = MAX_RECORD_LENGTH) -> Iterator[str]:
        """Yield the lines, each with its newline. Raise an error if one is longer than `max_length`."""
        fragments: list[str] = []
        line_count = 0
        for block in self.iter_blocks():
            *lines, remainder = block.split("\n")
            if lines:
                lines[0], fragments = "".join([*fragments, lines[0]]), []
                yield from [f"{line}\n" for line in lines]
                line_count += len(lines)
            fragments.append(remainder)
            self.check_record_length(line_count + 1, sum(map(len, fragments)), max_length)
        yield from filter(None, ["".join(fragments)])

    def check_record_length(self, line_number: int, length: int, max_length: int = MAX_RECORD_LENGTH) -> None:
        """Raise an error if the record at `line_number` has a `length` above `max_length`."""
        if length > max_length:
            raise self.create_error(line_number, f"this record exceeds {max_length:,} characters. Split it.")


@contextmanager
def open_input_file(path: Path | str, options: ReadOptions) -> Iterator[InputFile]:
    """Open `path`, which may be STDIN, with `options`, and translate the block's read errors."""
    name = "Standard input" if path == STDIN else str(path)
    with (
        translate_read_errors(name, options.error_type),
        open(sys.stdin.fileno() if path == STDIN else path, "rb", closefd=path != STDIN) as raw_stream,
    ):
        yield InputFile(name, PurePath(path), raw_stream, options)
