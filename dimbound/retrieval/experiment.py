"""The division of a collection into queries, training rows and rows to search."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from dimbound.arrays import FloatArray, IntArray
from dimbound.config import MAX_TOP_K, TOP_K
from dimbound.errors import VectorsError
from dimbound.formatting import format_count
from dimbound.messages import Message, Parameter
from dimbound.retrieval.recall import RERANK_FACTOR, SearchTask
from dimbound.retrieval.row_index import RowIndex
from dimbound.runtime.progress import log_progress
from dimbound.validation import validate_int
from dimbound.vectors.embeddings import Embeddings, read_rows

MAX_INPUT_DIMENSION = 8_192  # the time of the SVD is cubic in the dimension
MIN_ROW_COUNT = 50
MIN_QUERY_COUNT = 10
MAX_QUERY_COUNT = 1_000
MAX_HOLDOUT_FRACTION = 0.2
MAX_TRAINING_ROWS = 50_000
MAX_POOL_ROWS = 50_000  # a larger collection has a pool, of about this size unless `top_k` exceeds 100
POOL_FACTOR = RERANK_FACTOR + 1  # the pool has this many rows for each query and requested neighbour
MIN_POOL_QUERY_COUNT = 100
SAMPLE_FRACTION = 0.1


@dataclass(frozen=True)
class ExperimentConfig:
    """How recall is measured.

    Attributes:
        top_k: The number of neighbours that recall counts.
        seed: The seed that selects the queries and the training rows.
        worker_count: The number of threads.
    """

    top_k: int = TOP_K
    seed: int = 0
    worker_count: int = 1

    def __post_init__(self) -> None:
        object.__setattr__(self, "top_k", validate_int("top_k", self.top_k, 1, MAX_TOP_K))
        object.__setattr__(self, "seed", validate_int("seed", self.seed, 0))


@dataclass(frozen=True)
class Experiment:
    """The rows on which codecs are fitted and measured. Zero rows and duplicates are in none of them.

    Attributes:
        index: The lengths and the distinct rows of the collection.
        training_rows: A random sample of the rows that are not queries.
        full_task: The search of the whole collection.
        pool_task: The search of only the rows near the queries, which is faster, and slightly easier. For a
            small collection, it is `full_task`.
        sample_task: The search of a random part of the collection, if that is large enough.
    """

    index: RowIndex
    training_rows: IntArray
    full_task: SearchTask
    pool_task: SearchTask
    sample_task: SearchTask | None

    @classmethod
    def prepare(cls, embeddings: Embeddings, queries: Embeddings | None, config: ExperimentConfig) -> Self:
        """Return the experiment on `embeddings` for `config`. Without `queries`, rows are held out.

        Raises:
            VectorsError: If a row is invalid, or there are too few distinct rows or queries.
        """
        matrix, top_k = embeddings.matrix, config.top_k
        if matrix.shape[1] > MAX_INPUT_DIMENSION:
            raise VectorsError(
                f"{embeddings.name} has {len(matrix):,} rows of {matrix.shape[1]:,} dimensions, but the "
                f"limit is {MAX_INPUT_DIMENSION:,} dimensions. If its columns are the vectors, transpose it."
            )
        log_progress(f"Checking the rows of {embeddings.name}")
        index = RowIndex.build(embeddings, config.worker_count)
        _check_row_count(embeddings, len(index.first_rows), top_k)
        generator = np.random.default_rng(config.seed)
        rows = np.sort(index.first_rows)
        shuffled_rows = generator.permutation(rows)
        query_count = int(
            np.clip(MAX_POOL_ROWS // (POOL_FACTOR * top_k), MIN_POOL_QUERY_COUNT, MAX_QUERY_COUNT)
        )
        if queries is None:
            query_count = min(query_count, int(MAX_HOLDOUT_FRACTION * len(rows)))
            excluded_rows, shuffled_rows = shuffled_rows[:query_count], shuffled_rows[query_count:]
            query_vectors = read_rows(matrix, excluded_rows)
        else:
            check_input_dimension(queries, matrix.shape[1], embeddings.name)
            query_vectors, excluded_rows = _sample_queries(queries, index, query_count, generator)

        depth = POOL_FACTOR * top_k
        full_task = SearchTask(matrix, rows, query_vectors, excluded_rows, top_k, depth, config.worker_count)
        log_progress(f"Finding the exact neighbours of {len(query_vectors):,} queries")
        pool_rows = np.unique(full_task.exact_neighbours)
        pool_task = (
            replace(full_task, rows=pool_rows, depth=top_k) if len(rows) > MAX_POOL_ROWS else full_task
        )
        sample_rows = generator.choice(
            rows, min(int(SAMPLE_FRACTION * len(rows)), MAX_POOL_ROWS), replace=False
        )
        sample_task = None
        if len(sample_rows) >= MIN_ROW_COUNT * top_k:
            sample_task = replace(full_task, rows=np.sort(sample_rows), depth=top_k)
        return cls(index, shuffled_rows[:MAX_TRAINING_ROWS], full_task, pool_task, sample_task)


def check_input_dimension(embeddings: Embeddings, expected_dimension: int, reference_name: str) -> None:
    """Raise VectorsError unless `embeddings` have the `expected_dimension`, as `reference_name` has."""
    if (dimension := embeddings.matrix.shape[1]) != expected_dimension:
        raise VectorsError(
            f"{embeddings.name} has {dimension:,} dimensions, but {reference_name} has "
            f"{expected_dimension:,}. Pass uncompressed vectors from the same embedding model."
        )


def _check_row_count(embeddings: Embeddings, distinct_count: int, top_k: int) -> None:
    if distinct_count < (min_count := max(MIN_ROW_COUNT, POOL_FACTOR * top_k)):
        can_reduce_top_k = distinct_count >= MIN_ROW_COUNT
        raise VectorsError(
            f"{embeddings.name} has {format_count(distinct_count, 'distinct nonzero row')} among "
            f"{len(embeddings.matrix):,}, but recall@{top_k} requires {min_count:,}. Pass more rows",
            Message(", or decrease ", Parameter("top_k"), ".") if can_reduce_top_k else ".",
        )


def _sample_queries(
    queries: Embeddings, collection_index: RowIndex, max_count: int, generator: np.random.Generator
) -> tuple[FloatArray, IntArray]:
    """Return up to `max_count` distinct `queries`, and the equal rows of `collection_index`."""
    index = RowIndex.build(queries, worker_count=1)
    if len(index.first_rows) < MIN_QUERY_COUNT:
        raise VectorsError(
            f"{queries.name} has {format_count(len(index.first_rows), 'distinct nonzero row')}, but at least "
            f"{MIN_QUERY_COUNT} queries are required. Pass more, or omit ",
            Parameter("queries"),
            ".",
        )
    selected = generator.permutation(len(index.first_rows))[:max_count]
    vectors = read_rows(queries.matrix, index.first_rows[selected])
    return vectors, collection_index.find_rows(index.fingerprints[selected])
