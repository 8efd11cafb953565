"""Many curves in one figure: overlaid while colours can tell them apart, else as a ridge plot."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from kde_core.arrays import Floats
from kde_core.problems import InputError
from worker.plots import curves, style
from worker.plots.curves import Curve

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_OVERLAID = 7
MOST_RIDGES = 240
MOST_PANELS = 24
OVERLAYS_ACROSS, RIDGES_ACROSS = 4, 12
MOST_NAMED = 120
RIDGE_HEIGHT = 1.8  # In rows, so that neighbours overlap a little.
RIDGE_FILLS = ("#B3D5E8", "#DCEBF4")
RIDGE_VERTICES = 1_200
STRIPE_CELLS = 250


def plot(figure: Figure, panels: Sequence[Sequence[tuple[str, Curve]]]) -> None:
    """Panels side by side, each with a scale of its own."""
    most = max(map(len, panels))
    is_overlay = most <= MOST_OVERLAID
    rows = -(-len(panels) // (OVERLAYS_ACROSS if is_overlay else RIDGES_ACROSS))
    across = -(-len(panels) // rows)
    width, height = figure.get_size_inches()
    height = height if is_overlay else 1 + np.clip(0.11 * most + 2, 3, 0.11 * MOST_NAMED)
    figure.set_size_inches(width * (1 + (across - 1) * (0.7 if is_overlay else 0.3)), height * rows)
    names: list[str] = []
    for place, items in enumerate(panels):
        frame, panel = (
            _common_frame([curve for _, curve in items]),
            figure.add_subplot(rows, across, place + 1),
        )
        if is_overlay:
            _overlay(panel, items)
            curves.frame(panel, frame)
            continue
        curves.frame(panel, replace(frame, label=f"{frame.label} (each scaled to its own range)"))
        (_ridges if most <= MOST_RIDGES else _stripes)(panel, [curve for _, curve in items])
        before, names = names, [name for name, _ in items]
        is_repeat = names == before and place % across > 0
        _name_rows(panel, names, shown=not is_repeat)


def _common_frame(lines: Sequence[Curve]) -> Curve:
    """A curve that spans all `lines`, and is named for all."""
    if not lines:
        raise InputError("plot", "No item has a result to draw. Look at the batch's summary for the reasons.")
    first = lines[0]
    if any(replace(line.axis, name=first.axis.name) != first.axis for line in lines):
        raise InputError(
            "plot",
            "These results lie on different scales, so they cannot share an axis. "
            "Give all columns one transform, or get each job's own plot.",
        )
    name, label = (
        _joined(texts) for texts in ([line.axis.name for line in lines], [line.label for line in lines])
    )
    ends = np.array([(line.x.min(), line.x.max()) for line in lines]).ravel()
    return replace(first, x=ends, axis=replace(first.axis, name=name), label=style.legible(label))


def _joined(names: Sequence[str]) -> str:
    """One title for several, which lists them if they fit."""
    listed = ", ".join(dict.fromkeys(names))
    return listed if len(set(names)) == 1 or len(listed) <= style.LONGEST_TEXT else "Value"


def _overlay(panel: Axes, items: Sequence[tuple[str, Curve]]) -> None:
    lines = []
    for (_, curve), colour in zip(items, style.COLOURS, strict=False):
        lines.append(curves.draw(panel, curve, colour=colour))
        across = panel.get_xaxis_transform()
        panel.vlines(curve.marks, 0, 1, transform=across, color=colour, lw=0.7, ls="--")
    style.legend(panel, lines, [name for name, _ in items])


def _ridges(panel: Axes, lines: Sequence[Curve]) -> None:
    """The first on top, each later one in front of it, and a tick at each threshold."""
    from matplotlib.collections import PolyCollection

    shapes = [_ridge(line) * (1, RIDGE_HEIGHT) - (0, row) for row, line in enumerate(lines)]
    ridges = PolyCollection(shapes, facecolors=RIDGE_FILLS, edgecolors=style.MAIN, linewidths=0.7)
    panel.add_collection(ridges, autolim=False)
    x, floor = np.reshape([(mark, -row) for row, line in enumerate(lines) for mark in line.marks], (-1, 2)).T
    panel.vlines(x, floor, floor + 0.7, color=style.ACCENT, lw=1)
    panel.grid(axis="x", color=style.PALE, lw=0.5)
    panel.set_axisbelow(True)


def _stripes(panel: Axes, lines: Sequence[Curve]) -> None:
    """Ridges too many to see from the side, seen from above: darker where they are higher."""
    x = (np.geomspace if lines[0].logarithmic else np.linspace)(*panel.get_xlim(), STRIPE_CELLS + 1)
    heights = [np.interp((x[1:] + x[:-1]) / 2, *_ridge(line).T) for line in lines]
    panel.pcolormesh(x, 1 - np.arange(len(lines) + 1), heights, cmap="Blues", rasterized=True)


def _name_rows(panel: Axes, names: Sequence[str], *, shown: bool) -> None:
    count, step = len(names), -(-len(names) // MOST_NAMED)
    if shown:
        texts = style.told_apart(names[::step], 36)
        panel.set_yticks(-np.arange(0, count, step), texts, size=6.5 if count > 30 else 8, va="bottom")
    else:
        panel.set(yticks=[], ylabel="")
    panel.set_ylim(0.6 - count, RIDGE_HEIGHT + 0.2)
    panel.tick_params(axis="y", length=0)
    panel.spines["left"].set_visible(False)


def _ridge(curve: Curve) -> Floats:
    """A curve as a polygon that stands on 0 and reaches 1."""
    shown = curve.outline(RIDGE_VERTICES)
    shown = shown[np.isfinite(curve.y[shown])]
    if not len(shown):
        return np.array([[curve.x[0], 0.0]])
    x, y = curve.x[shown], curve.y[shown]
    y = y if curve.from_zero else y - y.min()
    return np.column_stack([np.r_[x[0], x, x[-1]], np.r_[0, y / (y.max() or 1), 0]])
