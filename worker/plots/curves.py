"""Results along one axis: lines, bands and rugs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from kde_core.arrays import Floats, Integers
from kde_core.grid import DEFAULT_POINTS
from worker.plots import style, ticks
from worker.transforms import Axis

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

FEWEST_FOR_A_LINE = 25  # A line through fewer points would show values that were never computed.
MOST_VERTICES = DEFAULT_POINTS[1][1]  # A default grid is drawn whole, since a figure may show a part of it.


@dataclass(frozen=True)
class Curve:
    """y against x, in any order. `label` names y, and `marks` are thresholds on x."""

    x: Floats
    y: Floats
    axis: Axis
    label: str
    from_zero: bool = False
    logarithmic: bool = False
    joined: bool = False  # A line, however few its points.
    marks: Sequence[float] = ()

    def outline(self, most: int = MOST_VERTICES) -> Integers:
        """The points to draw, from left to right: of a long curve, the extremes of each stretch of x."""
        order = np.argsort(self.x, kind="stable")
        if len(order) <= most:
            return order
        x, y = self.x[order], self.y[order]
        starts = np.unique(np.searchsorted(x, np.linspace(x[0], x[-1], most // 3, endpoint=False)))
        stretches = zip(starts, np.split(y, starts[1:]), strict=True)
        kept = [start + index for start, part in stretches for index in (0, part.argmin(), part.argmax())]
        return order.take(sorted({*kept, len(order) - 1}))


def draw(
    panel: Axes,
    curve: Curve,
    *,
    colour: Any = style.MAIN,
    band: dict[str, Floats] | None = None,
    also: Floats | None = None,
) -> Line2D:
    """Draw a curve, and frame the panel to it and to the places in `also`."""
    shown = curve.outline()
    x, y = curve.x[shown], finite(curve.y[shown])
    few = len(x) < FEWEST_FOR_A_LINE and not curve.joined
    (line,) = panel.plot(x, y, "o:" if few else "-", color=colour, markersize=4, lw=0.8 if few else None)
    if band:
        lower, upper = finite(band["lower"][shown]), finite(band["upper"][shown])
        if few:
            panel.vlines(x, lower, upper, color=colour, alpha=0.5)
        else:
            panel.fill_between(x, lower, upper, color=colour, alpha=0.25, lw=0)
    frame(panel, curve, also)
    return line


def frame(panel: Axes, curve: Curve, also: Floats | None = None) -> None:
    """Set a panel's ranges and labels for a curve that has been drawn."""
    x = curve.x if also is None else np.append(curve.x, also)
    low, high = float(x.min()), float(x.max())
    margin = 0.03 if len(curve.x) < FEWEST_FOR_A_LINE or curve.joined or also is not None else 0.0
    if curve.logarithmic:
        panel.set_xlabel(curve.axis.name)
        ticks.label_logarithmic(panel, low / (1 + 3 * margin), high * (1 + 3 * margin))
    else:
        ticks.label(panel.xaxis, curve.axis, low - margin * (high - low), high + margin * (high - low))
    panel.set_ylabel(curve.label)
    if curve.from_zero:
        panel.set_ylim(0, 1.05 * panel.dataLim.y1 if panel.dataLim.y1 > 0 else 1)


def draw_rug(panel: Axes, x: Floats, colours: Any = style.INK) -> None:
    """A tick along the floor for each row."""
    alpha = float(np.clip(8 / np.sqrt(len(x)), 0.3, 0.9))
    panel.vlines(x, 0, 0.03, transform=panel.get_xaxis_transform(), colors=colours, lw=0.6, alpha=alpha)


def finite(values: Floats) -> Floats:
    """Infinities as NaN, which leaves a gap in a drawing."""
    return np.where(np.isfinite(values), values, np.nan)
