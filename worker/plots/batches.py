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
MOST_NAMED = 120
RIDGE_HEIGHT = 1.8  # In rows, so that neighbours overlap a little.
RIDGE_FILLS = ("#B3D5E8", "#DCEBF4")
RIDGE_VERTICES = 300_000  # For all ridges together.


def plot(figure: Figure, items: Sequence[tuple[str, Curve]]) -> None:
    frame = _common_frame([curve for _, curve in items])
    panel = figure.subplots()
    if len(items) <= MOST_OVERLAID:
        _overlay(panel, items)
        curves.frame(panel, frame)
    else:
        figure.set_figheight(1 + np.clip(0.11 * len(items) + 2, 3, 0.11 * MOST_NAMED))
        curves.frame(panel, replace(frame, label=f"{frame.label} (each scaled to its own range)"))
        _ridges(panel, items)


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
        ", ".join(dict.fromkeys(texts)) if len(set(texts)) <= 3 else "Value"
        for texts in ([line.axis.name for line in lines], [line.label for line in lines])
    )
    ends = np.array([(line.x.min(), line.x.max()) for line in lines]).ravel()
    return replace(first, x=ends, axis=replace(first.axis, name=name), label=style.legible(label))


def _overlay(panel: Axes, items: Sequence[tuple[str, Curve]]) -> None:
    lines = []
    for (_, curve), colour in zip(items, style.COLOURS, strict=False):
        lines.append(curves.draw(panel, curve, colour=colour))
        across = panel.get_xaxis_transform()
        panel.vlines(curve.marks, 0, 1, transform=across, color=colour, lw=0.7, ls="--")
    style.legend(panel, lines, [name for name, _ in items])


def _ridges(panel: Axes, items: Sequence[tuple[str, Curve]]) -> None:
    """The first item on top, each later one in front of it."""
    from matplotlib.collections import PolyCollection

    count = len(items)
    step = -(-count // MOST_NAMED)
    vertices = int(np.clip(RIDGE_VERTICES // count, 60, 1_200))
    shapes = [_ridge(curve, vertices) - (0, row) for row, (_, curve) in enumerate(items)]
    ridges = PolyCollection(shapes, facecolors=RIDGE_FILLS, edgecolors=style.MAIN, linewidths=0.7 / step**0.5)
    ridges.set_rasterized(count > MOST_NAMED)
    panel.add_collection(ridges, autolim=False)
    marks = np.array([(mark, -row) for row, (_, curve) in enumerate(items) for mark in curve.marks])
    if len(marks):
        panel.vlines(marks[:, 0], marks[:, 1], marks[:, 1] + 0.7, color=style.ACCENT, lw=1)
    names = [style.legible(name, 36) for name, _ in items[::step]]
    panel.set_yticks(-np.arange(0, count, step), names, size=6.5 if count > 30 else 8, va="bottom")
    panel.set_ylim(0.6 - count, RIDGE_HEIGHT + 0.2)
    panel.tick_params(axis="y", length=0)
    panel.spines["left"].set_visible(False)
    panel.grid(axis="x", color=style.PALE, lw=0.5)
    panel.set_axisbelow(True)


def _ridge(curve: Curve, vertices: int) -> Floats:
    """A curve as a polygon that stands on 0 and reaches `RIDGE_HEIGHT`."""
    shown = curve.outline(vertices)
    shown = shown[np.isfinite(curve.y[shown])]
    if not len(shown):
        return np.empty((0, 2))
    x, y = curve.x[shown], curve.y[shown]
    y = y if curve.from_zero else y - y.min()
    return np.column_stack([np.pad(x, 1, "edge"), np.pad(y / (y.max() or 1) * RIDGE_HEIGHT, 1)])
