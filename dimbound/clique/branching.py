"""Branch and bound over bitsets.

A node of the search tree is a clique together with its *candidates*, the vertices adjacent to all of it.
Its *slack* is the number of vertices that the clique can gain and still be too small. The node *covers* as
many candidates as it can with a set that provably has no clique larger than the slack. Every useful
extension contains a vertex outside that cover, so only those vertices are branched on.

Three rules build the cover: greedy colouring, unit propagation over the colour classes (Li and Quan, AAAI
2010), and the caps of sunflowers.
"""

import numpy as np

from dimbound.arrays import BitsetArray, IntArray
from dimbound.clique.bitgraph import (
    add_vertex,
    copy_bitset,
    count_intersection,
    create_empty_bitsets,
    create_full_bitset,
    has_vertex,
    intersect_bitsets,
    remove_vertex,
    subtract_bitset,
)
from dimbound.clique.greedy import extract_colour_class
from dimbound.runtime.jit import compile_helper, compile_kernel, count_trailing_zeros, popcount

# The kernel keeps all its data in three arrays, which is faster than a tuple of many. Their indices follow.
# `bitsets`: the covered and the branching candidates at each depth, and the colour classes of one node.
COVERED, BRANCHING, COLOUR_CLASSES = range(3)
# `lists`: two cliques, and the state and forced vertex of each colour class.
CURRENT_CLIQUE, INCUMBENT, COLOUR_STATES, FORCED_VERTICES = range(4)
# `state`: the scalars that persist between calls.
DEPTH, MIN_CLIQUE_SIZE, OPERATIONS_LEFT, INCUMBENT_SIZE = range(4)

# The states of a colour class in unit propagation.
FREE, FORCED, CONSUMED = range(3)


class BranchAndBound:
    """A resumable search for a maximum clique.

    Args:
        graph: The adjacency bit matrix.
        upper_bound: A size that no clique exceeds, which limits the depth of the search.
        min_clique_size: The size of the smallest clique of interest.
        capped_sets: Vertex bitsets, one a row.
        caps: The search may skip any clique with more than `caps[i]` vertices in `capped_sets[i]`.
    """

    def __init__(
        self,
        graph: BitsetArray,
        upper_bound: int,
        min_clique_size: int,
        capped_sets: BitsetArray | None = None,
        caps: IntArray | None = None,
    ) -> None:
        depth_count = max(upper_bound, min_clique_size) + 2
        self._graph = graph
        self._capped_sets = create_empty_bitsets(0, len(graph)) if capped_sets is None else capped_sets
        self._caps = np.zeros(0, np.int64) if caps is None else caps
        self._bitsets = np.zeros((3, depth_count + 2, graph.shape[1]), np.uint64)
        self._bitsets[COVERED, 0] = create_full_bitset(graph)
        self._lists = np.zeros((4, depth_count), np.int64)
        self._state = np.array([-1, min_clique_size, 0, 0])
        self.is_finished = False

    def run(self, operation_limit: int) -> int:
        """Continue the search for about `operation_limit` operations, and return the number performed."""
        self._state[OPERATIONS_LEFT] = operation_limit
        self.is_finished = _search_tree(
            self._graph, self._capped_sets, self._caps, self._bitsets, self._lists, self._state
        )
        return operation_limit - int(self._state[OPERATIONS_LEFT])

    @property
    def incumbent(self) -> IntArray:
        """The largest clique found so far. It is empty until one reaches the minimum size."""
        return self._lists[INCUMBENT, : self._state[INCUMBENT_SIZE]]


@compile_helper
def _try_unit_propagation(
    graph: BitsetArray,
    vertex: int,
    colour_classes: BitsetArray,
    colour_count: int,
    colour_states: IntArray,
    forced_vertices: IntArray,
    compatible: BitsetArray,
) -> bool:
    """Return whether `vertex` can join the cover without raising its bound.

    Assume that a clique contains `vertex` and one vertex of each free colour class. A class with a single
    compatible vertex forces it, and a class with none is a conflict. After a conflict, `vertex` and the
    classes involved contribute no more vertices than those classes alone. They are marked CONSUMED, so that
    no class is used in two conflicts. `compatible` is scratch space.
    """
    copy_bitset(graph[vertex], compatible)
    conflict_colour, has_changed = -1, True
    while has_changed and conflict_colour < 0:
        has_changed = False
        for colour in range(colour_count - 1, -1, -1):
            if colour_states[colour] != FREE:
                continue
            compatible_count = 0
            for block in range(len(compatible)):
                bits = colour_classes[colour, block] & compatible[block]
                if bits:
                    compatible_count += popcount(bits)
                    forced_vertices[colour] = block * 64 + count_trailing_zeros(bits)
                    if compatible_count > 1:
                        break
            if compatible_count == 0:
                conflict_colour, colour_states[colour] = colour, CONSUMED
                break
            if compatible_count == 1:
                intersect_bitsets(compatible, graph[forced_vertices[colour]], compatible)
                has_changed, colour_states[colour] = True, FORCED
    for colour in range(colour_count):
        if colour_states[colour] == FORCED:
            colour_states[colour] = CONSUMED if conflict_colour >= 0 else FREE
    return conflict_colour >= 0


