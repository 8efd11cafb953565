"""Where an estimate is evaluated: on a grid, at given points, or at the data."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kde_core.arrays import Floats
from kde_core.inputs import Numbers, Sample, as_numbers, as_per_axis, as_rows, read_values
from kde_core.problems import InputError
from kde_core.sums.problem import Queries

At = ArrayLike | Literal["data"] | None

MAX_GRID_POINTS = 4_194_304
# By dimension, the points on each axis of a default grid: as a rule, and at most, where the data need more.
DEFAULT_POINTS = {1: (512, 16_384), 2: (128, 512), 3: (32, 64)}
DEFAULT_GROWTH = 4  # Between the usual number of points in all and the most.
NEGLIGIBLE_SHARE = 1e-3  # A default grid does not grow to take in less of the data than this.


@dataclass(frozen=True)
class Grid:
    """Evenly spaced points from `min` to `max`. Each is a number or one per axis; None fits the data."""

    min: ArrayLike | None = None
    max: ArrayLike | None = None
    points: ArrayLike | None = None


@dataclass(frozen=True)
class Band:
    """A pointwise confidence band."""

    lower: Floats
    upper: Floats


@dataclass(frozen=True)
class Target:
    """The options `grid` and `at`, checked but not yet fitted to the data. `count` counts the points."""

    count: int
    at: Numbers | None = None
    at_data: bool = False
    low: Floats | None = None
    high: Floats | None = None
    points: tuple[int, ...] | None = None

    @property
    def on_grid(self) -> bool:
        return self.at is None

    @property
    def likely_count(self) -> int:
        """For estimates of cost: on skewed or clustered data, a default grid has more points."""
        return self.count * (DEFAULT_GROWTH if self.on_grid and self.points is None else 1)

    def queries(
        self,
        sample: Sample,
        *,
        margin: Floats | float = 0.0,
        step: Floats | None = None,
        bounds: Floats | None = None,
    ) -> Queries:
        """The points themselves. At the data, they are all the rows given, those of weight 0 too.

        Ends of a grid that were not given lie `margin` beyond the data, within `bounds`, of shape (d, 2).
        With a `step`, such a grid is at least that fine, and covers the bulk of the data if it cannot cover
        all.
        """
        if self.at is not None:
            return Queries(sample.x if self.at_data and sample.kept is None else read_values("at", self.at))
        margins = np.broadcast_to(margin, sample.dims)
        axes = []
        for axis in range(sample.dims):
            usual, most = DEFAULT_POINTS.get(sample.dims, DEFAULT_POINTS[3])
            low, high = sample.low[axis], sample.high[axis]
            if step is not None and (self.low is None or self.high is None):
                low, high = _bulk(sample, axis, (most - 1) * step[axis] - 2 * margins[axis])
            low, high = low - margins[axis], high + margins[axis]
            if low == high:
                low, high = low - max(0.5, 1e-9 * abs(low)), high + max(0.5, 1e-9 * abs(high))
            if bounds is not None:
                low, high = max(low, bounds[axis, 0]), min(high, bounds[axis, 1])
            low = low if self.low is None else self.low[axis]
            high = high if self.high is None else self.high[axis]
            _check_ends(low, high)
            needed = usual if step is None else min(float(high - low) / float(step[axis]) + 1, most)
            points = self.points[axis] if self.points else max(usual, math.ceil(needed))
            axes.append(np.linspace(low, high, points))
        return Queries(tuple(axes))

    def queries_without_bandwidth(self, sample: Sample) -> Queries:
        """`queries`, with the margin and step of a grid taken from the spread of the data."""
        if self.at is not None:
            return self.queries(sample)
        lower, upper = np.quantile(sample.x, [0.1, 0.9], axis=0)
        spread = np.where(lower < upper, upper - lower, (sample.high - sample.low) / 2)
        return self.queries(sample, margin=spread / 8, step=np.where(spread > 0, spread, 1.0) / 25)


def as_target(grid: Grid | None, at: At, x: Numbers) -> Target:
    """Check `grid` and `at` against the shape of x, which is (n, d). No values of x or `at` are read."""
    dims = x.shape[1]
    if at is None:
        return _grid_target(Grid() if grid is None else grid, dims)
    if grid is not None:
        raise InputError("at", "grid and at both say where to evaluate. Give only one of them.")
    if isinstance(at, str):
        if at != "data":
            raise InputError("at", f'at must be points or "data", not {at!r}.')
        return Target(len(x), at=x, at_data=True)
    points = as_rows("at", at)
    if points.shape[1] != dims:
        raise InputError(
            "at", f"x has {dims} columns but at has {points.shape[1]}. Give at as rows like those of x."
        )
    return Target(len(points), at=points)


def shaped(queries: Queries, values: NDArray[Any]) -> NDArray[Any]:
    """Values with one row for each point, nested in axis order if the points are a grid."""
    return values.reshape(*queries.shape, *values.shape[1:])


def reported_points(queries: Queries) -> Floats | None:
    """A result's `at`: shape (m,) in one dimension, else (m, d), and None on a grid."""
    if queries.axes is not None:
        return None
    return (queries.points[:, 0] if queries.points.shape[1] == 1 else queries.points).copy()


def _grid_target(grid: Grid, dims: int) -> Target:
    if not isinstance(grid, Grid):
        raise InputError("grid", "grid must be a Grid(min, max, points). To give the points, use at.")
    low = None if grid.min is None else as_per_axis("grid/min", grid.min, dims)
    high = None if grid.max is None else as_per_axis("grid/max", grid.max, dims)
    if low is not None and high is not None:
        for ends in zip(low, high, strict=True):
            _check_ends(*ends)
    if grid.points is None:
        if dims not in DEFAULT_POINTS:
            raise InputError("at", f'{dims} dimensions have no default grid. Give at: points, or "data".')
        return Target(DEFAULT_POINTS[dims][0] ** dims, low=low, high=high)
    sizes = as_per_axis("grid/points", as_numbers("grid/points", grid.points), dims)
    if (sizes < 2).any() or (sizes % 1).any():
        raise InputError("grid/points", "grid points must be whole numbers of at least 2.")
    points = tuple(map(int, sizes))
    if math.prod(points) > MAX_GRID_POINTS:
        raise InputError(
            "grid/points", f"A grid can have {MAX_GRID_POINTS:,} points in all. Ask for fewer, or use at."
        )
    return Target(math.prod(points), low=low, high=high, points=points)


def _check_ends(low: float, high: float) -> None:
    if not low < high:
        raise InputError("grid", f"The grid would run from {low:g} to {high:g}. Give a min below its max.")


def _bulk(sample: Sample, axis: int, widest: float) -> tuple[float, float]:
    """The ends of the data on an axis or, if they are far apart, of a stretch with most of the weight."""
    low, high = sample.low[axis], sample.high[axis]
    if high - low <= widest / 4:
        return low, high
    marks, stretches = sample.columns[axis].marks(8193), []
    for width in widest / np.array([16, 8, 4, 2, 1]):
        held = np.searchsorted(marks, marks + width, side="right") - np.arange(len(marks))
        first = int(np.argmax(held))
        stretches.append((held[first] / len(marks), marks[first], marks[first + held[first] - 1]))
    enough = stretches[-1][0] - NEGLIGIBLE_SHARE
    return next((low, high) for share, low, high in stretches if share >= enough)
