"""Generated shopping baskets with a known latent dimension."""

import numpy as np

BATCH_SIZE = 2_000
DRAWS_PER_BASKET = 16  # of which the first distinct items are kept


def generate_baskets(
    dimension: int, basket_count: int = 200_000, item_count: int = 2_000, seed: int = 0
) -> list[list[str]]:
    """Return baskets of 3 to 9 items, drawn by softmax(preference · item vector + log popularity).

    Args:
        dimension: The length of the items' unit vectors and the baskets' preferences. With 0, items are
            independent.
        basket_count: The number of baskets.
        item_count: The number of items, whose popularity follows Zipf's law.
        seed: The random seed.
    """
    generator = np.random.default_rng(seed)
    item_vectors = generator.standard_normal((dimension, item_count), np.float32)
    item_vectors /= np.linalg.norm(item_vectors, axis=0)
    log_popularity = -np.log(np.arange(1, item_count + 1, dtype=np.float32))
    names, row_offsets = [f"i{item}" for item in range(item_count)], np.arange(BATCH_SIZE)[:, None]
    baskets: list[list[str]] = []
    while len(baskets) < basket_count:
        preferences = 2 * generator.standard_normal((BATCH_SIZE, dimension), np.float32)
        cumulative = np.exp(preferences @ item_vectors + log_popularity).cumsum(axis=1, dtype=np.float64)
        # Offset each basket's distribution function by its row, so that one search samples all baskets.
        stacked = (row_offsets + cumulative / cumulative[:, -1:]).ravel()
        quantiles = row_offsets + generator.random((BATCH_SIZE, DRAWS_PER_BASKET))
        draws = np.searchsorted(stacked, quantiles) % item_count
        for items, size in zip(draws.tolist(), generator.integers(3, 10, BATCH_SIZE), strict=True):
            baskets.append([names[item] for item in dict.fromkeys(items)][:size])
    return baskets[:basket_count]
