"""What to know before trusting a density."""

import numpy as np

from kde_core.arrays import Floats
from kde_core.grid import NEGLIGIBLE_SHARE, Target
from kde_core.problems import Notice


def about_grid(
    target: Target, axes: tuple[Floats, ...], step: Floats | None, outside: float
) -> tuple[Notice, ...]:
    """`step` is the spacing that would resolve the bandwidth."""
    notices = []
    if (target.low is None or target.high is None) and outside > NEGLIGIBLE_SHARE:
        message = (
            f"{outside:.2%} of the mass lies outside the grid. To see it, give the grid a min and a max."
        )
        notices.append(Notice("mass_outside_grid", message))
    if step is not None and any(axis[1] - axis[0] > 4 * fine for axis, fine in zip(axes, step, strict=True)):
        message = "The grid is too coarse to show every bump at this bandwidth. Give it more points."
        notices.append(Notice("coarse_grid", message))
    return tuple(notices)


def about_values(logs: Floats, density: Floats, logs_wanted: bool) -> tuple[Notice, ...]:
    notices = []
    if infinite := np.count_nonzero(logs == np.inf):
        message = (
            f"At {infinite:,} of the points k rows coincide, so the ball has no volume. Give a larger k."
        )
        notices.append(Notice("infinite_density", message))
    if huge := np.count_nonzero(density == np.inf) - infinite:
        message = f"At {huge:,} of the points the density is too large for a number. Include log_density."
        notices.append(Notice("overflow", message))
    if logs_wanted and (empty := np.count_nonzero(logs == -np.inf)):
        message = f"At {empty:,} of the points the density is 0, so it has no finite logarithm."
        notices.append(Notice("zero_density", message))
    if not logs_wanted and logs.max() > -np.inf and not density.any():
        message = "At every point the density is too small for a number. Include log_density."
        notices.append(Notice("underflow", message))
    return tuple(notices)
