"""`EmbeddingCompressor`: the compression of `shrink`, as a scikit-learn transformer."""

import os
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from dimbound.arrays import FloatArray, split_rows
from dimbound.config import QUALITY, TOP_K
from dimbound.errors import VectorsError
from dimbound.retrieval.codec import Codec
from dimbound.retrieval.codec_file import read_codec, write_codec
from dimbound.retrieval.experiment import Experiment, ExperimentConfig, check_input_dimension
from dimbound.retrieval.row_index import validate_rows
from dimbound.retrieval.search import CodecSearch
from dimbound.retrieval.selection import iter_selection_notes, select_codec
from dimbound.runtime.progress import log_warning
from dimbound.runtime.threads import resolve_worker_count, use_single_blas_thread
from dimbound.validation import validate_float, validate_int
from dimbound.vectors.embeddings import Embeddings, read_rows
from dimbound.vectors.formats.output_target import OutputTarget
from dimbound.vectors.formats.reader import read_embeddings
from dimbound.vectors.quantization import CodeArray


class EmbeddingCompressor(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Finds the smallest dimension and precision that preserve the nearest neighbours by cosine.

    Store `encode(documents)`. Rank by the cosine between `transform(queries)` and `decode(codes)`, which is
    their dot product, since both have length 1.

    Args:
        quality: The recall@`top_k` to reach on held-out rows, from 0.5 to 1. `dim` and `max_size` override
            it. Default: 0.95.
        dim: The output dimension. Default: the smallest that reaches `quality`.
        precision: "float32", "float16", "int8", "int4" or "binary". Default: the one that gives the smallest
            codes, or "float32" with `dim`.
        max_size: The maximum size of the codes of the rows passed to `fit`, in bytes or as in "2MB". The
            highest recall within it is selected. Default: none.
        top_k: The number of neighbours that recall counts. Default: 10.
        seed: The seed that selects the held-out rows. Default: 0.
        jobs: The number of threads. Default: one per core, up to 8.

    Attributes:
        dimension_: The output dimension.
        precision_: The precision of the codes.
        method_: "truncation", "svd", "weighted-svd" or "tuned-svd".
        components_: The projection, of shape (`n_features_in_`, `dimension_`).
        n_features_in_: The input dimension.
        recall_: The recall that `fit` measured. A loaded compressor does not have it.
    """

    def __init__(
        self,
        *,
        quality: float = QUALITY,
        dim: int | None = None,
        precision: str | None = None,
        max_size: int | str | None = None,
        top_k: int = TOP_K,
        seed: int = 0,
        jobs: int | None = None,
    ) -> None:
        self.quality = quality
        self.dim = dim
        self.precision = precision
        self.max_size = max_size
        self.top_k = top_k
        self.seed = seed
        self.jobs = jobs

    def fit(self, X: Any, y: Any = None, *, queries: Any = None) -> Self:
        """Select and fit the compression.

        Args:
            X: The collection: an array, a DataFrame, or the path of a vector file.
            y: Ignored. Pipelines pass it.
            queries: Embedded queries to measure recall on, in the same forms. Default: held-out rows of `X`.

        Raises:
            UsageError: If a parameter is invalid.
            VectorsError: If a row is not finite, or there are too few distinct rows.
        """
        quality = validate_float("quality", self.quality, 0.5, 1)
        dimension = None if self.dim is None else validate_int("dim", self.dim, 1)
        output = OutputTarget.from_options((), self.precision, self.max_size, dimension)
        config = ExperimentConfig(self.top_k, self.seed, resolve_worker_count(self.jobs))
        embeddings = read_embeddings(X)
        with use_single_blas_thread():
            query_embeddings = None if queries is None else read_embeddings(queries)
            experiment = Experiment.prepare(embeddings, query_embeddings, config)
            search = CodecSearch(experiment.pool_task, experiment.training_rows)
            selection = select_codec(embeddings, experiment, search, dimension, quality, output)
        for note in iter_selection_notes(embeddings, selection, output):
            log_warning(note)
        self.recall_ = selection.recall.score
        return self._set_codec(selection.codec)

    def transform(self, X: Any) -> FloatArray:
        """Return the rows of `X` projected to `dimension_`, as float32 with length 1. Use it for queries."""
        matrix = self._read_input(X).matrix
        projected = np.empty((len(matrix), self.dimension_), np.float32)
        for rows in split_rows(*matrix.shape):
            projected[rows] = self._codec.project(read_rows(matrix, rows))
        return projected

    def encode(self, X: Any) -> CodeArray:
        """Return the codes of the rows of `X`. For int4 and binary, they are packed into unsigned bytes."""
        matrix = self._read_input(X).matrix
        with use_single_blas_thread():
            return self._codec.encode_matrix(matrix, resolve_worker_count(self.jobs)).codes

    def decode(self, codes: Any) -> FloatArray:
        """Return the float32 vectors that `codes` represent, in the space of `transform`."""
        check_is_fitted(self)
        try:
            array = np.asarray(codes)
            array = np.stack(list(array)) if array.dtype == object else array  # a DataFrame's list column
            # A database or a list may have widened the type.
            casting: Any = "same_kind" if self._codec.precision.is_float else "same_value"
            return self._codec.decode(array.astype(self._codec.precision.dtype, casting=casting, copy=False))
        except (ValueError, TypeError) as error:
            raise VectorsError(f"Cannot decode `codes`: {error}. Pass rows that `encode` returned.") from None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the compressor to `path`, as a .npz archive that holds no pickle."""
        check_is_fitted(self)
        write_codec(self._codec, Path(path).expanduser())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Return the compressor that `save` or `shrink` wrote to `path`."""
        return cls._from_codec(read_codec(Path(path).expanduser()))

    @classmethod
    def _from_codec(cls, codec: Codec) -> Self:
        return cls(dim=codec.setting.dimension, precision=codec.precision.value)._set_codec(codec)

    def _set_codec(self, codec: Codec) -> Self:
        self._codec = codec
        self.components_ = codec.components
        self.n_features_in_, self.dimension_ = codec.components.shape
        self.precision_, self.method_ = codec.precision.value, codec.method.value
        self._n_features_out = self.dimension_
        return self

    def _read_input(self, source: Any) -> Embeddings:
        """Return the rows of `source`, after checking that they are finite and have the input dimension."""
        check_is_fitted(self)
        embeddings = read_embeddings(source)
        check_input_dimension(embeddings, self.n_features_in_, "the compressor's input")
        validate_rows(embeddings)
        return embeddings
