"""The first job of a batch whose items share a grid or a bandwidth: it finds what each would choose alone."""

from collections.abc import Sequence

import numpy as np

from kde_core import work
from kde_core.arrays import Floats
from kde_core.grid import DEFAULT_POINTS
from worker.batches import item_request
from worker.execution import Context, execute
from worker.lease import StoppedError
from worker.problems import Document
from worker.store import UNAVAILABLE

BANDWIDTH, LOW, HIGH, POINTS = range(4)  # What is noted of each item, for each axis.
EXTRAS = ("include", "quantiles", "thresholds", "search")  # They bear on neither the grid nor the bandwidth.


def survey(kind: str, terms: Document, items: Sequence[Document], context: Context) -> Document:
    """For each column, the options that its items are to share."""
    dims = max(len(_columns(item)) for item in items)

    def choices(start: int, stop: int) -> Floats:
        found = np.full((stop - start, 4, dims), np.nan)
        for place, item in enumerate(items[start:stop]):
            with work.stage(1 / (stop - start - place)):
                _note(found[place], _bare_result(kind, item_request(terms, item), context))
        return found

    with work.hosted(context):
        found = work.in_parts(len(items), terms["seconds"], choices)
    names = np.array([_name(item) for item in items])
    return {
        name: _common(found[names == name, :, : len(_columns(item))], terms)
        for name, item in {_name(item): item for item in items}.items()
    }


def shared_options(surveyed: Document, item: Document) -> Document:
    options: Document = surveyed[_name(item)]
    return options


def _bare_result(kind: str, request: Document, context: Context) -> Document:
    bare = {name: value for name, value in request.items() if name not in EXTRAS}
    try:
        return execute(kind, bare, context).result
    except (StoppedError, *UNAVAILABLE):
        raise
    except Exception:
        return {}  # The item will fail on its own, and say why.


def _columns(item: Document) -> list[str]:
    return [item["column"]] if isinstance(item["column"], str) else list(item["column"])


def _name(item: Document) -> str:
    return repr(_columns(item))


def _note(choice: Floats, result: Document) -> None:
    for axis, bandwidth in enumerate(result.get("bandwidth", ())):
        choice[BANDWIDTH, axis] = bandwidth
    for axis, points in enumerate(result.get("axes", ())):
        choice[LOW:, axis] = points[0], points[-1], len(points)


def _common(choices: Floats, terms: Document) -> Document:
    options: Document = {}
    request = terms["request"]
    bandwidths, grids = (choices[np.isfinite(choices[:, noted]).all(axis=1)] for noted in (BANDWIDTH, LOW))
    chosen_by_data = isinstance(request.get("bandwidth", ""), str)
    if "bandwidth" in terms["shared"] and chosen_by_data and len(bandwidths):
        options["bandwidth"] = np.median(bandwidths[:, BANDWIDTH], axis=0).tolist()
    if "grid" in terms["shared"] and len(grids):
        low, high = grids[:, LOW].min(axis=0), grids[:, HIGH].max(axis=0)
        steps = np.median((grids[:, HIGH] - grids[:, LOW]) / (grids[:, POINTS] - 1), axis=0)
        _, most = DEFAULT_POINTS[min(len(low), max(DEFAULT_POINTS))]
        points = np.minimum(np.rint((high - low) / steps) + 1, most).astype(int)
        options["grid"] = {
            "min": low.tolist(),
            "max": high.tolist(),
            "points": points.tolist(),
        } | request.get("grid", {})
    return options
