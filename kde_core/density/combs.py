"""Rounding that is coarser in some places than in others, as on a logarithmic amplifier's 1,024 levels.

A bandwidth that suits most rows then leaves a comb in the density where the levels lie far apart. The dips
between its teeth come from the instrument, and part no populations.
"""

from collections.abc import Callable

import numpy as np

from kde_core.arrays import Floats
from kde_core.bandwidth.guards import resolution
from kde_core.density.smoother import Smoother

GLANCE_ROWS = 1_000  # Rounded data shows ties among this many rows.
FEWEST_GAPS = 4
ALIKE = 1.8  # Neighbouring gaps between levels differ by less than this factor; a missing level doubles one.


def comb_gaps(smoother: Smoother) -> Floats:
    """The (low, high) of each gap between neighbouring levels that the kernel is too narrow to fill.

    There are none if it is too narrow for most rows: whoever chose that bandwidth wants to see the levels.
    """
    x, none = smoother.sample.x[:, 0], np.empty((0, 2))
    if np.diff(np.sort(x[:: len(x) // GLANCE_ROWS + 1])).all():
        return none
    column = smoother.sample.columns[0]
    starts = np.flatnonzero(np.append(True, column.values[1:] > column.values[:-1]))
    levels, tied = column.values[starts], np.diff(starts, append=len(x)) > 1
    gaps = np.diff(levels)
    alike = np.maximum(gaps[1:], gaps[:-1]) < ALIKE * np.minimum(gaps[1:], gaps[:-1])
    regular = np.append(alike, False) | np.append(False, alike)
    found = np.flatnonzero(regular & tied[1:] & tied[:-1] & (gaps > 3 * smoother.step[0]))
    if len(found) < FEWEST_GAPS or smoother.bandwidth[0] < resolution(column):
        return none
    return np.column_stack([levels[found], levels[found + 1]])


def bridged(density: Callable[[Floats], Floats], gaps: Floats) -> Callable[[Floats], Floats]:
    """The same density, but straight across each of `gaps`."""
    ends = gaps.ravel()

    def envelope(points: Floats) -> Floats:
        values, at_ends = np.split(density(np.append(points, ends)), [len(points)])
        return np.where(np.searchsorted(ends, points) % 2, np.interp(points, ends, at_ends), values)

    return envelope if len(gaps) else density
