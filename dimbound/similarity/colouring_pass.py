"""Greedy colouring of all parts of a class in one pass over its pairs, without storing any edge.

In each part, a word takes the lowest colour that none of its earlier neighbours in that part has. The only
state is one *cell* for each (part, word) with an edge, which packs `colour << 32 | degree`.

A part is identified by its ratio `dot / (a_i * a_j)`, and numbered in order of first occurrence.
"""

from typing import NamedTuple

import numpy as np

from dimbound.arrays import IntArray
from dimbound.runtime.hash_table import (
    KEY_COLUMN,
    PREFETCH_DISTANCE,
    VALUE_COLUMN,
    ensure_capacity,
    find_or_insert_slot,
    get_first_slot,
    get_next_slot,
)
from dimbound.runtime.jit import compile_helper, compile_kernel, prefetch
from dimbound.similarity.inverted_index import InvertedIndex, fill_pair_values

# The columns of the part table. The first four are results, and the last two are scratch for one word.
NUMERATOR, DENOMINATOR, EDGE_COUNT, COLOUR_COUNT, DEGREE, OFFSET = range(6)
RESULT_COLUMN_COUNT = 4
# The entries of `table_sizes`.
PARTS, RATIOS, SPARSE_CELLS = range(3)
# The ratio hash table has this column after its key and its value.
RATIO_NUMERATOR = 2


class _Workspace(NamedTuple):
    """Scratch arrays for colouring one word. Its edge `k` joins it to the earlier word `neighbours[k]`."""

    dot_products: IntArray  # with each earlier word
    neighbours: IntArray  # the earlier words with a positive dot product
    edge_parts: IntArray  # the part of each edge
    touched_parts: IntArray  # the distinct values of `edge_parts`
    colour_marks: IntArray  # for each touched part and colour, the last word for which a neighbour had it
    dense_edges: IntArray  # the edges in dense parts
    sparse_edges: IntArray  # the other edges
    dense_columns: IntArray  # each word's column in `dense_cells`; constant during the pass


class ColouringPass:
    """The state of one pass over the pairs of a class.

    Args:
        index: The words of the class, in colouring order.
        dense_parts: The part-table rows of the parts that are expected to contain most words.
        partition: `(modulus, residue)`. The pass colours the parts with `part % modulus == residue`.

    Attributes:
        parts: The part table. It starts with the dense parts.
        dense_cells: The cells of the dense parts, as a matrix with a row for each part.
        column_words: The word of each column of `dense_cells`.
        sparse_cells: The cells of all other parts, as a hash table.
        table_sizes: The number of rows in use in each table. For the ratios, it is an upper bound.
    """

    def __init__(self, index: InvertedIndex, dense_parts: IntArray, partition: tuple[int, int]) -> None:
        self.index = index
        self.word_count = len(index.scale)
        self.partition = partition
        self.parts = np.zeros((len(dense_parts), 6), np.int64)
        self.dense_cells = np.zeros((len(dense_parts), self.word_count), np.int64)
        self.sparse_cells = np.zeros((0, 2), np.int64)
        self._ratios = ensure_capacity(np.zeros((0, 3), np.int64), 2 * len(dense_parts))
        self.table_sizes = np.zeros(3, np.int64)
        self._workspace = _Workspace(*np.zeros((len(_Workspace._fields), 3 * self.word_count), np.int64))
        # Words of one scale occur in the same parts, so adjacent columns improve cache locality.
        self.column_words = np.argsort(index.scale, kind="stable")
        self._workspace.dense_columns[self.column_words] = np.arange(self.word_count)
        if len(dense_parts):
            _insert_dense_parts(dense_parts, self.parts, self._ratios, self.table_sizes)

    @property
    def required_sparse_cells(self) -> int:
        """The capacity that `sparse_cells` needs for one more word."""
        return int(self.table_sizes[SPARSE_CELLS]) + 2 * self.word_count

    def colour_range(self, start: int, stop: int) -> int:
        """Colour the words from `start` until `stop` or until a table is full, and return the next word."""
        if self.table_sizes[PARTS] + self.word_count > len(self.parts):
            new_rows = np.zeros((len(self.parts) + 2 * self.word_count, 6), np.int64)
            self.parts = np.concatenate([self.parts, new_rows])
        self._ratios = ensure_capacity(self._ratios, self.table_sizes[RATIOS] + 2 * self.word_count)
        self.sparse_cells = ensure_capacity(self.sparse_cells, self.required_sparse_cells)
        tables = self.parts, self._ratios, self.sparse_cells, self.dense_cells, self.table_sizes
        return _colour_words(self.index, start, stop, *self.partition, *tables, self._workspace)


