"""The `regression` job: a local fit of y on x, with its band."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from kde_core.regression import Regression, regress
from worker import sketches, tables
from worker.outcomes import Outcome
from worker.plots import curves, planes, style

if TYPE_CHECKING:
    from matplotlib.figure import Figure

estimate = regress


def sketch(arguments: Mapping[str, Any], result: Regression) -> dict[str, Any]:
    return sketches.thinned(arguments, ("x", "y"), sketches.SCATTER_ROWS)


def table(outcome: Outcome) -> tables.Table:
    result = outcome.result
    columns = tables.coordinates(outcome) | tables.flattened(result, "mean", "variance", "band")
    if "slope" in result:
        columns |= tables.per_axis("slope", result["slope"].reshape(-1, len(outcome.axes)).T)
    return columns


def summary(outcome: Outcome) -> tables.Row:
    result = outcome.result
    return tables.summary_row(result, {name: result.get(name) for name in ("span", "k", "y_bandwidth")})


def curve(outcome: Outcome) -> curves.Curve | None:
    if len(outcome.axes) > 1:
        return None
    x, label = tables.points_of(outcome.result)[:, 0], style.legible(outcome.response)
    return curves.Curve(x, outcome.result["mean"], outcome.axes[0], label)


def plot(figure: Figure, outcome: Outcome) -> None:
    result, data, panel = outcome.result, outcome.sketch, figure.subplots()
    if line := curve(outcome):
        planes.scatter(panel, np.c_[data["x"], data["y"]], color=style.GREY, alpha=0.6)
        curves.draw(panel, line, band=result.get("band"), also=data["x"][:, 0])
    else:
        scale = planes.draw_values(
            panel, outcome, result["mean"], f"Fitted {style.legible(outcome.response)}"
        )
        if "axes" in result:
            planes.scatter(panel, data["x"], c=data["y"], norm=scale, edgecolors="white", linewidths=0.3)
    style.caption(panel, result, planes.view_note(outcome))
