"""Rows with the same x, merged into one. Least squares cannot tell, and ties then cost nothing."""

from dataclasses import dataclass, field

import numpy as np

from kde_core import work
from kde_core.arrays import Floats, Integers
from kde_core.sums.line_neighbours import nearest_on_line
from kde_core.sums.neighbours import Finder, finder_among

FAR = 1e100  # Its square does not overflow.


@dataclass(frozen=True)
class WeightedSites:
    """Distinct `points` (m, d) with positive `weights`.

    `responses` (m, 2 or 4) holds the mean and the variance of z at each, and that mean's gains, for a band.
    """

    points: Floats
    weights: Floats
    responses: Floats
    total: float
    size: Floats  # Of the points' extent on each axis, or 1 where they have none.
    _trees: dict[bytes, Finder] = field(default_factory=dict)

    @classmethod
    def of(
        cls, x: Floats, firsts: Integers, weights: Floats, z: Floats, noise: Floats | None
    ) -> "WeightedSites":
        """From rows in which those with the same x are runs that begin at `firsts`."""
        responses = np.zeros((len(firsts), 2 if noise is None else 4))
        with np.errstate(divide="ignore", invalid="ignore"):
            if len(firsts) == len(x):
                points, totals, responses[:, 0] = x, weights, z
            else:
                points, totals = x[firsts], np.add.reduceat(weights, firsts)
                responses[:, 0] = np.add.reduceat(weights * z, firsts) / totals
                deviations = z - np.repeat(responses[:, 0], np.diff(firsts, append=len(x)))
                responses[:, 1] = np.add.reduceat(weights * deviations**2, firsts) / totals
            if noise is not None:
                squares = np.add.reduceat([weights**2, weights**2 * noise], firsts, axis=1)
                responses[:, 2:] = (squares / totals / totals).T
        if not totals.all():
            points, totals, responses = (values[totals > 0] for values in (points, totals, responses))
        size = np.array([np.ptp(axis) or 1.0 for axis in points.T])
        return cls(points, totals, responses, float(totals.sum()), size)

    def nearest(self, at: Floats, bandwidth: Floats) -> Floats:
        """The point of the site nearest to each query."""
        find = self.finder(bandwidth)
        with work.stage(0):
            found = work.in_pieces(len(at), 1e-6 * at.size, lambda start, stop: find(at[start:stop], 1))
        return self.points.take(np.concatenate(found)[:, 0], axis=0)

    def finder(self, bandwidth: Floats) -> Finder:
        """Finds the nearest sites to each query, nearest first, each axis measured in its bandwidth."""
        if len(bandwidth) == 1:
            x = self.points[:, 0]
            return lambda at, count: nearest_on_line(x, at[:, 0], np.searchsorted(x, at[:, 0]), count)
        # The candidates of a search differ in size, but mostly not in shape, and so share a tree.
        logs = np.log(bandwidth) - np.log(self.size)
        shape = np.minimum(logs - logs.min(), np.log(FAR)).round(6)
        origin, stretch = self.points[len(self.points) // 2], np.exp(-shape) / self.size
        if (key := shape.tobytes()) not in self._trees:
            self._trees.clear()
            self._trees[key] = finder_among((self.points - origin) * stretch)
        find = self._trees[key]
        return lambda at, count: find(((at - origin) * stretch).clip(-FAR, FAR), count)
