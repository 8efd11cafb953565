"""Nearest rows on a line. They are a stretch of the sorted rows, so k costs nothing however large it is."""

from functools import partial
from typing import NamedTuple

import numpy as np

from kde_core import work
from kde_core.arrays import Floats, Integers
from kde_core.sums.compiler import compiled_as_written, inlined_as_written
from kde_core.sums.ordering import ascending, restored

SECONDS_A_QUERY = 3e-8


def kth_on_line(x: Floats, queries: Floats, k: int) -> Floats:
    """The distance from each query to its k-th nearest row."""
    x, order = x[ascending(x)], ascending(queries)
    queries = queries[order]
    pieces = work.in_pieces(
        len(queries), SECONDS_A_QUERY * len(queries), lambda a, b: kth_of_ascending(x, queries[a:b], k)
    )
    return restored(np.concatenate(pieces), order)


class LineTotals(NamedTuple):
    """Running totals of `channels` (c, n) over the ascending `x`, with the `roundings` that they dropped."""

    x: Floats
    channels: Floats
    totals: Floats  # (n + 1, c)
    roundings: Floats

    @classmethod
    def of(cls, x: Floats, channels: Floats) -> "LineTotals":
        totals, roundings = np.zeros((2, len(x) + 1, len(channels)))
        np.cumsum(channels.T, axis=0, out=totals[1:])
        taken = totals[1:] - totals[:-1]  # Knuth's two-sum gives each addition's error exactly.
        np.cumsum((totals[:-1] - (totals[1:] - taken)) + (channels.T - taken), axis=0, out=roundings[1:])
        return cls(x, channels, totals, roundings)

    def nearest(self, queries: Floats, k: int) -> Floats:
        """Each channel's sum over the k rows nearest to each of the ascending `queries`, as (c, m)."""
        return self._in_pieces(queries, k, leave_out=False)

    def held_out(self, k: int) -> Floats:
        """The same at each row, over the k nearest other rows."""
        return self._in_pieces(self.x, k + 1, leave_out=True)

    def _in_pieces(self, queries: Floats, k: int, leave_out: bool) -> Floats:
        sums = np.empty((len(self.channels), len(queries)))
        share = partial(_share, self, queries, k, leave_out, sums)
        work.in_pieces(len(queries), SECONDS_A_QUERY * len(queries), share)
        return sums


@compiled_as_written
def _share(
    line: LineTotals, queries: Floats, k: int, leave_out: bool, sums: Floats, start: int, stop: int
) -> None:
    """Rows from `inner` to `outer` count in full. The others from `first` to `last` share the places left."""
    x, channels, totals, roundings = line
    low, first, inner, outer, last, radius = 0, 0, 0, 0, 0, 0.0
    for j in range(start, stop):
        query = queries[j]
        if j == start or query != queries[j - 1]:
            low, radius = _stretch(x, query, k, low)
            first = _count_below(x, query, -radius, False, low)
            last = _count_below(x, query, radius, True, low + k)
            outer = _count_below(x, query, radius, False, low + k - (x[low + k - 1] - query == radius))
            inner = min(outer, _count_below(x, query, -radius, True, low + (query - x[low] == radius)))
        on_edge = leave_out and radius == 0  # Whether the row left out is among those that share.
        share = (k - (outer - inner) - on_edge) / ((last - first) - (outer - inner) - on_edge)
        for c in range(len(sums)):
            own = channels[c, j] if leave_out else 0.0
            within = _between(totals, roundings, c, inner, outer) - (0.0 if on_edge else own)
            edge = _between(totals, roundings, c, first, inner) + _between(totals, roundings, c, outer, last)
            sums[c, j] = within + (edge - (own if on_edge else 0.0)) * share


@inlined_as_written
def _count_below(x: Floats, query: float, offset: float, or_at: bool, guess: int) -> int:
    """How many rows have x - query below `offset`. The `guess` is right unless rows tie there."""

    def is_below(row: int) -> bool:
        return bool((x[row] - query < offset) | (or_at & (x[row] - query == offset)))

    low = guess if guess == 0 or is_below(guess - 1) else 0
    high = guess if guess == len(x) or not is_below(guess) else len(x)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if is_below(middle) else (low, middle)
    return low


@inlined_as_written
def _between(totals: Floats, roundings: Floats, channel: int, start: int, stop: int) -> float:
    return float(
        (totals[stop, channel] - totals[start, channel])
        + (roundings[stop, channel] - roundings[start, channel])
    )


@compiled_as_written
def kth_of_ascending(x: Floats, queries: Floats, k: int) -> Floats:
    """`kth_on_line`, where both x and the queries ascend."""
    radii, low = np.empty(len(queries)), 0
    for j, query in enumerate(queries):
        low, radii[j] = _stretch(x, query, k, low)
    return radii


@inlined_as_written
def _stretch(x: Floats, query: float, k: int, low: int) -> tuple[int, float]:
    """Where the k nearest rows begin, and their radius. They move up from `low` while the next is nearer."""
    high, stride = low, 1
    while high < len(x) - k and x[high + k] - query < query - x[high]:
        low, high, stride = high + 1, min(high + stride, len(x) - k), 2 * stride
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if x[middle + k] - query < query - x[middle] else (low, middle)
    return low, max(query - x[low], x[low + k - 1] - query)


@compiled_as_written
def nearest_on_line(x: Floats, queries: Floats, aboves: Integers, count: int) -> Integers:
    """The `count` nearest of the ascending x, nearest first. `aboves` are the queries' places among them."""
    nearest = np.empty((len(queries), count), np.int64)
    for j in range(len(queries)):
        below, above = aboves[j] - 1, aboves[j]
        for place in range(count):
            if above == len(x) or (below >= 0 and queries[j] - x[below] <= x[above] - queries[j]):
                nearest[j, place], below = below, below - 1
            else:
                nearest[j, place], above = above, above + 1
    return nearest
