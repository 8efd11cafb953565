"""The `mise` job: the exact errors of a Gaussian kernel estimate of a known normal mixture."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from kde_core.mixture_errors import MixtureError, mixture_error
from kde_core.mixtures import Mixture, as_mixture
from worker import sketches, tables
from worker.outcomes import Outcome, as_plain
from worker.plots import curves, style
from worker.transforms import Axis

if TYPE_CHECKING:
    from matplotlib.figure import Figure

estimate = mixture_error

ERRORS = {
    "bias2": ("Squared bias", style.COLOURS[1]),
    "variance": ("Variance", style.COLOURS[2]),
    "mise": ("MISE", style.COLOURS[0]),
    "ise": ("This sample's ISE", style.COLOURS[3]),
}


def sketch(arguments: Mapping[str, Any], result: MixtureError) -> dict[str, Any]:
    sample = {} if result.ise is None else sketches.thinned(arguments, ("x",), sketches.RUG_ROWS)
    return {"mixture": as_plain(as_mixture(arguments["mixture"])), **sample}


def table(outcome: Outcome) -> tables.Table:
    errors = tables.flattened(outcome.result, *ERRORS)
    return {"candidate": outcome.result["candidates"]} | errors


def summary(outcome: Outcome) -> tables.Row:
    return tables.summary_row(outcome.result, {})


def curve(outcome: Outcome) -> curves.Curve:
    return _error(outcome, "mise")


def plot(figure: Figure, outcome: Outcome) -> None:
    result = outcome.result
    figure.set_figwidth(figure.get_figwidth() * 1.35)
    truth, errors = figure.subplots(1, 2, width_ratios=(2, 3))
    mixture = Mixture(**outcome.sketch["mixture"])
    x = np.unique(mixture.means + np.outer(np.linspace(-3.5, 3.5, 141), mixture.sds))
    curves.draw(truth, curves.Curve(x, mixture.density(x), Axis("x"), "True density", from_zero=True))
    if "x" in outcome.sketch:
        curves.draw_rug(truth, outcome.sketch["x"][:, 0])
    shown = [name for name in ERRORS if name in result]
    lines = [curves.draw(errors, _error(outcome, name), colour=ERRORS[name][1]) for name in shown]
    best = errors.axvline(result["bandwidth"][0], color=style.INK, lw=0.8, ls=style.DASHES[0])
    errors.set_ylim(0, min(errors.get_ylim()[1], 6 * max(result[name].min() for name in shown)))
    errors.set_ylabel("Integrated squared error")
    style.legend(errors, [*lines, best], [*(ERRORS[name][0] for name in shown), "Least MISE"])
    style.caption(truth, result)


def _error(outcome: Outcome, name: str) -> curves.Curve:
    x, y = outcome.result["candidates"], outcome.result[name]
    return curves.Curve(x, y, Axis("Bandwidth"), ERRORS[name][0], logarithmic=True)
