"""`shrink` for retrieval: its recall on fresh queries, its bytes and time beside peers, and its scale.

These cases need the extra `benchmarks`, and download two embedding models.
"""

import itertools
import json
import math
from collections.abc import Iterable
from functools import partial

import numpy as np
import pandas

import dimbound
from benchmarks import compression_peers as peers
from benchmarks.harness import (
    DIMBOUND,
    BenchmarkContext,
    format_verdict,
    measure_command,
    print_comparison,
    time_call,
)
from dimbound.arrays import FloatArray

# Each model's name, and the prefix that it expects.
MODELS = {"minilm": ("sentence-transformers/all-MiniLM-L6-v2", ""), "e5": ("intfloat/e5-small-v2", "query: ")}
TEXT_COUNTS = {"banking77": None, "newsgroups": 10_000}
MAX_TOKEN_COUNT = 48
QUERY_COUNT = 1_000
SEED_COUNT = 20
TARGET_RECALL = 0.9


def benchmark_fresh_queries(context: BenchmarkContext) -> None:
    """Check that queries which `fit` never saw get the requested recall, less 0.01, in 19 of 20 seeds."""
    for model, corpus in itertools.product(MODELS, TEXT_COUNTS):
        embeddings = _get_embeddings(context, model, corpus)
        for quality in (0.9, 0.95):
            recalls = []
            for seed in range(SEED_COUNT):
                queries, documents = _split_queries(embeddings, seed)
                compressor = dimbound.EmbeddingCompressor(quality=quality, seed=seed).fit(documents)
                recalls.append(_compute_recall(compressor, queries, documents))
            pass_count = sum(recall >= quality - 0.01 for recall in recalls)
            print(
                f"{model}, {corpus}, quality {quality}: {pass_count} of {SEED_COUNT} seeds, from "
                f"{min(recalls):.3f} to {max(recalls):.3f}: {format_verdict(pass_count >= 19)}",
                flush=True,
            )


def benchmark_bytes(context: BenchmarkContext) -> None:
    """Compare the bytes that `shrink` selects with the least that each peer needs, and compare the times."""
    for model, corpus in itertools.product(MODELS, TEXT_COUNTS):
        queries, documents = _split_queries(_get_embeddings(context, model, corpus), seed=0)
        input_path, output_path = (context.scratch_directory / name for name in ("in.npy", "out.safetensors"))
        np.save(input_path, documents)
        arguments = [str(input_path), "-o", str(output_path), "--quality", str(TARGET_RECALL), "--json"]
        ours = measure_command([*DIMBOUND, "shrink", *arguments], repeat_count=3)
        result = json.loads(ours.output)
        compressor = dimbound.EmbeddingCompressor.load(result["file"]["compressor"])
        print(
            f"{model}, {corpus}: {result['dimension']} dimensions in {result['precision']}, with recall "
            f"{_compute_recall(compressor, queries, documents):.3f} on fresh queries"
        )
        our_bytes = result["bytes_per_vector"]
        find_min_bytes = partial(_interpolate_bytes, peers.find_neighbours(queries, documents))
        truncation_bytes = min(
            find_min_bytes(peers.iter_truncations(queries, documents, precision))
            for precision in ("float16", "int8", "binary")
        )
        turboquant_bytes = min(
            find_min_bytes(peers.iter_turboquant_settings(queries, documents, bit_count))
            for bit_count in (2, 3, 4)
        )
        opq_seconds, opq_bytes = time_call(
            partial(find_min_bytes, peers.iter_opq_settings(queries, documents, 0.6 * our_bytes))
        )
        scalar_seconds = sum(time_call(call)[0] for call in peers.iter_scalar_settings(queries, documents))
        print_comparison("  bytes / the best truncation", our_bytes, truncation_bytes, 2, "B")
        print_comparison("  bytes / faiss's OPQ with PQ", our_bytes, opq_bytes, 1 / 1.15, "B")
        print_comparison("  bytes / turboquant-pro", our_bytes, turboquant_bytes, 1 / 1.15, "B")
        print_comparison(
            "  the command / OPQ at the two or three nearest sizes", ours.seconds, opq_seconds, 10
        )
        print_comparison(
            "  the command / 21 indexes of PCA and a scalar quantizer", ours.seconds, scalar_seconds
        )


