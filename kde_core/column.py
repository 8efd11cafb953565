"""One axis of a sample in ascending order, and its statistics."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kde_core import work
from kde_core.arrays import Flags, Floats, or_empty
from kde_core.sums.gaps import nearest_gaps, spread_ties
from kde_core.sums.line_neighbours import kth_of_ascending
from kde_core.sums.ordering import ascending

_BLOCK = 1 << 14
_SAMPLE = 1000


@dataclass(frozen=True)
class Column:
    """Ascending `values`, with positive `weights` of at most 1, or None for equal ones."""

    values: Floats
    weights: Floats | None = None

    @classmethod
    def of(cls, values: Floats, weights: Floats | None = None) -> "Column":
        """From rows in any order."""
        if weights is None:
            return cls(np.sort(values))
        order = ascending(values)
        return cls(np.ascontiguousarray(values[order]), weights[order] / weights.max())

    @classmethod
    def of_axes(cls, x: Floats, weights: Floats | None = None) -> list["Column"]:
        """One for each axis of x, of shape (n, d)."""
        with work.stage(0.1):
            pieces = work.in_pieces(
                x.shape[1], 1e-8 * x.size, lambda a, b: [cls.of(axis, weights) for axis in x.T[a:b]]
            )
        return [column for piece in pieces for column in piece]

    def between(self, start: int, stop: int) -> "Column":
        """The rows from `start` up to `stop`."""
        return self if stop - start == len(self.values) else self.only(slice(start, stop))

    def only(self, rows: slice | Flags) -> "Column":
        """Some of the rows."""
        weights = None if self.weights is None else self.weights[rows]
        return Column(self.values[rows], None if weights is None else weights / weights.max())

    @cached_property
    def total(self) -> float:
        return float(len(self.values) if self.weights is None else self.weights.sum())

    @cached_property
    def n(self) -> float:
        """Kish's effective number of rows."""
        return self.total if self.weights is None else self.total**2 / float(np.square(self.weights).sum())

    @property
    def range(self) -> float:
        return float(self.values[-1] - self.values[0])

    @property
    def has_spread(self) -> bool:
        """Whether there are different values, and the weight is not all but wholly on one row."""
        return self.range > 0 and self.n > 1 + 1e-9

    @cached_property
    def sd(self) -> float:
        """The standard deviation, with divisor n - 1."""
        if not self.has_spread:
            return 0.0
        # From the median, which is within one sd of the mean, and in units of the range, so that nothing
        # cancels, overflows or vanishes. Blocks keep the temporaries in the cache.
        centre, first, second = self.quantile(0.5), 0.0, 0.0
        for start in range(0, len(self.values), _BLOCK):
            deviations = (self.values[start : start + _BLOCK] - centre) / self.range
            weighted = (
                deviations if self.weights is None else deviations * self.weights[start : start + _BLOCK]
            )
            first, second = first + weighted.sum(), second + (weighted * deviations).sum()
        variance = second / self.total - (first / self.total) ** 2
        return self.range * math.sqrt(variance * self.n / (self.n - 1))

    @cached_property
    def iqr(self) -> float:
        return self.quantile(0.75) - self.quantile(0.25)

    @cached_property
    def mad(self) -> float:
        """The median distance from the median."""
        centre, rows = np.array([self.quantile(0.5)]), len(self.values)
        if self.weights is not None:
            return Column.of(np.abs(self.values - centre), self.weights).quantile(0.5)
        lower, upper = (kth_of_ascending(self.values, centre, k)[0] for k in ((rows + 1) // 2, rows // 2 + 1))
        return float(lower + upper) / 2

    def quantile(self, share: float) -> float:
        """R's type 7: the mean of the step quantile function over one effective row's stretch of weight."""
        start = (self.n - 1) * share
        if self.weights is None:
            first = int(start)
            inside = np.array([first + 1 - start, start - first])[: len(self.values) - first]
        else:
            first = int(np.searchsorted(self._ranks, start, side="right"))
            last = int(np.searchsorted(self._ranks, start + 1))
            inside = np.diff(np.minimum(self._ranks[first : last + 1], start + 1), prepend=start)
        values = self.values[first : first + len(inside)]
        return float(values[0] + np.sum(inside * (values - values[0])))

    def marks(self, count: int) -> Floats:
        """The values at which the weight passes `count` evenly spaced shares, from 0 to 1."""
        if self.weights is None:
            return self.values[np.ceil(np.linspace(0, len(self.values), count)).clip(1).astype(np.int64) - 1]
        return self.values[np.searchsorted(self._ranks, np.linspace(0, self._ranks[-1], count))]

    def gaps(self) -> Floats:
        """Each row's distance to the nearest distinct value."""
        return nearest_gaps(self.values, np.empty(len(self.values)))

    def untied(self) -> tuple[Floats, Floats | None]:
        """The values, with equal ones spread evenly over their gap, and the weights that go with them."""
        if (self.values[1:] != self.values[:-1]).all():
            return self.values, self.weights
        weights = or_empty(self.weights).copy()
        values = spread_ties(self.values, weights, np.empty(len(self.values)))
        return values, None if self.weights is None else weights

    @cached_property
    def _ranks(self) -> Floats:
        """The weight up to and with each row, in effective rows."""
        assert self.weights is not None
        return np.cumsum(self.weights) * (self.n / self.total)


def median(values: Floats) -> float:
    """The median, by one partition of `values` in place: several times as fast as `np.median`."""
    middle, sample = len(values) // 2, np.sort(values[:: len(values) // _SAMPLE + 1])
    guess = sample[len(sample) // 2]
    # Ties slow a partition tenfold, but then the middle value is easy to guess.
    if np.count_nonzero(sample == guess) > 2 and (
        max(np.count_nonzero(values < guess), np.count_nonzero(values > guess)) < len(values) / 2
    ):
        return float(guess)
    values.partition(middle)
    return float(values[middle] if len(values) % 2 else (values[:middle].max() + values[middle]) / 2)


def axis_name(axis: int, dims: int) -> str:
    """What messages call an axis."""
    return "x" if dims == 1 else f"column {axis + 1} of x"
