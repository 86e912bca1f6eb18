"""dimbound's counts, in the representation of the reference implementation."""

from dimbound.config import CorpusConfig
from dimbound.counts.counting import count_corpus
from dimbound.text.corpus import open_corpus


def count_contexts(source, min_count=1, **options):
    """Return each word's context counts for the corpus `source`, as `brute_force.count_rows` does."""
    counts = count_corpus(open_corpus(source), CorpusConfig(min_count, **options), jobs=2)
    return {word.text: word.contexts for word in map(counts.get_word, range(counts.vocabulary_size))}
