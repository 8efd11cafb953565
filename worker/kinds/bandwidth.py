"""The `bandwidth` job: a selector's choice, beside the rules of thumb and its own curve."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np

from kde_core.arrays import Floats
from kde_core.bandwidth import BandwidthSelection, select_bandwidth
from worker import tables
from worker.outcomes import Outcome
from worker.plots import curves, style, ticks
from worker.transforms import Axis

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

estimate = select_bandwidth

SCORE_LABELS = {"loo": "Mean leave-one-out log density", "lscv": "Least-squares cross-validation score"}
MOST_PANELS = 4


def sketch(arguments: Mapping[str, Any], result: BandwidthSelection) -> dict[str, Any]:
    return {}


def table(outcome: Outcome) -> tables.Table:
    """A row for each candidate, or for each rule where the selector has no curve."""
    result = outcome.result
    if "scores" in result:
        return {"candidate": result["candidates"], "score": result["scores"]}
    choices = _choices(result)
    return {"method": np.array(list(choices))} | tables.per_axis("bandwidth", np.array([*choices.values()]).T)


def summary(outcome: Outcome) -> tables.Row:
    return tables.summary_row(outcome.result, {"method": outcome.result["method"]})


def curve(outcome: Outcome) -> curves.Curve | None:
    result = outcome.result
    if "scores" not in result:
        return None
    axis = Axis(f"Bandwidth for {ticks.units_text(outcome.axes[0])}")
    label = SCORE_LABELS.get(result["method"], "Score")
    return curves.Curve(result["candidates"], result["scores"], axis, label, logarithmic=True)


def plot(figure: Figure, outcome: Outcome) -> None:
    result = outcome.result
    if line := curve(outcome):
        panel = figure.subplots()
        curves.draw(panel, line)
        _frame_the_optimum(panel, line.y, highest=result["method"] == "loo")
        _mark_choices(panel, result)
    else:
        panel = _plot_choices(figure, outcome)
    style.caption(panel, result, f"chosen by {result['method']}")


def _frame_the_optimum(panel: Axes, scores: Floats, highest: bool) -> None:
    """Scores plunge at tiny bandwidths, and showing all of that would flatten the part that decides."""
    if len(finite := scores[np.isfinite(scores)]) < 2:
        return
    best = finite.max() if highest else finite.min()
    losses = np.abs(finite - best)
    depth = min(losses.max(), 10 * np.median(losses)) * (-1 if highest else 1)
    if best + depth != best:
        panel.set_ylim(*sorted((best - 0.08 * depth, best + 1.04 * depth)))


def _mark_choices(panel: Axes, result: dict[str, Any]) -> None:
    choices = {name: h[0] for name, h in _choices(result).items() if h[0] > 0}
    lines = [
        panel.axvline(h, color=style.ACCENT)
        if name == result["method"]
        else panel.axvline(h, color=style.INK, lw=0.8, ls=dashes)
        for (name, h), dashes in zip(choices.items(), cycle(style.DASHES))
    ]
    left, right = panel.get_xlim()
    ticks.label_logarithmic(
        panel, min(left, min(choices.values()) / 1.1), max(right, max(choices.values()) * 1.1)
    )
    style.legend(panel, lines, [f"{name}: {h:.3g}" for name, h in choices.items()])


def _plot_choices(figure: Figure, outcome: Outcome) -> Axes:
    """Bars of what each rule would choose, for the first few axes. Returns the top panel."""
    choices, shown = _choices(outcome.result), outcome.axes[:MOST_PANELS]
    figure.set_figheight(0.4 + len(shown) * (0.7 + 0.25 * len(choices)))
    panels: list[Axes] = figure.subplots(len(shown), squeeze=False)[:, 0].tolist()
    colours = [style.ACCENT if name == outcome.result["method"] else style.PALE for name in choices]
    for index, (panel, axis) in enumerate(zip(panels, shown, strict=True)):
        bars = panel.barh(list(choices), [h[index] for h in choices.values()], height=0.6, color=colours)
        panel.bar_label(bars, fmt="%.3g", padding=3)
        panel.margins(x=0.12)
        panel.invert_yaxis()
        panel.set_xlabel(f"Bandwidth for {ticks.units_text(axis)}")
    return panels[0]


def _choices(result: dict[str, Any]) -> dict[str, Any]:
    return {**result["rules"], result["method"]: result["bandwidth"]}
