"""The accuracy of `recommend`: on real corpora, on planted dimensions, on noise, and after retraining."""

import random
import statistics
from pathlib import Path

import numpy as np

import dimbound
from benchmarks.baskets import generate_baskets
from benchmarks.harness import BenchmarkContext, format_verdict, get_core_count
from dimbound.advice.pip_loss import compute_pip_dimension
from dimbound.advice.pipeline import RecommendationRequest, SelectedModel, train_and_select_dimension
from dimbound.advice.selection import QualityTarget, select_dimension
from dimbound.advice.significance_test import NoStructureError
from dimbound.advice.truncation import TruncationScorer
from dimbound.bounds.computation import ExecutionConfig
from dimbound.evaluation.dataset_selection import DatasetSelection
from dimbound.evaluation.evaluator import EvaluationConfig, Evaluator
from dimbound.evaluation.scores import Score
from dimbound.runtime.gensim_dependency import get_gensim_data_directory
from dimbound.text.corpus import open_corpus
from dimbound.text.token_stream import spool_tokens
from dimbound.vectors.training.config import TrainingConfig

LABELLED_CORPORA = ("newsgroups", "subjectivity", "questions")
CORPORA = ("brown", "newsgroups", "gcide", "wikipedia", "machado", "subjectivity", "questions")
GRID = [2, 4, 6, 8, 10, 12, 16, 20, 24, 28, 32, 40, 48, 56, 64, 80, 100, 112, 128, 144, 160, 200, 250, 300]

type Sentences = list[list[str]]


def benchmark_accuracy(context: BenchmarkContext) -> None:
    """Score the advice and its baselines on truncations of the same model, which are what users get."""
    for corpus in CORPORA:
        path = _get_path(context, corpus)
        selected, token_count, pip_dimension = _select_default_model(path)
        dimension, words = selected.selection.dimension, selected.model.vectors.words
        size_verdict = format_verdict(dimension <= 200) if token_count < 5_000_000 else "none"
        baselines = f"PIP {pip_dimension}, bound {selected.bound.bound}"
        print(f"{corpus}, {token_count:,} tokens: {dimension} dimensions (limit {size_verdict}); {baselines}")
        datasets = selected.scorer.evaluator.datasets
        if corpus in LABELLED_CORPORA:
            datasets = datasets + DatasetSelection.from_options({"documents": path}).load()
        evaluator = Evaluator(datasets, words, EvaluationConfig())
        scorer = TruncationScorer(evaluator, selected.scorer.rotated_matrix, get_core_count())
        candidates = {
            "advice": dimension,
            "100": 100,
            "300": 300,
            "PIP": min(max(pip_dimension, 1), 300),
            "bound": selected.bound.bound,
        }
        for use_case, summary in select_dimension(scorer, QualityTarget(), len(words)).summaries.items():
            if summary["judged"] or summary["basis"] == "completion":
                _print_use_case(scorer, use_case, summary["basis"], summary["dimension"], candidates)
            else:
                print(f"  {use_case}: {summary['note']}")


def benchmark_repeatability(context: BenchmarkContext) -> None:
    """Check that five unseeded runs lie within 20% of their median."""
    for corpus in ("brown", "subjectivity", "questions"):
        results = [dimbound.recommend(_get_path(context, corpus), pip_words=100) for _ in range(5)]
        dimensions = [result.recommended for result in results]
        median = statistics.median(dimensions)
        is_stable = all(abs(dimension - median) <= median / 5 for dimension in dimensions)
        print(f"{corpus}, five runs: {dimensions}: {format_verdict(is_stable)}")
        for use_case in results[0].uses:
            print(f"  {use_case}: {[result.uses[use_case]['dimension'] for result in results]}", flush=True)


def benchmark_planted_dimensions(context: BenchmarkContext) -> None:
    """Check that baskets of latent dimension d get advice from d to 2.5 d."""
    for dimension in (8, 20, 40):
        result = dimbound.recommend(generate_baskets(dimension), benchmarks=False)
        verdict = format_verdict(dimension <= result.recommended <= 2.5 * dimension)
        baselines = f"PIP {result.methods['pip']['dimension']}, bound {result.bound}"
        print(f"Baskets, {dimension} planted: {result.recommended}: {verdict}; {baselines}", flush=True)


def benchmark_significance_test(context: BenchmarkContext) -> None:
    """Check over 20 seeds that noise is refused, and that short real text is not."""
    lee_lines = (get_gensim_data_directory() / "lee_background.cor").read_text().lower().splitlines()
    brown = context.read_sentences("brown")
    texts = (brown, context.read_sentences("machado"), [line.split() for line in lee_lines])
    cases = [
        ("20,000 independent baskets", 20, lambda seed: generate_baskets(0, 20_000, seed=seed)),
        (
            "100,000 shuffled tokens of Brown",
            20,
            lambda seed: _shuffle_tokens(_sample_passage(brown, 100_000, seed), seed),
        ),
        (
            "21,000 tokens of Brown, Machado or Lee",
            0,
            lambda seed: _sample_passage(texts[seed % 3], 21_000, seed),
        ),
    ]
    for name, expected_count, build_corpus in cases:
        refused_count = sum(_is_refused(build_corpus(seed)) for seed in range(20))
        verdict = format_verdict(refused_count == expected_count)
        print(f"{name}: {refused_count} of 20 refused: {verdict}", flush=True)


