"""The `histogram` job: counts and densities in even bins."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from kde_core.histograms import Histogram, histogram
from worker import tables
from worker.outcomes import Outcome
from worker.plots import curves, style

if TYPE_CHECKING:
    from matplotlib.figure import Figure

estimate = histogram


def sketch(arguments: Mapping[str, Any], result: Histogram) -> dict[str, Any]:
    return {}


def table(outcome: Outcome) -> tables.Table:
    result, (axis,) = outcome.result, outcome.axes
    edges = result["edges"]
    bins = tables.positions("low", edges[:-1], axis) | tables.positions("high", edges[1:], axis)
    return bins | {"count": result["counts"], "density": result["density"]}


def summary(outcome: Outcome) -> tables.Row:
    edges = outcome.result["edges"]
    bins = len(edges) - 1
    return tables.summary_row(outcome.result, {"bins": bins, "width": float(edges[-1] - edges[0]) / bins})


def curve(outcome: Outcome) -> curves.Curve:
    """The outline of the bars."""
    x, y = outcome.result["edges"].repeat(2), np.pad(outcome.result["density"].repeat(2), 1)
    return curves.Curve(x, y, outcome.axes[0], "Density", from_zero=True, joined=True)


def plot(figure: Figure, outcome: Outcome) -> None:
    panel, line, row = figure.subplots(), curve(outcome), summary(outcome)
    outline = curves.draw(panel, line)
    outline.set_linewidth(0.8)
    panel.fill(*outline.get_data(), color=style.MAIN, alpha=0.3, lw=0)
    style.caption(panel, outcome.result, f"bin width {row['width']:.3g}")
