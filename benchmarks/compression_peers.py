"""The peers of `shrink` for retrieval. Each yields its settings in ascending order of size.

A setting is the bytes for each vector, and a function that returns the queries and the decoded documents.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from dimbound.arrays import FloatArray

type SearchSpace = tuple[FloatArray, FloatArray]
type PeerSetting = tuple[int, Callable[[], SearchSpace]]

PQ_BYTE_COUNTS = (32, 48, 64, 96, 128, 192)  # those that divide 384 dimensions
OPQ_ITERATION_COUNT = 25  # half of faiss's default


def normalize(matrix: FloatArray) -> FloatArray:
    return matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-30)


def find_neighbours(queries: FloatArray, documents: FloatArray) -> np.ndarray:
    """Return the ten nearest `documents` to each of `queries` by cosine, in any order."""
    return np.argpartition(-(queries @ normalize(documents).T), 10)[:, :10]


def compute_recall(expected: np.ndarray, space: SearchSpace) -> float:
    return float((find_neighbours(*space)[:, :, None] == expected[:, None, :]).any(axis=2).mean())


def iter_truncations(queries: FloatArray, documents: FloatArray, precision: str) -> Iterator[PeerSetting]:
    """Yield truncations in `precision`. int8 has a range for each axis, and binary has float queries."""

    def truncate(dimension: int) -> SearchSpace:
        values = normalize(documents[:, :dimension])
        if precision == "int8":
            minima, steps = values.min(axis=0), np.ptp(values, axis=0) / 255
            values = np.rint((values - minima) / steps) * steps + minima
        values = np.sign(values) if precision == "binary" else values.astype(np.float16).astype(np.float32)
        return queries[:, :dimension], values

    bit_count = {"float16": 16, "int8": 8, "binary": 1}[precision]
    for dimension in range(32, documents.shape[1] + 1, 16):
        yield dimension * bit_count // 8, partial(truncate, dimension)


def iter_opq_settings(
    queries: FloatArray, documents: FloatArray, min_byte_count: float
) -> Iterator[PeerSetting]:
    """Yield faiss's OPQ with PQ, from `min_byte_count`. Its codebook and rotation are not counted."""
    import faiss

    def train_index(byte_count: int) -> SearchSpace:
        index = faiss.index_factory(documents.shape[1], f"OPQ{byte_count},PQ{byte_count}np")
        rotation, quantizer = (
            faiss.downcast_VectorTransform(index.chain.at(0)),
            faiss.ProductQuantizer(index.d, byte_count, 8),
        )
        rotation.niter, rotation.pq = OPQ_ITERATION_COUNT, quantizer
        for parameters in (quantizer.cp, faiss.downcast_index(index.index).pq.cp):
            parameters.min_points_per_centroid = (
                1  # otherwise each of thousands of clusterings prints a warning
            )
        index.train(documents)
        return queries, index.sa_decode(index.sa_encode(documents))

    for byte_count in PQ_BYTE_COUNTS:
        if byte_count >= min_byte_count:
            yield byte_count, partial(train_index, byte_count)


def iter_scalar_settings(queries: FloatArray, documents: FloatArray) -> Iterator[Callable[[], object]]:
    """Yield calls that train and search faiss's cheapest indexes: PCA with a scalar quantizer."""
    import faiss

    def search_index(description: str) -> object:
        index = faiss.index_factory(documents.shape[1], description)
        index.train(documents)
        index.add(documents)
        return index.search(queries, 10)

    for dimension in (32, 64, 96, 128, 192, 256, 384):
        for quantizer in ("SQ4", "SQ8", "SQfp16"):
            yield partial(search_index, f"PCAR{dimension},{quantizer}")


def iter_turboquant_settings(
    queries: FloatArray, documents: FloatArray, bit_count: int
) -> Iterator[PeerSetting]:
    """Yield turboquant-pro's PCA with `bit_count` bits for each dimension, and a norm for each vector."""
    from turboquant_pro import PCAMatryoshka

    def compress(dimension: int) -> SearchSpace:
        pca = PCAMatryoshka(documents.shape[1], dimension)
        pca.fit(documents)
        pipeline = pca.with_quantizer(bit_count)
        return queries, pipeline.decompress_batch(pipeline.compress_batch(documents))

    for dimension in range(64, documents.shape[1] + 1, 32):
        yield dimension * bit_count // 8 + 4, partial(compress, dimension)