def benchmark_retraining(context: BenchmarkContext) -> None:
    """Compare a model retrained at each use case's dimension with the best at 100 or 300."""
    path = context.get_documents_path("newsgroups")
    datasets = {"datasets": "all", "documents": path}
    for preset in ("auto", "gensim"):
        result = dimbound.recommend(path, preset=preset, pip_words=100, **datasets)
        summaries = {
            use_case: summary
            for use_case, summary in result.uses.items()
            if summary["judged"] and summary["basis"] != "completion"
        }
        scores_by_dimension = {
            dimension: dimbound.evaluate(dimbound.train(path, dimension, preset=preset), **datasets)
            .dropna(subset="score")
            .to_dict("records")
            for dimension in {100, 300, *(summary["dimension"] for summary in summaries.values())}
        }
        for use_case, summary in summaries.items():
            task = summary["basis"]
            gains = {
                dimension: _average_over_items(scores, task) - _average_over_items(scores, task, "chance")
                for dimension, scores in scores_by_dimension.items()
            }
            share = gains[summary["dimension"]] / max(gains.values())
            label = f"newsgroups, {preset}, {use_case}: trained at {summary['dimension']}"
            print(f"{label}, {share:.1%}: {format_verdict(share >= 0.95)}", flush=True)


def _get_path(context: BenchmarkContext, corpus: str) -> Path:
    return (
        context.get_documents_path(corpus) if corpus in LABELLED_CORPORA else context.get_corpus_path(corpus)
    )


def _select_default_model(path: Path) -> tuple[SelectedModel, int, int]:
    """Return the model under the default advice, the corpus's token count, and the PIP loss's dimension."""
    config = TrainingConfig.from_preset()
    request = RecommendationRequest(config, DatasetSelection.from_options({}))
    with spool_tokens(open_corpus(path), config.corpus_config) as stream:
        selected = train_and_select_dimension(request, stream, ExecutionConfig(None, None), get_core_count())
        word_count = min(selected.computation.counts.vocabulary_size, 4_000)
        pip_dimension = compute_pip_dimension(stream, word_count, config.corpus_config.window).dimension
        return selected, stream.token_count, pip_dimension


def _average_over_items(scores: list[Score], task: str, key: str = "score") -> float:
    """Return the mean of `key` over the covered items of `task`, without the rule's weights and smoothing."""
    rows = [
        row
        for row in scores
        if row["task"] == task and row["score"] is not None and row["dataset"] != "SemEval2012"
    ]
    return float(np.average([row[key] for row in rows], weights=[row["covered"] for row in rows]))


def _print_use_case(
    scorer: TruncationScorer, use_case: str, task: str, required_dimension: int, candidates: dict[str, int]
) -> None:
    scores = {
        dimension: _average_over_items(scorer.score_dimension(dimension), task)
        for dimension in {*GRID, required_dimension, *candidates.values()}
    }
    best = max(scores[dimension] for dimension in GRID)
    chance = _average_over_items(scorer.score_dimension(300), task, "chance")
    shares = ", ".join(f"{name} {scores[dimension] / best:.1%}" for name, dimension in candidates.items())
    if task == "completion":
        print(f"  completion: best {best:.3f}; {shares}")
        return
    target = 0.97 if task == "classification" else 0.95
    verdict = format_verdict(scores[candidates["advice"]] / best >= target)
    print(f"  {use_case}: best {best:.3f}; {shares}: {verdict}")
    gains = {dimension: (score - chance) / (best - chance) for dimension, score in scores.items()}
    min_dimension = min(dimension for dimension, gain in gains.items() if gain >= 0.95)
    gain = gains[required_dimension]
    print(
        f"    --for {use_case}: {required_dimension} has {gain:.1%} above chance: "
        f"{format_verdict(gain >= 0.95)}; the minimum is {min_dimension}: "
        f"{format_verdict(required_dimension <= 1.5 * min_dimension)}",
        flush=True,
    )


def _is_refused(sentences: Sentences) -> bool:
    try:
        dimbound.recommend(sentences, benchmarks=False, max_dim=100, pip_words=100)
    except NoStructureError:
        return True
    return False


def _sample_passage(sentences: Sentences, token_count: int, seed: int) -> Sentences:
    end_offsets = np.cumsum([len(sentence) for sentence in sentences])
    start = random.Random(seed).randrange(end_offsets[-1] - token_count)
    first, last = np.searchsorted(end_offsets, [start, start + token_count])
    return sentences[first : last + 1]


def _shuffle_tokens(sentences: Sentences, seed: int) -> Sentences:
    tokens = [token for sentence in sentences for token in sentence]
    random.Random(seed).shuffle(tokens)
    return [[tokens.pop() for _ in sentence] for sentence in sentences]
