"""The least and the greatest value on each axis, from one reading of the rows."""

import numpy as np

from kde_core import work
from kde_core.arrays import Floats
from kde_core.sums.compiler import compiled

_LANES = 64  # Rows that are compared side by side, which vectorises however few the axes.
_SECONDS_A_VALUE = 4e-10


def extent(x: Floats) -> tuple[Floats, Floats]:
    """The ends of each axis of x, which is contiguous and of shape (n, d). A NaN becomes the upper end."""
    with work.stage(0):
        found = work.in_pieces(len(x), _SECONDS_A_VALUE * x.size, lambda start, stop: _ends(x[start:stop]))
    ends = np.concatenate(found).reshape(-1, x.shape[1])
    return ends.min(axis=0), ends.max(axis=0)


@compiled
def _ends(x: Floats) -> Floats:
    values, width = x.reshape(-1), min(_LANES, len(x)) * x.shape[1]
    ends = np.empty(2 * width)
    low, high = ends[:width], ends[width:]
    for lane in range(width):
        low[lane] = high[lane] = values[lane]
    for start in range(width, len(values), width):
        block = values[start : start + width]
        for lane in range(len(block)):
            value = block[lane]
            low[lane] = value if value < low[lane] else low[lane]
            high[lane] = value if (value > high[lane]) | (value != value) else high[lane]
    return ends