@compile_helper
def _find_or_insert_ratio(ratios: IntArray, numerator: int, denominator: int) -> np.uint64:
    """Return the slot of `numerator / denominator` in the hash table `ratios`, inserting it if it is new."""
    # The key may overflow. That is harmless: together with the numerator, it determines the denominator.
    key = ((numerator << 31) + denominator) << 1 | 1
    slot = get_first_slot(ratios, key)
    while ratios[slot, KEY_COLUMN] != key or ratios[slot, RATIO_NUMERATOR] != numerator:
        if not ratios[slot, KEY_COLUMN]:
            ratios[slot, KEY_COLUMN], ratios[slot, RATIO_NUMERATOR] = key, numerator
            break
        slot = get_next_slot(ratios, slot)
    return slot


@compile_helper
def _make_cell_key(part: int, word: int) -> int:
    """Return the nonzero key of `(part, word)` in `sparse_cells`."""
    return (part + 1) << 32 | word


@compile_helper
def _find_or_insert_part(
    numerator: int, denominator: int, parts: IntArray, ratios: IntArray, table_sizes: IntArray
) -> int:
    """Return the row in `parts` of the ratio `numerator / denominator`, appending one if it is new.

    `ratios` caches `row + 1` for both the given fraction and its lowest terms, so a gcd is rarely needed.
    """
    slot = _find_or_insert_ratio(ratios, numerator, denominator)
    if not ratios[slot, VALUE_COLUMN]:
        gcd, remainder = numerator, denominator
        while remainder:
            gcd, remainder = remainder, gcd % remainder
        reduced_slot = _find_or_insert_ratio(ratios, numerator // gcd, denominator // gcd)
        if not ratios[reduced_slot, VALUE_COLUMN]:
            parts[table_sizes[PARTS], NUMERATOR] = numerator // gcd
            parts[table_sizes[PARTS], DENOMINATOR] = denominator // gcd
            table_sizes[PARTS] += 1
            ratios[reduced_slot, VALUE_COLUMN] = table_sizes[PARTS]
        ratios[slot, VALUE_COLUMN] = ratios[reduced_slot, VALUE_COLUMN]
        table_sizes[RATIOS] += 2
    return int(ratios[slot, VALUE_COLUMN] - 1)


@compile_kernel
def _insert_dense_parts(
    dense_parts: IntArray, parts: IntArray, ratios: IntArray, table_sizes: IntArray
) -> None:
    for row in range(len(dense_parts)):
        _find_or_insert_part(
            dense_parts[row, NUMERATOR], dense_parts[row, DENOMINATOR], parts, ratios, table_sizes
        )


@compile_kernel
def _colour_words(
    index: InvertedIndex,
    start: int,
    stop: int,
    modulus: int,
    residue: int,
    parts: IntArray,
    ratios: IntArray,
    sparse_cells: IntArray,
    dense_cells: IntArray,
    table_sizes: IntArray,
    workspace: _Workspace,
) -> int:
    """Implement `ColouringPass.colour_range`.

    The filtering loops are branch-free: they always store, and advance the output index conditionally.
    """
    (
        dot_products,
        neighbours,
        edge_parts,
        touched_parts,
        colour_marks,
        dense_edges,
        sparse_edges,
        dense_columns,
    ) = workspace
    mark_indices = dot_products  # each edge's index in `colour_marks`; reuses the array after step 1
    for word in range(start, stop):
        # Each earlier word can add a part, and two rows to each hash table, which must stay half empty.
        hash_capacity = min(
            len(ratios) // 4 - table_sizes[RATIOS] // 2,
            len(sparse_cells) // 4 - table_sizes[SPARSE_CELLS] // 2,
        )
        if min(hash_capacity, len(parts) - table_sizes[PARTS]) < word:
            return word

        # 1. List the word's edges to earlier words, with the part of each.
        fill_pair_values(index, word, dot_products[:word])
        edge_count = touched_count = offset = new_cell_count = 0
        scale = index.scale[word]
        for other in range(word):
            neighbours[np.uint64(edge_count)] = other
            edge_count += dot_products[other] > 0
        for k in range(edge_count):
            neighbour = np.uint64(neighbours[k])
            edge_parts[k] = _find_or_insert_part(
                dot_products[neighbour], scale * index.scale[neighbour], parts, ratios, table_sizes
            )
        if modulus > 1:  # drop the edges of other passes
            unfiltered_count, edge_count = edge_count, 0
            for k in range(unfiltered_count):
                edge_parts[edge_count], neighbours[edge_count] = edge_parts[k], neighbours[k]
                edge_count += edge_parts[k] % modulus == residue

        # 2. Count the word's degree in each part, and reserve that part's range of `colour_marks`. With
        # degree d, one of the first d + 1 colours is free. One more mark stands for all higher colours.
        for part in edge_parts[:edge_count]:
            if not parts[np.uint64(part), DEGREE]:
                touched_parts[touched_count] = part
                touched_count += 1
            parts[np.uint64(part), DEGREE] += 1
        for k in range(touched_count):
            prefetch(
                sparse_cells,
                get_first_slot(sparse_cells, _make_cell_key(touched_parts[k], word)),
                np.uint64(0),
            )
            parts[touched_parts[k], OFFSET] = offset
            offset += parts[touched_parts[k], DEGREE] + 2

        # 3. Increment each neighbour's degree, and mark its colour as used. Nearly every cell is a cache
        # miss, so the cells of later edges are prefetched.
        sparse_count = 0
        for k in range(edge_count):
            is_dense = edge_parts[k] < len(dense_cells)
            sparse_edges[np.uint64(sparse_count)], dense_edges[np.uint64(k - sparse_count)] = k, k
            sparse_count += not is_dense
        for step in range(edge_count - sparse_count):
            edge = np.uint64(dense_edges[step])
            ahead = np.uint64(dense_edges[min(step + PREFETCH_DISTANCE, edge_count - sparse_count - 1)])
            prefetch(
                dense_cells,
                np.uint64(edge_parts[ahead]),
                np.uint64(dense_columns[np.uint64(neighbours[ahead])]),
            )
            row, column = np.uint64(edge_parts[edge]), np.uint64(dense_columns[np.uint64(neighbours[edge])])
            dense_cells[row, column] = cell = dense_cells[row, column] + 1
            mark_indices[edge] = parts[row, OFFSET] + min(cell >> 32, parts[row, DEGREE] + 1)
        for step in range(sparse_count):
            edge = np.uint64(sparse_edges[step])
            ahead = np.uint64(sparse_edges[min(step + PREFETCH_DISTANCE, sparse_count - 1)])
            prefetch(
                sparse_cells,
                get_first_slot(sparse_cells, _make_cell_key(edge_parts[ahead], neighbours[ahead])),
                np.uint64(0),
            )
            row = np.uint64(edge_parts[edge])
            slot = find_or_insert_slot(sparse_cells, _make_cell_key(edge_parts[edge], neighbours[edge]))
            sparse_cells[slot, VALUE_COLUMN] = cell = sparse_cells[slot, VALUE_COLUMN] + 1
            new_cell_count += cell == 1
            mark_indices[edge] = parts[row, OFFSET] + min(cell >> 32, parts[row, DEGREE] + 1)
        for mark_index in mark_indices[:edge_count]:
            colour_marks[np.uint64(mark_index)] = word

        # 4. Give the word the lowest unmarked colour in each part.
        for k in range(touched_count):
            part, colour = touched_parts[k], 0
            while colour_marks[parts[part, OFFSET] + colour] == word:
                colour += 1
            if part < len(dense_cells):
                dense_cells[part, dense_columns[word]] = colour << 32 | parts[part, DEGREE]
            else:
                sparse_cells[find_or_insert_slot(sparse_cells, _make_cell_key(part, word)), VALUE_COLUMN] = (
                    colour << 32 | parts[part, DEGREE]
                )
                new_cell_count += 1
            parts[part, COLOUR_COUNT] = max(parts[part, COLOUR_COUNT], colour + 1)
            parts[part, EDGE_COUNT] += parts[part, DEGREE]
            parts[part, DEGREE] = 0
        table_sizes[SPARSE_CELLS] += new_cell_count
    return stop
