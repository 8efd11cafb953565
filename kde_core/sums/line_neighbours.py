"""Nearest rows on a line. They are a stretch of the sorted rows, so k costs nothing however large it is."""

from dataclasses import dataclass

import numpy as np

from kde_core import work
from kde_core.arrays import Floats, Integers
from kde_core.sums.compiler import compiled_as_written
from kde_core.sums.ordering import ascending, just_above, positions, restored

SECONDS_A_QUERY = 3e-8


def kth_on_line(x: Floats, queries: Floats, k: int) -> Floats:
    """The distance from each query to its k-th nearest row."""
    x, order = x[ascending(x)], ascending(queries)
    queries = queries[order]
    pieces = work.in_pieces(
        len(queries), SECONDS_A_QUERY * len(queries), lambda a, b: _kth(x, queries[a:b], k)
    )
    return restored(np.concatenate(pieces), order)


@dataclass(frozen=True)
class LineTotals:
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

        def piece(start: int, stop: int) -> None:
            at = queries[start:stop]
            radii = _kth(self.x, at, k)
            edges = (-radii, just_above(-radii), radii, just_above(radii))
            first, inner, outer, last = (positions(self.x, at, offsets) for offsets in edges)
            tied = radii == 0  # Then no row is inside, and a row left out is one of those on the edge.
            inner = np.where(tied, outer, inner)
            within, edge = (
                self._between(inner, outer),
                self._between(first, inner) + self._between(outer, last),
            )
            places, rivals = k - (outer - inner), (last - first) - (outer - inner)
            if leave_out:
                own = self.channels[:, start:stop]
                within, edge, places, rivals = (
                    within - own * ~tied,
                    edge - own * tied,
                    places - tied,
                    rivals - tied,
                )
            sums[:, start:stop] = within + edge * (places / rivals)

        work.in_pieces(len(queries), 20 * SECONDS_A_QUERY * len(queries), piece)
        return sums

    def _between(self, starts: Integers, stops: Integers) -> Floats:
        coarse, fine = (
            sums.take(stops, axis=0) - sums.take(starts, axis=0) for sums in (self.totals, self.roundings)
        )
        return np.transpose(coarse + fine)


@compiled_as_written
def _kth(x: Floats, queries: Floats, k: int) -> Floats:
    """For ascending x and queries. The stretch of k rows moves up while the row past it is the nearer."""
    radii, low = np.empty(len(queries)), 0
    for j, query in enumerate(queries):
        high, stride = low, 1
        while high < len(x) - k and x[high + k] - query < query - x[high]:
            low, high, stride = high + 1, min(high + stride, len(x) - k), 2 * stride
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if x[middle + k] - query < query - x[middle] else (low, middle)
        radii[j] = max(query - x[low], x[low + k - 1] - query)
    return radii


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
