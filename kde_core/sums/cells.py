"""Moments of unsorted rows, in the cells into which the windows' edges cut the line.

No edge falls inside a cell, so a window is a run of whole cells. With few queries this spares the sort.
"""

import numpy as np

from kde_core import work
from kde_core.arrays import Floats, Integers
from kde_core.sums.compiler import compiled, compiled_as_written
from kde_core.sums.moment_tree import SECONDS_A_MOMENT, MomentTree, empty_tree, fill_parents, frame_of

SLOTS_A_CELL = 4  # In the table that takes a position to a cell at or just before its own.
TILE = 512
POWERS_AT_ONCE = 3


def first_reaching(queries: Floats, offsets: Floats) -> Floats:
    """The least x for which x - query >= offset, as floating point rounds that difference."""
    edge = (queries + offsets) - (offsets - np.nextafter(offsets, -np.inf)) / 2
    edge = np.where(edge - queries < offsets, np.nextafter(edge, np.inf), edge)
    for _ in range(2):
        below = np.nextafter(edge, -np.inf)
        edge = np.where(below - queries >= offsets, below, edge)
    return edge


def tree_of_cells(x: Floats, weights: Floats | None, edges: Floats, powers: int) -> MomentTree:
    """A tree whose items are those cells between ascending, distinct `edges` that hold any weight."""
    channels = np.empty((1, 0)) if weights is None else weights
    cells, count = len(edges) - 1, len(channels)
    padded = -(-powers // POWERS_AT_ONCE) * POWERS_AT_ONCE
    # Tied rows all round the same way, so a long sum drifts. Batches hold that to a ROUNDING a tile.
    tiles_a_batch = min(max(32, cells // 64), len(x) // TILE + 1)

    def collect(start: int, stop: int) -> Floats:
        sums = np.zeros((count, cells + 2, padded))
        _collect(x, channels, start, stop, tiles_a_batch, edges, sums)
        return sums

    parts = work.in_pieces(len(x), len(x) * (3 + count * padded) * SECONDS_A_MOMENT, collect)
    sums = sum(parts[1:], parts[0])[:, 1:-1, :powers]
    filled = np.flatnonzero(sums[:, :, 0].any(axis=0) | sums[:, :, -1].any(axis=0))
    cells, sums = len(filled), sums[:, filled]
    tree = empty_tree(edges[filled], channels, 1, cells, powers)
    tree.spans[cells:, 0], tree.spans[cells:, 1] = edges[filled], edges[filled + 1]
    tree.moments[cells:, :-1] = sums.transpose(1, 0, 2)
    tree.moments[cells:, -1] = np.abs(sums[0, :, :1]) * tiles_a_batch
    fill_parents(tree)
    return tree


@compiled
def _collect(
    x: Floats, channels: Floats, start: int, stop: int, tiles_a_batch: int, edges: Floats, sums: Floats
) -> None:
    """Add rows to sums[channel, cell, power]. The first and last cell take the rows outside the edges."""
    frames = np.zeros((len(edges) + 1, 2))
    for cell in range(1, len(edges)):
        frames[cell, 0], frames[cell, 1] = frame_of(edges[cell - 1], edges[cell])
    ends, guesses, slots_a_unit = _guide(edges)
    cells, offsets, terms = np.empty(TILE, np.uint32), np.empty(TILE), np.empty(TILE)
    batch = np.zeros(sums.shape)
    for first in range(start, stop, TILE):
        rows = x[first : min(first + TILE, stop)]
        _locate(rows, ends, guesses, slots_a_unit, cells)
        for row in range(len(rows)):
            offsets[row] = (rows[row] - frames[cells[row], 0]) / frames[cells[row], 1]
        for channel in range(len(sums)):
            weights = channels[channel, first : first + len(rows)]
            for row in range(len(rows)):
                terms[row] = weights[row] if len(weights) else 1.0
            for power in range(0, sums.shape[2], POWERS_AT_ONCE):
                table = batch[channel, :, power:]
                for row in range(len(rows)):
                    cell, t, term = cells[row], offsets[row], terms[row]
                    table[cell, 0] += term
                    table[cell, 1] += term * t
                    table[cell, 2] += term * t * t
                    terms[row] = term * t * t * t
        if (stop - 1 - first) // TILE % tiles_a_batch == 0:
            totals, recent = sums.reshape(-1), batch.reshape(-1)
            for place in range(len(totals)):
                totals[place], recent[place] = totals[place] + recent[place], 0.0


@compiled_as_written
def _guide(edges: Floats) -> tuple[Floats, Integers, float]:
    """Where each cell ends, and the first cell of each of many equal slots."""
    ends = np.full(len(edges) + 1, np.inf)
    guesses = np.zeros(SLOTS_A_CELL * len(edges) + 2, np.int32)
    slots_a_unit = min((len(guesses) - 3) / (edges[-1] - edges[0]), 1e300)
    for cell in range(len(edges)):
        ends[cell] = edges[cell]
        guesses[int((edges[cell] - edges[0]) * slots_a_unit) + 1] += 1
    for slot in range(1, len(guesses)):
        guesses[slot] += guesses[slot - 1]
    return ends, guesses, slots_a_unit


@compiled_as_written
def _locate(rows: Floats, ends: Floats, guesses: Integers, slots_a_unit: float, cells: Integers) -> None:
    """The cell of each row: the number of edges at or below it."""
    low, high, one = ends[0], ends[-2], np.uint32(1)
    for row in range(len(rows)):
        cells[row] = np.int32((min(max(rows[row], low), high) - low) * slots_a_unit)
    for row in range(len(rows)):
        slot = cells[row]
        cell = np.uint32(guesses[slot])
        cell = np.uint32(cell + np.uint32(rows[row] >= ends[cell]))
        if rows[row] >= ends[cell]:
            last = np.uint32(guesses[slot + one])
            while cell < last:
                middle = np.uint32((cell + last) >> one)
                cell, last = (np.uint32(middle + one), last) if rows[row] >= ends[middle] else (cell, middle)
        cells[row] = cell
