"""Populations in one dimension: a density's peaks, the valleys between them, and each region's rows.

The density is searched on a mesh of its own, so the answer does not depend on where it is displayed.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np

from kde_core import work
from kde_core.arrays import Floats, Integers
from kde_core.inputs import LARGEST, Sample
from kde_core.sums.tally import tally

STANDARD_ERRORS = 3
STEPS = 8  # Of the mesh, to a bandwidth.
CLOSER = 128  # Steps to one of those, around a peak or a valley.
STENCIL = np.arange(-5, 7)  # A polynomial through these points is within 1e-11 of a Gaussian estimate.
EVEN_MESH_POINTS = 4_096  # Data that would need more is meshed only where it is crowded.
MOST_CELLS = 20_000
FLAT = 1e-10  # Heights closer than this share of the highest are one height: rounding makes no peaks.


@dataclass(frozen=True)
class Peak:
    """`prominence` is how far the density must fall on the way to any higher peak."""

    location: float
    density: float
    prominence: float


@dataclass(frozen=True)
class Valley:
    location: float
    density: float


@dataclass(frozen=True)
class Region:
    """The rows from `low` up to the next region, and their share of the weight."""

    low: float
    high: float
    count: int
    share: float


@dataclass(frozen=True)
class Search:
    """What counts as a peak: a prominence over this share of the tallest peak from `low` to `high`."""

    prominence: float
    low: float = -math.inf
    high: float = math.inf


def find_peaks(
    sample: Sample,
    density: Callable[[Floats], Floats],
    bandwidth: float,
    roughness: float,
    search: Search,
    support: Floats | None = None,
    gaussian: bool = False,
) -> tuple[tuple[Peak, ...], tuple[Valley, ...]]:
    """The maxima that stand out in `density`, an estimate from `sample`, and the lowest points between.

    A prominence must also exceed three standard errors, sqrt((f_peak + f_col) R(K) / (n h)), where R(K) is
    `roughness`. Locations are good to a thousandth of the bandwidth. A flat extreme is placed at its middle.
    A plain `gaussian` estimate is so smooth that the mesh alone tells its values in between.
    """
    noise = roughness / (sample.effective_n * bandwidth)
    mesh = _mesh(sample, bandwidth, search)
    mesh = mesh if support is None else np.unique(mesh.clip(*support))
    with work.stage(0.6):
        terrain = _Terrain(mesh, density(mesh))
    peaks, _ = terrain.peaks(search, noise)
    if not len(peaks):
        return (), ()
    steps = terrain.steps_to(np.append(peaks, terrain.valleys(peaks)))
    closer = _divided(mesh, steps, CLOSER)
    values = terrain.interpolated(steps, bandwidth / STEPS) if gaussian else None
    mesh, kept = np.unique(np.append(mesh, closer), return_index=True)
    terrain = _Terrain(mesh, np.append(terrain.values, density(closer) if values is None else values)[kept])
    peaks, prominences = terrain.peaks(search, noise)
    found = zip(peaks, prominences.tolist(), strict=True)
    return (
        tuple(Peak(*terrain.point(run), prominence) for run, prominence in found),
        tuple(Valley(*terrain.point(run)) for run in terrain.valleys(peaks)),
    )


def split_regions(sample: Sample, thresholds: Floats) -> tuple[Region, ...]:
    """All rows, parted at rising `thresholds`. A row at a threshold lies above it."""
    x = sample.x[:, 0]
    edges = np.concatenate(
        [[thresholds.min(initial=sample.low[0])], thresholds, [thresholds.max(initial=sample.high[0])]]
    )
    counts = tally(x, None, edges) if len(thresholds) else np.array([sample.n])
    weights = counts if sample.weights is None else tally(x, sample.weights, edges)
    shares = weights / weights.sum()
    return tuple(map(Region, edges[:-1].tolist(), edges[1:].tolist(), map(int, counts), shares.tolist()))


class _Terrain:
    """A density on a rising mesh, as runs of points of one height."""

    def __init__(self, mesh: Floats, values: Floats) -> None:
        self.mesh, self.values = mesh, values
        levels = np.rint(values / (values.max() or 1.0) / FLAT)
        self.firsts = np.flatnonzero(np.diff(levels, prepend=-1.0))
        self.lasts = np.append(self.firsts[1:], len(mesh)) - 1
        self.places = (mesh[self.firsts] + mesh[self.lasts]) / 2
        self.levels, self.heights = levels[self.firsts], values[(self.firsts + self.lasts) // 2]

    def point(self, run: int) -> tuple[float, float]:
        return float(self.places[run]), float(self.heights[run])

    def peaks(self, search: Search, noise: float) -> tuple[Integers, Floats]:
        """The runs that are peaks, and their prominences. `noise` times a density is its variance."""
        rises = np.diff(self.levels, prepend=0.0, append=0.0) > 0
        tops = np.flatnonzero(rises[:-1] & ~rises[1:])
        heights = self.heights[tops]
        dips = np.minimum.reduceat(self.heights, tops)[:-1].tolist()
        ranks = np.argsort(np.argsort(self.levels[tops], kind="stable")).tolist()  # Of twins, one is higher.
        cols = np.maximum(_cols(ranks, dips), _cols(ranks[::-1], dips[::-1])[::-1])
        sought = (search.low <= self.places[tops]) & (self.places[tops] <= search.high)
        errors = np.sqrt(heights + cols) * math.sqrt(noise)
        least = np.maximum(search.prominence * heights.max(where=sought, initial=0), STANDARD_ERRORS * errors)
        chosen = sought & (heights - cols > least)
        return tops[chosen], (heights - cols)[chosen]

    def valleys(self, peaks: Integers) -> Integers:
        """The lowest run between each two peaks: of several as low, the widest."""
        runs = []
        for left, right in pairwise(peaks):
            levels = self.levels[left:right]
            lowest = left + np.flatnonzero(levels == levels.min())
            runs.append(lowest[np.argmax(self.mesh[self.lasts[lowest]] - self.mesh[self.firsts[lowest]])])
        return np.array(runs, dtype=np.int64)

    def steps_to(self, runs: Integers) -> Integers:
        """The steps of the mesh that lead to and from these runs, each by the point that it starts at."""
        steps = np.union1d(self.firsts[runs] - 1, self.lasts[runs])
        return steps[(steps >= 0) & (steps < len(self.mesh) - 1)]

    def interpolated(self, steps: Integers, widest: float) -> Floats | None:
        """Values at the closer points of `steps`, if the mesh around each is even and `widest` at most."""
        near = steps[:, None] + STENCIL
        if near.min(initial=0) < 0 or near.max(initial=0) >= len(self.mesh):
            return None
        widths = np.diff(self.mesh[near])
        if np.any(widths > 1.001 * widest) or np.any(np.ptp(widths, axis=1) > 1e-9 * widest):
            return None
        return np.ravel(self.values[near] @ _lagrange_weights()).clip(min=0.0)


@cache
def _lagrange_weights() -> Floats:
    """The weight of each point of `STENCIL` at each closer point between 0 and 1."""
    t = np.arange(1, CLOSER) / CLOSER
    return np.array([math.prod((t - j) / (i - j) for j in STENCIL if j != i) for i in STENCIL])


def _cols(ranks: list[int], dips: list[float]) -> list[float]:
    """For each maximum, the lowest point on the way left to a higher one, or 0 if there is none."""
    cols: list[float] = []
    higher: list[int] = []
    for top, lowest in zip(range(len(ranks)), [0.0, *dips], strict=False):
        while higher and ranks[higher[-1]] < ranks[top]:
            lowest = min(lowest, cols[higher.pop()])
        cols.append(lowest)
        higher.append(top)
    return cols


def _mesh(sample: Sample, bandwidth: float, search: Search) -> Floats:
    """Rising points that resolve the density wherever it could have a peak, and sample it in between."""
    low, high = float(sample.low[0]) - bandwidth, float(sample.high[0]) + bandwidth
    if (steps := (high - low) / bandwidth * STEPS) <= EVEN_MESH_POINTS:
        return np.linspace(low, high, 2 * math.ceil(steps / 2) + 1)
    origin, cells = _crowded_cells(sample, bandwidth, search)
    near = np.unique(cells[:, None] + np.arange(-2, 3))
    mesh = np.unique(origin + bandwidth * (near[:, None] + np.arange(STEPS) / STEPS))
    gaps = np.flatnonzero(np.diff(mesh) > bandwidth / 2)
    return np.union1d(mesh, _divided(mesh, gaps, max(2, EVEN_MESH_POINTS // (len(gaps) + 8))))


def _crowded_cells(sample: Sample, bandwidth: float, search: Search) -> tuple[float, Floats]:
    """The cells, a bandwidth wide and counted from an origin, that hold enough weight to make a peak."""
    column = sample.columns[0]
    x = column.values
    origin = float(x[len(x) // 2])
    cells = x - origin
    with np.errstate(over="ignore"):
        np.floor(np.divide(cells, bandwidth, out=cells), out=cells)
    starts = np.flatnonzero(np.append(True, cells[1:] != cells[:-1]))
    weights = column.weights
    loads = np.diff(starts, append=len(x)) if weights is None else np.add.reduceat(weights, starts)
    sought = (search.low - bandwidth <= x[starts]) & (x[starts] <= search.high + bandwidth)
    crowded = np.flatnonzero(loads >= search.prominence / 8 * loads.max(where=sought, initial=0))
    heaviest = crowded[np.argsort(loads[crowded])[-MOST_CELLS:]]
    return origin, cells[starts[heaviest]].clip(-LARGEST, LARGEST)


def _divided(mesh: Floats, steps: Integers, parts: int) -> Floats:
    """The points that cut each of these steps of a mesh into even parts."""
    return (mesh[steps, None] + np.outer(mesh[steps + 1] - mesh[steps], np.arange(1, parts) / parts)).ravel()
