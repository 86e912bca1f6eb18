"""The result of `shrink` for retrieval. Its field names are public attributes and JSON keys."""

import copy
from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypedDict

from dimbound.arrays import FloatArray
from dimbound.formatting import format_size
from dimbound.retrieval.codec import Codec
from dimbound.vectors.quantization import CodeArray

if TYPE_CHECKING:
    from pandas import DataFrame


class RecallRow(TypedDict):
    """One measured setting. The keys are public JSON."""

    dimension: int
    precision: str
    method: str
    bytes_per_vector: int
    megabytes: float
    recall: float
    low: float  # the 95% confidence interval of `recall`
    high: float
    reranked: float
    selected: bool
    estimated: bool  # whether only the rows near the queries were searched, so that `recall` may be too high


@dataclass(frozen=True, repr=False)
class RetrievalResult:
    """Compressed embeddings, with their recall. Nothing is measured if a saved compressor was applied.

    Attributes:
        codes: The rows as they are stored, in their original order.
        keys: The id of each row, or None.
        rows: The number of rows.
        dimension: The dimension of `vectors`.
        dimension_before: The original dimension.
        precision: The precision of `codes`.
        method: "truncation", "svd", "weighted-svd" or "tuned-svd".
        bytes_per_vector: The size of one row of `codes`.
        megabytes: The size of `codes`.
        megabytes_before: The size of the original vectors, in their own precision.
        file: The output's path and format, the file sizes before and after, and the path of the compressor.
        notes: Warnings for the user.
        quality: The target recall, or None if the dimension or the size was fixed.
        top_k: The number of neighbours that recall counts.
        queries: The number of queries on which it was measured.
        recall: The recall of `codes` in the whole collection.
        sizes: The best setting at each of several sizes. One of them is `selected`.
        alternative: The best truncation within the selected size or, if that was selected, the best SVD.
        sample: The `rows` and the `recall` of a random part of the collection, if it is large enough.
        reason: An explanation of the selection.
    """

    _codec: Codec
    codes: CodeArray
    keys: list[Any] | None
    rows: int
    dimension: int
    dimension_before: int
    precision: str
    method: str
    bytes_per_vector: int
    megabytes: float
    megabytes_before: float
    file: dict[str, Any] | None
    notes: list[str]
    sizes: list[RecallRow]
    quality: float | None = None
    top_k: int | None = None
    queries: int | None = None
    recall: float | None = None
    alternative: RecallRow | None = None
    sample: dict[str, Any] | None = None
    reason: str | None = None

    def __repr__(self) -> str:
        recall = "" if self.recall is None else f", recall@{self.top_k} {self.recall:.3f}"
        return f"<ShrunkEmbeddings: {self._codec.setting}, {format_size(self.codes.nbytes)}{recall}>"

    @cached_property
    def vectors(self) -> FloatArray:
        """The decoded rows, as a float32 array of unit vectors."""
        return self._codec.decode(self.codes)

    def to_dict(self) -> dict[str, Any]:
        """Return a JSON-serializable copy of every field except `codes` and `keys`."""
        names = [field.name for field in fields(self) if field.name not in ("_codec", "codes", "keys")]
        return copy.deepcopy({name: getattr(self, name) for name in names})

    def to_frame(self) -> "DataFrame":
        """Return `sizes`, with one row for each setting."""
        from pandas import DataFrame

        return DataFrame(self.sizes, columns=list(RecallRow.__annotations__))
