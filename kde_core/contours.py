"""Contours of a density in two dimensions, by the share of the probability that each encloses."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from kde_core.arrays import Floats

DEFAULT_SHARES = (0.5, 0.8, 0.95)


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

    Cells are added from the highest down until they hold the share. A region that meets the grid's edge
    is closed along it.
    """
    import contourpy

    first, second = (
        np.gradient(axis) * np.pad(np.ones(len(axis) - 2), 1, constant_values=0.5) for axis in axes
    )
    order = np.argsort(density, axis=None)[::-1][: np.count_nonzero(density)]
    heights, masses = density.ravel()[order], (density * first[:, None] * second).ravel()[order]
    enclosed = np.cumsum(masses) - masses / 2  # A contour through a cell's centre takes in half of it.
    tracer = contourpy.contour_generator(axes[0], axes[1], density.T, fill_type="OuterOffset")
    contours = []
    for share in shares:
        if share <= masses.sum():
            level = float(np.interp(share, enclosed, heights))
            # Just below, so that a plateau at this very level is inside.
            regions = zip(*tracer.filled(level * (1 - 1e-9), np.inf), strict=True)
            polygons = (ring for points, starts in regions for ring in np.split(points, starts[1:-1]))
            contours.append(Contour(float(share), level, tuple(polygons)))
    return tuple(contours)
