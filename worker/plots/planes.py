"""Results over two axes or more, shown on the first two: images, clouds of points and contours."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from kde_core.arrays import Floats
from worker import sketches
from worker.outcomes import Outcome
from worker.plots import style, ticks
from worker.plots.curves import finite

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.collections import PathCollection
    from matplotlib.colors import Normalize

MOST_VECTOR_POINTS = 1_000  # Beyond this, an SVG holds the points as one image and stays small.


def view_note(outcome: Outcome) -> str:
    """What a picture on two axes leaves out."""
    count = len(outcome.axes)
    if count <= 2:
        return ""
    return "slice through the grid's middle" if "axes" in outcome.result else f"2 of {count} axes"


def middle_slice(result: dict[str, Any], values: NDArray[Any]) -> NDArray[Any]:
    for axis in result["axes"][2:]:
        values = values[:, :, len(axis) // 2]
    return values


def thinned_points(result: dict[str, Any], values: NDArray[Any]) -> tuple[Floats, NDArray[Any]]:
    shown = sketches.spread(len(values), sketches.CLOUD_ROWS)
    return result["at"][shown, :2], values[shown]


def scatter(panel: Axes, points: Floats, **looks: Any) -> PathCollection:
    """Dots that shrink as their number grows."""
    size = float(np.clip(250 / np.sqrt(len(points)), 2, 22))
    looks = {"s": size, "linewidths": 0, "rasterized": len(points) > MOST_VECTOR_POINTS, **looks}
    return panel.scatter(points[:, 0], points[:, 1], **looks)


def draw_image(panel: Axes, result: dict[str, Any], pixels: Floats, **looks: Any) -> Any:
    """A value or a colour for each point of the grid's first two axes."""
    halves = [(axis, (axis[1] - axis[0]) / 2) for axis in result["axes"][:2]]
    extent: Any = [end for axis, half in halves for end in (axis[0] - half, axis[-1] + half)]
    return panel.imshow(pixels.swapaxes(0, 1), origin="lower", extent=extent, aspect="auto", **looks)


def draw_values(panel: Axes, outcome: Outcome, values: Floats, label: str) -> Normalize:
    """A number at each point, by colour, and grey where there is none. Returns the scale of the colours."""
    result, rows = outcome.result, outcome.sketch["x"]
    if "axes" in result:
        drawn = draw_image(panel, result, finite(middle_slice(result, values)))
    else:
        scatter(panel, rows, color=style.PALE)
        drawn = _scatter_by_value(panel, *thinned_points(result, values))
    drawn.set_cmap(drawn.get_cmap().with_extremes(bad="0.6"))
    if np.isfinite(values).any():
        panel.figure.colorbar(drawn, ax=panel, label=label)
    frame(panel, outcome)
    scale: Normalize = drawn.norm
    return scale


def draw_cloud(panel: Axes, outcome: Outcome, values: Floats, label: str) -> None:
    """The sketch's rows, coloured by `values` on the grid's first two axes."""
    from scipy.ndimage import map_coordinates

    points = outcome.sketch["x"]
    grid = zip(points.T, outcome.result["axes"], strict=False)
    places = [np.interp(column, axis, np.arange(len(axis))) for column, axis in grid]
    drawn = _scatter_by_value(panel, points, map_coordinates(finite(values), places, order=1), vmin=0)
    panel.figure.colorbar(drawn, ax=panel, label=label)
    frame(panel, outcome)


def _scatter_by_value(panel: Axes, points: Floats, values: Floats, **looks: Any) -> PathCollection:
    order = np.argsort(values)  # The highest on top.
    return scatter(panel, points[order], c=finite(values[order]), plotnonfinite=True, **looks)


def draw_contours(panel: Axes, contours: Sequence[dict[str, Any]]) -> None:
    """Outlines that pale and thin the more they enclose, with a key of their shares."""
    from matplotlib.collections import LineCollection
    from matplotlib.patheffects import withStroke

    shown = sorted(contours, key=lambda contour: contour["share"])
    outlines = [
        LineCollection(
            contour["polygons"],
            color=str(0.5 * outer),
            lw=1.5 - 0.9 * outer,
            path_effects=[withStroke(linewidth=2.7 - 1.3 * outer, foreground="white", alpha=0.8)],
        )
        for contour, outer in zip(shown, np.linspace(0, 1, len(shown)), strict=True)
    ]
    for outline in outlines:
        panel.add_collection(outline, autolim=False)
    if shown:
        shares = [f"{100 * contour['share']:g}%" for contour in shown]
        key: dict[str, Any] = {"loc": "outside lower center", "ncols": min(len(shown), 7)}
        panel.figure.legend(outlines, shares, title="Probability enclosed", **key)


def frame(panel: Axes, outcome: Outcome) -> None:
    """Set a panel's ranges to the grid, or around the points and the sketch's rows, and label it."""
    panel.get_figure(root=True).set_figheight(5.2)  # type: ignore[union-attr]
    result = outcome.result
    for index, ruler in enumerate((panel.xaxis, panel.yaxis)):
        if "axes" in result:
            low, high = result["axes"][index][[0, -1]]
        else:
            places = np.append(result["at"][:, index], outcome.sketch["x"][:, index])
            low, high = places.min() - np.ptp(places) / 25, places.max() + np.ptp(places) / 25
        ticks.label(ruler, outcome.axes[index], low, high)
