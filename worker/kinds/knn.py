"""The `knn` job: labels and class probabilities, by nearest neighbours or by class densities."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from kde_core.arrays import Floats
from kde_core.classification import Classification, classify
from worker import sketches, tables
from worker.outcomes import Outcome
from worker.plots import curves, planes, style

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

estimate = classify


def sketch(arguments: Mapping[str, Any], result: Classification) -> dict[str, Any]:
    return sketches.thinned(arguments, ("x", "labels"), sketches.SCATTER_ROWS)


def table(outcome: Outcome) -> tables.Table:
    result = outcome.result
    names = [f"probability_{label}" for label in result["classes"].tolist()]
    probabilities = dict(zip(names, result["probabilities"].reshape(-1, len(names)).T, strict=True))
    return tables.coordinates(outcome) | {"label": result["labels"].ravel()} | probabilities


def summary(outcome: Outcome) -> tables.Row:
    result = outcome.result
    cells = {"classes": len(result["classes"]), "k": result.get("k"), "accuracy": result.get("accuracy")}
    if "at" in result:  # The points are somebody's rows, so the share of each label is the answer.
        counts = np.bincount(_codes(result, result["labels"]), minlength=len(result["classes"]))
        shares = zip(result["classes"].tolist(), (counts / max(counts.sum(), 1)).tolist(), strict=True)
        cells |= {f"share_{label}": share for label, share in shares}
    return tables.summary_row(result, cells)


def curve(outcome: Outcome) -> curves.Curve | None:
    """With two classes on one axis, one's probability says it all."""
    return (
        _probability(outcome, 1) if len(outcome.axes) == 1 and len(outcome.result["classes"]) == 2 else None
    )


def plot(figure: Figure, outcome: Outcome) -> None:
    result, panel = outcome.result, figure.subplots()
    colours = style.class_colours(len(result["classes"]))
    (_plot_line if len(outcome.axes) == 1 else _plot_plane)(panel, outcome, colours)
    style.class_key(panel, result["classes"].tolist(), outcome.response)
    accuracy = f"leave-one-out accuracy {style.percent(result['accuracy'])}" if "accuracy" in result else ""
    pale = "training rows pale" if len(outcome.axes) > 1 and "at" in result else ""
    style.caption(panel, result, accuracy, pale, planes.view_note(outcome))


def _probability(outcome: Outcome, code: int) -> curves.Curve:
    result = outcome.result
    x, label = tables.points_of(result)[:, 0], f"Probability of {style.legible(result['classes'][code])}"
    return curves.Curve(x, result["probabilities"][:, code], outcome.axes[0], label, from_zero=True)


def _plot_line(panel: Axes, outcome: Outcome, colours: Floats) -> None:
    result, data = outcome.result, outcome.sketch
    if len(colours) <= len(style.COLOURS):
        for code, colour in enumerate(colours):
            curves.draw(panel, _probability(outcome, code), colour=colour)
        panel.set_ylabel("Probability")
    else:
        x, votes = tables.points_of(result)[:, 0], result["probabilities"].max(axis=1)
        shown = sketches.spread(len(x), sketches.CLOUD_ROWS)
        planes.scatter(panel, np.c_[x, votes][shown], c=colours[_codes(result, result["labels"][shown])])
        curves.frame(panel, curves.Curve(x, votes, outcome.axes[0], "Probability of the likeliest class"))
    curves.draw_rug(panel, data["x"][:, 0], colours[_codes(result, data["labels"])])
    panel.set_ylim(-0.07, 1.03)


def _plot_plane(panel: Axes, outcome: Outcome, colours: Floats) -> None:
    result, data = outcome.result, outcome.sketch
    tints, trained = style.tinted(colours), _codes(result, data["labels"])
    if "axes" in result:
        planes.draw_image(panel, result, tints[_codes(result, planes.middle_slice(result, result["labels"]))])
        planes.scatter(panel, data["x"], c=colours[trained])
    else:
        points, labels = planes.thinned_points(result, result["labels"])
        planes.scatter(panel, data["x"], c=tints[trained])
        planes.scatter(panel, points, c=colours[_codes(result, labels)], marker="D")
    planes.frame(panel, outcome)


def _codes(result: dict[str, Any], labels: Any) -> Any:
    """The place of each label among the classes."""
    return np.searchsorted(result["classes"], labels)
