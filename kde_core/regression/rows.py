"""The rows of a regression, in the forms that its steps need, each built when first asked for."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from kde_core.arrays import Floats, Integers
from kde_core.inputs import Sample
from kde_core.regression.sites import WeightedSites
from kde_core.sums.ordering import Order, ascending, run_starts
from kde_core.sums.sites import Sites

CENTRE_ROWS = 101


@dataclass(frozen=True)
class Rows:
    """x (n, d) with its `extent`, y, and weights in [0, 1] or None for ones.

    Fits are made on z = (y - centre) / scale, so that y's offset and size cost no digits. `noise` estimates
    each row's variance of z, for a band.
    """

    x: Floats
    extent: tuple[Floats, Floats]
    y: Floats
    centre: float
    scale: float
    weights: Floats | None = None
    noise: Floats | None = None

    @classmethod
    def of(cls, sample: Sample, responses: Sample) -> "Rows":
        """From the x that count, and the y of all rows."""
        y, scale = responses.x[:, 0], float(responses.high[0] - responses.low[0])
        if sample.kept is not None:
            y = y[sample.kept]
            scale = float(np.ptp(y))
        # A median, so that an outlier does not push every other z far from 0.
        some = np.sort(y[:: len(y) // CENTRE_ROWS + 1])
        centre = float(some[len(some) // 2])
        return cls(sample.x, (sample.low, sample.high), y, centre, scale or 1.0, sample.weights)

    @property
    def dims(self) -> int:
        return int(self.x.shape[1])

    @cached_property
    def z(self) -> Floats:
        return (self.y - self.centre) / self.scale

    @cached_property
    def w(self) -> Floats:
        """The weights, also where they are all 1."""
        return np.ones(len(self.y)) if self.weights is None else self.weights

    @cached_property
    def order(self) -> Order:
        """Sorts the rows by the first axis, and brings those with the same x together."""
        order = ascending(self.x[:, 0])
        if self.dims == 1 or len(run_starts(self.x[order, :1])) == len(self.x):
            return order
        # Sites are numbered as they first appear, and so in the order of the first axis.
        indices = np.arange(len(self.x))[order]
        return indices[ascending(Sites.distinct(self.x.take(indices, axis=0)).of_row.astype(np.float64))]

    @cached_property
    def in_order(self) -> "Rows":
        """The same rows, in that order."""
        if isinstance(self.order, slice):
            return self
        weights, noise = (
            None if values is None else values[self.order] for values in (self.weights, self.noise)
        )
        return replace(
            self, x=self.x.take(self.order, axis=0), y=self.y[self.order], weights=weights, noise=noise
        )

    @cached_property
    def firsts(self) -> Integers:
        """For rows in order, the first at each distinct x."""
        return run_starts(self.x)

    @cached_property
    def distinct(self) -> Floats:
        """For rows in order, the distinct x."""
        return self.x if len(self.firsts) == len(self.x) else self.x[self.firsts]

    @cached_property
    def sites(self) -> WeightedSites:
        """For rows in order, one for each distinct x that has any weight."""
        return WeightedSites.of(self.x, self.firsts, self.w, self.z, self.noise)

    def for_each_row(self, values: Floats) -> Floats:
        """`values`, whose last axis runs over the distinct x, repeated for the rows at each."""
        if len(self.firsts) == len(self.x):
            return values
        return np.repeat(values, np.diff(self.firsts, append=len(self.x)), axis=-1)