def benchmark_million_rows(context: BenchmarkContext) -> None:
    """Measure the time and memory on generated rows of 768 dimensions, which form clusters."""
    input_path, output_path = (context.scratch_directory / name for name in ("in.npy", "out.safetensors"))
    for row_count in (250_000, 500_000, 1_000_000):
        matrix = np.lib.format.open_memmap(input_path, "w+", np.float32, (row_count, 768))
        generator = np.random.default_rng(0)
        mixing = (
            generator.standard_normal((768, 768), np.float32) / np.arange(10, 778, dtype=np.float32)[:, None]
        )
        centres = generator.standard_normal((2_000, 768), np.float32)
        for start in range(0, row_count, 10_000):
            latent = generator.choice(centres, 10_000) + generator.standard_normal((10_000, 768), np.float32)
            matrix[start : start + 10_000] = peers.normalize(latent @ mixing)
        del matrix
        ours = measure_command([*DIMBOUND, "shrink", str(input_path), "-o", str(output_path), "--json"])
        result = json.loads(ours.output)
        sample = result["sample"]
        print(
            f"{row_count:,} rows: {ours.seconds:.0f} s, {result['bytes_per_vector']} bytes each, recall "
            f"{result['recall']:.3f}, or {sample['recall']:.3f} among {sample['rows']:,} rows"
        )
        extra_megabytes = ours.megabytes - input_path.stat().st_size / 2**20
        print_comparison(
            "  peak memory beside the mapped file / the limit", extra_megabytes, 2e9 / 2**20, 1, "MB"
        )
    input_path.unlink()


def _get_embeddings(context: BenchmarkContext, model: str, corpus: str) -> FloatArray:
    """Return the distinct embeddings of `corpus` by `model`, which are computed on first use."""
    path = (context.embeddings_directory or context.scratch_directory) / f"{model}-{corpus}.npy"
    if not path.exists():
        from sentence_transformers import SentenceTransformer

        model_name, prefix = MODELS[model]
        texts = pandas.read_csv(context.get_documents_path(corpus))["text"].dropna()
        texts = texts.sample(frac=1, random_state=0)[: TEXT_COUNTS[corpus]].str[:1_000]
        encoder = SentenceTransformer(model_name, device="cpu")
        encoder.max_seq_length = MAX_TOKEN_COUNT
        np.save(path, encoder.encode((prefix + texts).tolist(), batch_size=64, normalize_embeddings=True))
    embeddings = np.load(path)
    has_earlier_copy = [
        np.tril(embeddings[start : start + 1_000] @ embeddings.T > 1 - 1e-5, start - 1).any(axis=1)
        for start in range(0, len(embeddings), 1_000)
    ]
    return embeddings[~np.concatenate(has_earlier_copy)]


def _split_queries(embeddings: FloatArray, seed: int) -> tuple[FloatArray, FloatArray]:
    shuffled = np.random.default_rng(seed).permutation(embeddings)
    return shuffled[:QUERY_COUNT], shuffled[QUERY_COUNT:]


def _compute_recall(
    compressor: dimbound.EmbeddingCompressor, queries: FloatArray, documents: FloatArray
) -> float:
    space = compressor.transform(queries), compressor.decode(compressor.encode(documents))
    return peers.compute_recall(peers.find_neighbours(queries, documents), space)


def _interpolate_bytes(expected: np.ndarray, settings: Iterable[peers.PeerSetting]) -> float:
    """Return the size at which `settings` reach TARGET_RECALL of `expected`, or infinity.

    Interpolating between two settings, with no margin for sampling error, favours the peer.
    """
    byte_counts, recalls = [], []
    for byte_count, build_space in settings:
        byte_counts.append(byte_count)
        recalls.append(peers.compute_recall(expected, build_space()))
        if recalls[-1] >= TARGET_RECALL:
            return float(np.interp(TARGET_RECALL, recalls[-2:], byte_counts[-2:]))
    return math.inf
