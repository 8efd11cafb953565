"""Rows with the same x, merged into one. A least-squares fit cannot tell the difference, and ties then cost nothing."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from kde_core.arrays import Floats, Integers
from kde_core.sums.line_neighbours import nearest_on_line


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
    _trees: dict[bytes, Any] = field(default_factory=dict)

    @classmethod
    def of(
        cls, x: Floats, firsts: Integers, weights: Floats, z: Floats, noise_channels: Floats
    ) -> "WeightedSites":
        """From rows in which those with the same x are runs that begin at `firsts`."""
        responses = np.zeros((len(firsts), 2 + len(noise_channels)))
        with np.errstate(divide="ignore", invalid="ignore"):
            if len(firsts) == len(x):
                points, totals, responses[:, 0] = x, weights, z
            else:
                points, totals = x[firsts], np.add.reduceat(weights, firsts)
                responses[:, 0] = np.add.reduceat(weights * z, firsts) / totals
                deviations = z - np.repeat(responses[:, 0], np.diff(firsts, append=len(x)))
                responses[:, 1] = np.add.reduceat(weights * deviations**2, firsts) / totals
            responses[:, 2:] = (np.add.reduceat(noise_channels, firsts, axis=1) / totals / totals).T
        if not totals.all():
            points, totals, responses = (values[totals > 0] for values in (points, totals, responses))
        size = np.array([np.ptp(axis) or 1.0 for axis in points.T])
        return cls(points, totals, responses, float(totals.sum()), size)

    def nearest(self, queries: Floats, bandwidth: Floats, count: int) -> Integers:
        """The `count` sites nearest to each query, nearest first, each axis measured in its bandwidth."""
        if len(bandwidth) == 1:
            x, at = self.points[:, 0], queries[:, 0]
            return nearest_on_line(x, at, np.searchsorted(x, at), count)
        from scipy.spatial import KDTree

        # The candidates of a search differ in size, but mostly not in shape, and so share a tree.
        shape = (bandwidth / bandwidth.max()).astype(np.float32)
        origin, unit = self.points[len(self.points) // 2], shape * np.max(self.size / shape)
        if (key := shape.tobytes()) not in self._trees:
            self._trees.clear()
            self._trees[key] = KDTree((self.points - origin) / unit, balanced_tree=False)
        found: Integers = self._trees[key].query((queries - origin) / unit, k=count)[1]
        return found.reshape(len(queries), count)
