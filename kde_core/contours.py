"""Contours of a density in two dimensions, by the share of the probability that each encloses."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from kde_core.arrays import Floats

DEFAULT_SHARES = (0.5, 0.8, 0.95)
PLATEAU = 1e-6  # Heights that differ by less than this share are one height.


@dataclass(frozen=True)
class Contour:
    """The smallest region that holds `share` of the probability: where the density is at least `level`.

    Each polygon has shape (k, 2) and ends where it starts. Outlines run anticlockwise and holes clockwise.
    """

    share: float
    level: float
    polygons: tuple[Floats, ...]


def find_contours(axes: tuple[Floats, ...], density: Floats, shares: Iterable[float]) -> tuple[Contour, ...]:
    """The contours of a density on an even grid. A share that the grid does not hold has none.

    A region that meets the grid's edge is closed along it.
    """
    import contourpy

    if not 0 < (top := float(density.max())) < np.inf:
        return ()
    levels, enclosed = _mass_above(axes, density / top, top)
    tracer = contourpy.contour_generator(axes[0], axes[1], density.T / top, fill_type="OuterOffset")
    contours = []
    for share in shares:
        if share <= enclosed[-1]:
            level = min(float(np.interp(share, enclosed, levels)), 1.0)
            # Just below, so that a plateau at this very level is inside.
            regions = zip(*tracer.filled(level * (1 - PLATEAU), np.inf), strict=True)
            polygons = (ring for points, starts in regions for ring in np.split(points, starts[1:-1]))
            contours.append(Contour(float(share), level * top, tuple(polygons)))
    return tuple(contours)


def _mass_above(axes: tuple[Floats, ...], heights: Floats, unit: float) -> tuple[Floats, Floats]:
    """Falling levels, and the probability where the density, `heights` times `unit`, is above each.

    A cell comes in by degrees, as the level falls through the heights that its slope spans. Counting it whole
    or not at all would err many times more.
    """
    first, second = (np.diff(axis, prepend=axis[0]) / 2 + np.diff(axis, append=axis[-1]) / 2 for axis in axes)
    cells = heights > PLATEAU**2
    masses = (heights * (unit * first[:, None]) * second)[cells]
    spans = np.hypot(*np.gradient(heights))[cells].clip(PLATEAU * heights[cells], 2 * heights[cells])
    levels = np.append(heights[cells] + spans / 2, heights[cells] - spans / 2)
    order = np.argsort(-levels)
    rates = np.cumsum(np.append(masses / spans, -masses / spans)[order])
    return levels[order], np.append(0.0, np.cumsum(rates[:-1] * -np.diff(levels[order])))
