"""The `density` job: a kernel density estimate, with its populations or contours."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from kde_core.arrays import Floats
from kde_core.contours import DEFAULT_SHARES, find_contours
from kde_core.density import Density, estimate_density
from worker import sketches, tables
from worker.outcomes import Outcome, as_plain
from worker.plots import curves, planes, style, ticks
from worker.transforms import Axis

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

estimate = estimate_density

ROOM_FOR_SHARE, ROOM_FOR_THRESHOLD = 0.075, 0.03  # The share of the axis that a region needs for each text.


def sketch(arguments: Mapping[str, Any], result: Density) -> dict[str, Any]:
    if np.shape(arguments["x"])[1:] not in ((), (1,)):
        return sketches.thinned(arguments, ("x",), sketches.CLOUD_ROWS)
    shown = result.axes[0] if result.axes else np.asarray(result.at)
    if result.axes and arguments.get("grid") is None and (view := _bulk(shown, result)):
        return sketches.rug_or_bars(arguments, np.array(view)) | {"view": view}
    return sketches.rug_or_bars(arguments, shown)


def _bulk(x: Floats, result: Density) -> list[float] | None:
    """The range of the central 99% and of all answers, if long tails would squeeze that into a corner."""
    mass = np.cumsum(result.density / (result.density.max() or 1))
    ends = x[np.searchsorted(mass, (0.005 * mass[-1], 0.995 * mass[-1]))].tolist()
    ends += [peak.location for peak in result.peaks or ()] + [part.low for part in (result.regions or ())[1:]]
    margin = (max(ends) - min(ends)) / 8
    low, high = max(min(ends) - margin, float(x[0])), min(max(ends) + margin, float(x[-1]))
    return [low, high] if 0 < high - low < (x[-1] - x[0]) / 2 else None


def table(outcome: Outcome) -> tables.Table:
    values = tables.flattened(outcome.result, "density", "log_density", "cdf", "band")
    return tables.coordinates(outcome) | values


def summary(outcome: Outcome) -> tables.Row:
    result = outcome.result
    cells: tables.Row = {}
    if "peaks" in result:
        cells["peaks"] = len(result["peaks"])
        cells |= tables.numbered("peak", (peak["location"] for peak in result["peaks"]))
    regions = result.get("regions", [])
    cells |= tables.numbered("threshold", _thresholds(result))
    cells |= tables.numbered("count", (region["count"] for region in regions))
    cells |= tables.numbered("share", (region["share"] for region in regions))
    cells |= tables.numbered("quantile", map(float, result.get("quantiles", ())))
    return tables.summary_row(result, cells)


def curve(outcome: Outcome) -> curves.Curve | None:
    if len(outcome.axes) > 1:
        return None
    result = outcome.result
    x, marks = tables.points_of(result)[:, 0], _thresholds(result)
    return curves.Curve(x, result["density"], outcome.axes[0], "Density", from_zero=True, marks=marks)


def plot(figure: Figure, outcome: Outcome) -> None:
    panel = figure.subplots()
    if line := curve(outcome):
        _plot_line(panel, outcome, line)
    else:
        _plot_plane(panel, outcome)


def _thresholds(result: dict[str, Any]) -> list[float]:
    return [region["low"] for region in result.get("regions", [])[1:]]


def _plot_line(panel: Axes, outcome: Outcome, line: curves.Curve) -> None:
    result, data = outcome.result, outcome.sketch
    curves.draw(panel, line, band=result.get("band"))
    if "view" in data:
        ticks.label(panel.xaxis, line.axis, *data["view"])
    top = panel.get_ylim()[1]
    if "edges" in data:
        panel.stairs(data["density"], data["edges"], fill=True, color=style.PALE, zorder=0)
        top = np.clip(1.03 * data["density"].max(), top, 1.3 * top)  # A pile-up's bar may run off the top.
    else:
        curves.draw_rug(panel, data["x"][:, 0])
    panel.set_ylim(0, top * (1.1 if "regions" in result else 1))
    _mark_populations(panel, result, line.axis)
    populations = len(result.get("peaks", ()))
    verdict = {0: "no clear population", 1: "one population"}.get(populations, f"{populations} populations")
    style.caption(panel, result, verdict if "peaks" in result else "", "tails cut" if "view" in data else "")


def _mark_populations(panel: Axes, result: dict[str, Any], axis: Axis) -> None:
    """Peaks as dots, thresholds as dashed lines with their values, and each region's share above it."""
    left, right = panel.get_xlim()
    peaks = result.get("peaks", [])
    locations, heights = ([peak[name] for peak in peaks] for name in ("location", "density"))
    panel.plot(locations, heights, "o", color=style.ACCENT, markersize=4)
    across = panel.get_xaxis_transform()
    thresholds = _thresholds(result)
    panel.vlines(thresholds, 0, 1, transform=across, color=style.INK, lw=0.7, ls=style.DASHES[0])
    edges = np.clip([left, *thresholds, right], left, right).tolist()
    for region, (low, high) in zip(result["regions"] if thresholds else (), pairwise(edges), strict=False):
        room = (high - low) / (right - left)
        if room > ROOM_FOR_SHARE:
            share = style.percent(region["share"])
            panel.text((low + high) / 2, 0.985, share, transform=across, ha="center", va="top")
        if room > ROOM_FOR_THRESHOLD and low > left:
            value = ticks.position_text(low, axis, right - left)
            where: dict[str, Any] = {"xycoords": across, "xytext": (3, 0), "textcoords": "offset points"}
            panel.annotate(value, (low, 0.92), **where, rotation=90, va="top", size="small")


def _plot_plane(panel: Axes, outcome: Outcome) -> None:
    result = outcome.result
    if "at" in result:
        planes.draw_values(panel, outcome, result["density"], "Density")
        contours, note = result.get("contours", []), planes.view_note(outcome)
    else:
        density = _marginal(result)
        planes.draw_cloud(panel, outcome, density, "Density")
        contours = result.get("contours", [])
        if not contours and _shows_all(result):
            contours = as_plain(find_contours(tuple(result["axes"][:2]), density, DEFAULT_SHARES))
        note = f"marginal of {len(outcome.axes)} axes" if len(outcome.axes) > 2 else ""
    planes.draw_contours(panel, contours)
    style.caption(panel, result, note)


def _shows_all(result: dict[str, Any]) -> bool:
    """Whether the grid holds and resolves the estimate, so that its contours would be true."""
    return result["mass_outside"] < 0.01 and all(each["code"] != "coarse_grid" for each in result["warnings"])


def _marginal(result: dict[str, Any]) -> Any:
    """The density of the first two axes."""
    density = result["density"]
    for axis in result["axes"][:1:-1]:
        density = np.trapezoid(density, axis)
    return density
