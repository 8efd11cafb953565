"""Power moments of any stretch of a line, from a binary tree over sorted leaves.

A table of moments has one lane for each channel, sum(w t^k), and a last lane of magnitudes, an upper bound on
sum(|w| |t|^k) of the first channel. That lane goes through the same arithmetic with every sign made positive,
so it bounds what rounding can have done to the others.
"""

from typing import NamedTuple

import numpy as np

from kde_core import work
from kde_core.arrays import Floats
from kde_core.sums.compiler import compiled, inlined

ROWS_IN_A_LEAF = 64
SECONDS_A_MOMENT = 7e-10
ROUNDING = 64 * float(np.finfo(float).eps)  # Of a sum, against the total size of its terms.


class MomentTree(NamedTuple):
    """Node i has children 2i and 2i + 1, and the second half of the nodes are the leaves."""

    starts: Floats  # (items,), ascending. An item is a row, or a cell of rows that begins here.
    channels: Floats  # (channels, rows); no rows are kept where the items are cells.
    leaf_size: int  # In items.
    spans: Floats  # (nodes, 2): lowest and highest position.
    moments: Floats  # (nodes, lanes, powers) of t = (x - middle of the span) / half of the span


def tree_of_rows(x: Floats, channels: Floats, powers: int) -> MomentTree:
    """A tree over sorted rows. The few rows after the last full leaf are in no node."""
    leaves = len(x) // ROWS_IN_A_LEAF
    tree = empty_tree(x, channels, ROWS_IN_A_LEAF, leaves, powers)
    seconds = len(x) * tree.moments[:1].size * SECONDS_A_MOMENT
    work.in_pieces(leaves, seconds, lambda start, stop: _fill_leaves(tree, start, stop))
    fill_parents(tree)
    return tree


def empty_tree(starts: Floats, channels: Floats, leaf_size: int, leaves: int, powers: int) -> MomentTree:
    moments = np.zeros((2 * leaves, len(channels) + 1, powers))
    return MomentTree(starts, channels, leaf_size, np.zeros((2 * leaves, 2)), moments)


@compiled
def _fill_leaves(tree: MomentTree, start: int, stop: int) -> None:
    spans, moments = tree.spans, tree.moments
    for leaf in range(start, stop):
        node, first = len(spans) // 2 + leaf, leaf * ROWS_IN_A_LEAF
        spans[node, 0], spans[node, 1] = tree.starts[first], tree.starts[first + ROWS_IN_A_LEAF - 1]
        middle, half = frame_of(spans[node, 0], spans[node, 1])
        table = moments[node]
        for row in range(first, first + ROWS_IN_A_LEAF):
            add_row(table, tree.channels, row, (tree.starts[row] - middle) / (half or 1.0), 1.0)


@compiled
def fill_parents(tree: MomentTree) -> None:
    spans, moments = tree.spans, tree.moments
    scratch = np.empty(moments.shape[2])
    for node in range(len(spans) // 2 - 1, 0, -1):
        spans[node, 0] = min(spans[2 * node, 0], spans[2 * node + 1, 0])
        spans[node, 1] = max(spans[2 * node, 1], spans[2 * node + 1, 1])
        middle, half = frame_of(spans[node, 0], spans[node, 1])
        for child in range(2 * node, 2 * node + 2):
            _add_node(moments[node], spans, moments, child, middle, half or 1.0, 1.0, scratch)


@compiled
def add_items(
    table: Floats,
    tree: MomentTree,
    start: int,
    stop: int,
    centre: float,
    unit: float,
    sign: float,
    scratch: Floats,
) -> None:
    """Add `sign` times the moments of t = (x - centre) / unit over the items from `start` up to `stop`."""
    size, leaves = tree.leaf_size, len(tree.spans) // 2
    left, right = (start + size - 1) // size, stop // size
    for row in range(start, min(left * size, stop)):
        add_row(table, tree.channels, row, (tree.starts[row] - centre) / unit, sign)
    for row in range(max(left, right) * size, stop):
        add_row(table, tree.channels, row, (tree.starts[row] - centre) / unit, sign)
    left, right = left + leaves, right + leaves
    while left < right:
        if left % 2:
            _add_node(table, tree.spans, tree.moments, left, centre, unit, sign, scratch)
        if right % 2:
            _add_node(table, tree.spans, tree.moments, right - 1, centre, unit, sign, scratch)
        left, right = (left + 1) // 2, right // 2


@inlined
def frame_of(low: float, high: float) -> tuple[float, float]:
    """The middle of a span, and the distance from there to its farther end."""
    middle = low + (high - low) / 2
    return middle, max(middle - low, high - middle)


@inlined
def add_row(table: Floats, channels: Floats, row: int, t: float, sign: float) -> None:
    lanes, powers = table.shape
    power = sign
    for k in range(powers):
        for lane in range(lanes - 1):
            table[lane, k] += channels[lane, row] * power
        table[lanes - 1, k] += abs(channels[0, row] * power)
        power *= t


@inlined
def _add_node(
    table: Floats,
    spans: Floats,
    moments: Floats,
    node: int,
    centre: float,
    unit: float,
    sign: float,
    scratch: Floats,
) -> None:
    lanes, powers = table.shape
    middle, half = frame_of(spans[node, 0], spans[node, 1])
    offset, stretch = (middle - centre) / unit, half / unit
    for lane in range(lanes):
        signed = lane < lanes - 1
        scale = sign if signed else 1.0
        for k in range(powers):
            scratch[k] = scale * moments[node, lane, k]
            scale *= stretch
        shift_moments(scratch, powers, offset if signed else abs(offset))
        for k in range(powers):
            table[lane, k] += scratch[k]


@inlined
def shift_moments(moments: Floats, count: int, offset: float) -> None:
    """Turn the first `count` moments of t into those of t + offset, by Pascal's triangle."""
    for done in range(1, count):
        below = moments[done - 1]
        for k in range(done, count):
            below, moments[k] = moments[k], moments[k] + offset * below
