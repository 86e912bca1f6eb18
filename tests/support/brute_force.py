"""A reference implementation of the definitions, with dictionaries and fractions. It imports no dimbound."""

import itertools
from collections import Counter, defaultdict
from fractions import Fraction

import igraph


def count_rows(sentences, min_count=1, window=1):
    """Return each word's context counts, by decreasing frequency. The empty string is the boundary."""
    frequencies = Counter(word for sentence in sentences for word in sentence)
    rows = {word: Counter() for word in sorted(frequencies, key=lambda word: (-frequencies[word], word))}
    for sentence in sentences:
        padded = ["", *sentence, ""]
        for index, word in enumerate(sentence, 1):
            rows[word].update(padded[max(index - window, 0) : index] + padded[index + 1 : index + window + 1])
    return {word: row for word, row in rows.items() if frequencies[word] >= min_count}


def compute_dot(a, b):
    """Return the dot product of the rows `a` and `b`."""
    return sum(count * b[context] for context, count in a.items() if context in b)


def compute_squared_cosine(a, b):
    """Return the exact squared cosine of the rows `a` and `b`."""
    return Fraction(compute_dot(a, b) ** 2, compute_dot(a, a) * compute_dot(b, b))


def compute_squared_distance(a, b):
    """Return the squared Euclidean distance of the rows `a` and `b`."""
    return compute_dot(a, a) + compute_dot(b, b) - 2 * compute_dot(a, b)


def group_pairs_by_level(rows, measure=compute_squared_cosine):
    """Return the pairs of words for each value of `measure`, except 0 and a cosine of 1."""
    pairs = defaultdict(list)
    for a, b in itertools.combinations(rows, 2):
        value = measure(rows[a], rows[b])
        if value > 0 and (value < 1 or measure is compute_squared_distance):
            pairs[value].append((a, b))
    return pairs


def compute_clique_number(pairs):
    """Return the size of the largest clique in the non-empty edge list `pairs`."""
    return igraph.Graph.TupleList(pairs).clique_number() if len(pairs) > 2 else 2


def compute_level_sizes(rows, measure=compute_squared_cosine):
    """Return the clique number for each value of `measure`."""
    return {
        value: compute_clique_number(pairs) for value, pairs in group_pairs_by_level(rows, measure).items()
    }


def find_largest_clique(rows, measure=compute_squared_cosine):
    """Return the size of the largest clique, and the smallest value of `measure` that has one."""
    sizes = compute_level_sizes(rows, measure)
    max_size = max(sizes.values(), default=1)
    return max_size, min((value for value in sizes if sizes[value] == max_size), default=None)


def parse_squared_similarity(similarity):
    """Return the square of `similarity`, which is "p/q", "sqrt(p/q)" or None."""
    if similarity is None:
        return None
    return Fraction(similarity[5:-1]) if similarity.startswith("sqrt") else Fraction(similarity) ** 2


def collect_pairwise_values(rows, words, measure=compute_squared_cosine):
    """Return the set of values that `measure` takes on the pairs of `words`."""
    return {measure(rows[a], rows[b]) for a, b in itertools.combinations(words, 2)}