@compile_helper
def _remove_covered_vertices(
    graph: BitsetArray,
    uncovered: BitsetArray,
    slack: int,
    colour_classes: BitsetArray,
    colour_states: IntArray,
    forced_vertices: IntArray,
    compatible: BitsetArray,
) -> int:
    """Remove from `uncovered` a set with no clique larger than `slack`, and return the bitsets scanned."""
    scan_count = 0
    for colour in range(slack):
        class_size = extract_colour_class(graph, uncovered, colour_classes[colour])
        if not class_size:
            return scan_count
        scan_count += class_size + 1
        colour_states[colour] = FREE
    for block in range(len(uncovered)):
        while uncovered[block]:
            vertex = block * 64 + count_trailing_zeros(uncovered[block])
            scan_count += slack
            if not _try_unit_propagation(
                graph, vertex, colour_classes, slack, colour_states, forced_vertices, compatible
            ):
                return scan_count
            remove_vertex(uncovered, vertex)
    return scan_count


@compile_helper
def _remove_capped_sets(
    capped_sets: BitsetArray, caps: IntArray, clique: IntArray, depth: int, uncovered: BitsetArray, slack: int
) -> int:
    """Remove from `uncovered` the capped sets that contain `clique[:depth]`, and return the slack left.

    Each set costs the unused part of its cap. For a clique that has left a set, colouring is as tight.
    """
    for index in range(len(caps)):
        contained_count = 0
        while contained_count < depth and has_vertex(capped_sets[index], clique[contained_count]):
            contained_count += 1
        cost = max(caps[index] - depth, 0)
        if (
            contained_count == depth
            and cost <= slack
            and cost < count_intersection(capped_sets[index], uncovered)
        ):
            slack -= cost
            subtract_bitset(uncovered, capped_sets[index])
    return slack


@compile_kernel
def _search_tree(
    graph: BitsetArray,
    capped_sets: BitsetArray,
    caps: IntArray,
    bitsets: BitsetArray,
    lists: IntArray,
    state: IntArray,
) -> bool:
    """Continue the depth-first search until the operations run out, and return whether it has finished."""
    covered, branching, colour_classes = bitsets[COVERED], bitsets[BRANCHING], bitsets[COLOUR_CLASSES]
    uncovered, compatible = colour_classes[-2], colour_classes[-1]  # scratch rows after the last colour
    clique, incumbent = lists[CURRENT_CLIQUE], lists[INCUMBENT]
    colour_states, forced_vertices = lists[COLOUR_STATES], lists[FORCED_VERTICES]
    depth, block_count = state[DEPTH], graph.shape[1]
    while state[OPERATIONS_LEFT] > 0:
        # Branch on the next vertex, or backtrack if none is left. At depth -1, enter the root instead.
        if depth >= 0:
            block = 0
            while block < block_count and not branching[depth, block]:
                block += 1
            if block == block_count:
                depth -= 1
                if depth < 0:
                    return True
                continue
            # The child's subtree has the cliques whose last branching vertex is this one.
            vertex = clique[depth] = block * 64 + count_trailing_zeros(branching[depth, block])
            intersect_bitsets(covered[depth], graph[vertex], covered[depth + 1])
            remove_vertex(branching[depth], vertex)
            add_vertex(covered[depth], vertex)
        depth += 1
        if depth >= state[MIN_CLIQUE_SIZE]:
            for index in range(depth):
                incumbent[index] = clique[index]
            state[INCUMBENT_SIZE], state[MIN_CLIQUE_SIZE] = depth, depth + 1

        # Bound: build a cover without the caps and one with them, and keep the one with fewer branches.
        candidates = covered[depth]
        scan_count, min_branch_count = 4, len(graph) + 1
        for use_caps in range(2 if len(caps) else 1):
            slack = state[MIN_CLIQUE_SIZE] - 1 - depth
            copy_bitset(candidates, uncovered)
            if use_caps:
                slack = _remove_capped_sets(capped_sets, caps, clique, depth, uncovered, slack)
            scan_count += _remove_covered_vertices(
                graph, uncovered, slack, colour_classes, colour_states, forced_vertices, compatible
            )
            branch_count = count_intersection(uncovered, uncovered)
            if branch_count < min_branch_count:
                min_branch_count = branch_count
                copy_bitset(uncovered, branching[depth])
            if not min_branch_count:
                break
        subtract_bitset(candidates, branching[depth])
        state[OPERATIONS_LEFT] -= scan_count * (block_count + 16)  # a scan has a fixed overhead
    state[DEPTH] = depth
    return False
