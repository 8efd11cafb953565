"""Results of every kind and shape, made as a worker makes them."""

from functools import cache

import numpy as np

from kde_core import Grid
from worker.kinds import load_kind
from worker.outcomes import Outcome, as_plain
from worker.transforms import Axis, forward

ARCSINH = {"kind": "arcsinh", "cofactor": 150.0}
LOGICLE = {"kind": "logicle"}
LOG10 = {"kind": "log10"}


def outcome_of(kind, axes=None, response="y", **arguments):
    job = load_kind(kind)
    result = job.estimate(**arguments)
    dims = np.size(arguments["x"][0]) if "x" in arguments else 0
    axes = axes or [Axis(f"x{axis + 1}") for axis in range(dims)]
    return Outcome(kind, as_plain(result), job.sketch(arguments, result), tuple(axes), response)


def _shapes():
    rng = np.random.default_rng(0)
    types = rng.choice(3, 4000, p=[0.5, 0.3, 0.2])
    cells = np.array([[0.2, 0.2], [4.5, 0.4], [0.3, 5.0]])[types] + rng.normal(0, 0.6, (4000, 2))
    names = np.array(["double negative", "CD4+", "CD8+"])[types]
    markers = [Axis("CD4", ARCSINH), Axis("CD8", ARCSINH)]
    x, few, solid = cells[:, 0], cells[:80, 0], np.c_[cells, rng.normal(size=4000)][:300]
    dose = np.repeat(np.linspace(-3, 2, 11), 6)
    effect = 100 / (1 + 10**-dose) + rng.normal(0, 6, len(dose))
    days = 19_700 + np.sort(rng.uniform(0, 400, 300))
    return {
        "density": {
            "populations": {"x": x, "axes": markers[:1], "include": ["peaks"]},
            "small, with a band": {"x": few, "include": ["band", "cdf", "log_density", "peaks"]},
            "logicle": {"x": forward(LOGICLE, 150 * np.sinh(x)), "axes": [Axis("CD4", LOGICLE)]},
            "dates": {"x": days, "axes": [Axis("Seen", date=True)], "thresholds": [19_900]},
            "one point": {"x": [1.0], "bandwidth": 1, "at": [1.0]},
            "at the data": {"x": np.tile(x, 2), "weights": rng.random(8000), "at": "data", "bandwidth": 0.2},
            "contours": {"x": cells, "axes": markers, "include": ["contours"]},
            "points in a plane": {"x": cells[:500], "at": "data"},
            "solid": {"x": solid, "grid": Grid(points=[30, 32, 9])},
            "huge": {"x": few * 1e200},
        },
        "bandwidth": {
            "curve": {"x": x[:1000], "method": "loo"},
            "one candidate": {"x": few, "method": "lscv", "candidates": [0.3]},
            "no scores": {"x": few, "method": "loo", "kernel": "boxcar", "candidates": [1e-4, 0.01, 2, 3]},
            "extremes": {"x": few, "method": "lscv", "candidates": [1e-300, 1e300]},
            "rules": {"x": cells, "axes": markers},
        },
        "knn": {
            "regions": {"x": cells, "labels": names, "k": 15, "axes": markers, "response": "Type"},
            "line": {"x": few, "labels": types[:80] == 1},
            "points": {"x": solid, "labels": types[:300], "at": solid[:40] + 0.5, "k": 5},
            "many classes": {
                "x": cells,
                "labels": np.argsort(np.argsort(x)) // 4,
                "k": 1,
                "grid": Grid(points=30),
            },
            "many on a line": {"x": few, "labels": few.round(1), "k": 3},
        },
        "regression": {
            "doses": {
                "x": dose,
                "y": effect,
                "include": ["band", "slope"],
                "axes": [Axis("Dose (µM)", LOG10)],
            },
            "gaps": {"x": dose, "y": effect, "kernel": "boxcar", "bandwidth": 0.1},
            "dates": {"x": days, "y": np.sin(days / 58) + x[:300] / 9, "axes": [Axis("Day", date=True)]},
            "surface": {"x": cells[:300], "y": x[:300] ** 2, "bandwidth": 1, "include": ["slope"]},
            "nothing": {"x": solid, "y": x[:300], "kernel": "boxcar", "bandwidth": 1, "at": [[99, 99, 99]]},
        },
        "histogram": {
            "default": {"x": x, "axes": markers[:1]},
            "one bin": {"x": [5.0], "width": 1},
            "fine": {"x": x, "bins": 20_000},
        },
        "mise": {
            "sample": {"mixture": "claw", "x": rng.normal(size=120)},
            "one candidate": {"mixture": "bimodal", "n": 50, "candidates": [0.3]},
        },
    }


SHAPES = {(kind, name): given for kind, shapes in _shapes().items() for name, given in shapes.items()}


@cache
def example(kind, name):
    return outcome_of(kind, **SHAPES[kind, name])
