"""The lower bound in a training: as the dimension itself, or as a check of the user's dimension."""

from dimbound.bounds.computation import BoundComputation, ExecutionConfig
from dimbound.bounds.dimensions import get_max_equiangular_lines
from dimbound.bounds.pipeline import compute_bound
from dimbound.config import CorpusConfig
from dimbound.errors import CorpusError
from dimbound.messages import Parameter
from dimbound.runtime.progress import log_info, log_warning
from dimbound.text.token_stream import TokenStream
from dimbound.vectors.training.config import TrainingConfig

CHECK_TIME_LIMIT = 30  # in seconds; it is short because the search only decides on a warning
# A bound above this dimension requires a clique of over 1,128 words. Wide windows yield far smaller cliques,
# and the search needs a second count of the corpus, which would noticeably slow a short training.
MIN_UNCHECKED_DIMENSION = 47


def compute_bound_dimension(
    stream: TokenStream, corpus_config: CorpusConfig, execution_config: ExecutionConfig
) -> int:
    """Return the bound of `stream` under `corpus_config`, and warn that it is only a lower bound.

    `execution_config` limits the search.
    """
    result = compute_bound(BoundComputation.from_stream(stream, corpus_config, execution_config))
    caveat = "" if result.proven else ", from a clique that may not be the largest"
    log_warning(
        f"The bound at window {corpus_config.window} is {result.bound}{caveat}. It is only a lower bound, "
        "and good embeddings usually need more dimensions: ",
        Parameter("dim", "auto"),
        " finds how many.",
    )
    return result.bound


def warn_if_below_bound(
    stream: TokenStream, config: TrainingConfig, dimension: int, execution_config: ExecutionConfig
) -> None:
    """Warn if `dimension` is below the bound of `stream`, at the min count and window of `config`.

    The search runs under `execution_config`, and only if some class of words is larger than the largest
    clique that fits in `dimension`.
    """
    corpus_config = config.corpus_config
    max_clique_size = get_max_equiangular_lines(dimension)
    if config.uses_warm_start and corpus_config.window > 1 and dimension >= MIN_UNCHECKED_DIMENSION:
        return
    if stream.get_vocabulary_size(corpus_config.min_count) <= max_clique_size:
        return
    from dimbound.similarity.classes import classify_words

    try:
        computation = BoundComputation.from_stream(
            stream, corpus_config, execution_config.with_time_limit(CHECK_TIME_LIMIT)
        )
        counts = computation.counts
        classes = classify_words(counts.rows).group_by_class(counts.vocabulary_size).values()
        if max(map(len, classes), default=2) <= max_clique_size:
            return
        result = compute_bound(computation)
    except CorpusError as error:
        log_info(Parameter("dim"), " was not checked against the bound: ", error.message)
        return
    if result.bound > dimension:
        log_warning(
            Parameter("dim", dimension),
            f" is below the bound of {result.bound}: {result.clique_size:,} words have pairwise cosine "
            f"{result.similarity}, and cannot be equiangular in fewer dimensions.",
        )
