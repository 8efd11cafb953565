"""Moments of unsorted rows, in the cells into which the windows' edges cut the line.

No edge falls inside a cell, so a window is a run of whole cells. With few queries this spares the sort.
"""

from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kde_core import work
from kde_core.arrays import Floats
from kde_core.sums.compiler import compiled, compiled_as_written
from kde_core.sums.moment_tree import MomentTree, empty_tree, fill_parents, frame_of
from kde_core.sums.ordering import just_above
from kde_core.sums.problem import KernelSum

MOST_EDGES = 2**16 - 1  # Cells are numbered in 16 bits, to keep the guide in the nearest cache.
SLOTS_A_CELL = 4
TILE = 512
POWERS_AT_ONCE = 3
SECONDS_A_STEP = 1.2e-9
ONE, TWO, THREE = map(np.uint64, (1, 2, 3))  # Unsigned indices spare Numba's test for negative ones.


class _Guide(NamedTuple):
    """How to find a row's cell. The first and the last cell take the rows outside the edges."""

    cells: Floats  # For each in turn: where it ends, its middle, and 1 over half its width.
    guesses: NDArray[np.uint16]  # For each of many equal slots of the line, the first cell that meets it.
    slots_a_unit: float


def first_reaching(queries: Floats, offsets: Floats) -> Floats:
    """The least x for which x - query >= offset, as floating point rounds that difference."""
    edge = (queries + offsets) - (offsets + just_above(-offsets)) / 2
    edge = np.where(edge - queries < offsets, just_above(edge), edge)
    for _ in range(2):
        below = -just_above(-edge)
        edge = np.where(below - queries >= offsets, below, edge)
    return edge


def tree_of_cells(problem: KernelSum, edges: Floats, powers: int) -> MomentTree:
    """A tree whose items are those cells between ascending, distinct `edges` that hold any weight."""
    x, channels = problem.x[:, 0], np.empty((1, 0)) if problem.unweighted else problem.channel_weights()
    guide, groups = _Guide(*_lay_out(edges)), -(-powers // POWERS_AT_ONCE)
    # Tied rows all round the same way, so a long sum drifts. Batches hold that to a ROUNDING a tile.
    tiles_a_batch = min(max(64, len(edges) // 64), len(x) // TILE + 1)

    def collect(start: int, stop: int) -> Floats:
        sums = np.zeros((len(channels), groups, len(edges) + 1, POWERS_AT_ONCE))
        _collect(x, channels, start, stop, tiles_a_batch, guide, sums)
        return sums

    seconds = len(x) * (2 + len(channels) * groups) * SECONDS_A_STEP
    sums = reduce(np.add, work.in_pieces(len(x), seconds, collect))[:, :, 1:-1]
    filled = np.flatnonzero(sums[:, 0, :, 0].any(axis=0))
    tree, first = empty_tree(edges[filled], channels, 1, len(filled), powers), len(filled)
    tree.spans[first:, 0], tree.spans[first:, 1] = edges[filled], edges[filled + 1]
    moments = np.moveaxis(sums.take(filled, axis=2), 2, 0).reshape(
        first, len(channels), groups * POWERS_AT_ONCE
    )
    tree.moments[first:, :-1] = moments[:, :, :powers]
    tree.moments[first:, -1] = moments[:, 0, :1] * tiles_a_batch
    fill_parents(tree)
    return tree


@compiled_as_written
def _lay_out(edges: Floats) -> tuple[Floats, NDArray[np.uint16], float]:
    cells = np.zeros((len(edges) + 1, 3))
    guesses = np.zeros(SLOTS_A_CELL * len(edges) + 2, np.uint16)
    slots_a_unit = min((len(guesses) - 3) / (edges[-1] - edges[0]), 1e300)
    for cell in range(len(edges)):
        middle, half = frame_of(edges[max(cell - 1, 0)], edges[cell])
        cells[cell, 0], cells[cell, 1], cells[cell, 2] = (
            edges[cell],
            middle,
            min(1 / half, 1e308) * (cell > 0),
        )
        guesses[int((edges[cell] - edges[0]) * slots_a_unit) + 1] += 1
    cells[-1, 0] = np.inf
    for slot in range(1, len(guesses)):
        guesses[slot] += guesses[slot - 1]
    return cells.reshape(-1), guesses, slots_a_unit


@compiled
def _collect(
    x: Floats, channels: Floats, start: int, stop: int, tiles_a_batch: int, guide: _Guide, sums: Floats
) -> None:
    """Add rows to sums[channel, group of powers, cell, power]. Empty `channels` count each row once."""
    places, offsets, terms, ones = np.empty(TILE, np.uint32), np.empty(TILE), np.empty(TILE), np.ones(TILE)
    totals, batch, size = sums.reshape(-1), np.zeros(sums.size), sums.shape[2] * POWERS_AT_ONCE
    for first in range(start, stop, TILE):
        count = min(TILE, stop - first)
        _locate(x[first : first + count], guide, places, offsets)
        for channel in range(len(sums)):
            weights = channels[channel, first : first + count] if channels.shape[1] else ones
            for group in range(sums.shape[1]):
                if group:
                    for row in range(count):
                        terms[row] = weights[row] * offsets[row] ** 3
                    weights = terms
                table = batch[(channel * sums.shape[1] + group) * size :]
                for row in range(count):
                    place, t, term = np.uint64(places[row]), offsets[row], weights[row]
                    table[place] += term
                    table[place + ONE] += term * t
                    table[place + TWO] += term * t * t
        if (stop - 1 - first) // TILE % tiles_a_batch == 0:
            for index in range(len(totals)):
                totals[index], batch[index] = totals[index] + batch[index], 0.0


@compiled_as_written
def _locate(rows: Floats, guide: _Guide, places: NDArray[np.uint32], offsets: Floats) -> None:
    """For each row, three times the number of its cell, and its offset there in half-widths."""
    cells, guesses, slots_a_unit = guide
    low, high = cells[0], cells[-6]
    for row in range(len(rows)):
        places[row] = np.int32((min(max(rows[row], low), high) - low) * slots_a_unit)
    for row in range(len(rows)):
        x, slot = rows[row], np.uint64(places[row])
        cell = np.uint64(guesses[slot])
        cell += np.uint64(x >= cells[THREE * cell])
        if x >= cells[THREE * cell]:
            last = np.uint64(guesses[slot + ONE])
            while cell < last:
                middle = (cell + last) >> ONE
                cell, last = (middle + ONE, last) if x >= cells[THREE * middle] else (cell, middle)
        places[row], offsets[row] = THREE * cell, (x - cells[THREE * cell + ONE]) * cells[THREE * cell + TWO]
