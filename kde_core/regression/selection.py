"""The bandwidth with the least leave-one-out squared error."""

from dataclasses import replace

import numpy as np

from kde_core import work
from kde_core.arrays import Flags, Floats
from kde_core.bandwidth.guards import resolution
from kde_core.bandwidth.rules import normal_factor
from kde_core.bandwidth.search import THRIFTY, search
from kde_core.column import Column
from kde_core.problems import InputError, Notice
from kde_core.regression.fits import held_out_residuals
from kde_core.regression.request import Choice
from kde_core.regression.rows import Rows
from kde_core.regression.smoother import Smoother

WIDEST = 8.0  # In spreads of x. A window this wide gives the global polynomial.
FAINTEST = 3e-4  # A window keeps at least this weight on a neighbouring level of x.
ISOLATION = 5.0  # Spreads of x from the next row, beyond which a row is not scored.


def choose_bandwidth(rows: Rows, smoother: Smoother) -> tuple[Floats, Choice]:
    """Search over one factor on every axis's spread. Candidates are those of the first axis that varies."""
    columns = [Column.of(axis) if index else Column(axis.copy()) for index, axis in enumerate(rows.x.T)]
    spreads = np.array([min(column.sd, column.iqr / 1.349) or column.sd for column in columns])
    if not spreads.any():
        raise InputError("x", "x is constant, so no bandwidth can be chosen from it. Give a bandwidth.")
    ratio, varies = smoother.kernel.canonical_ratio(rows.dims), spreads > 0
    steps = np.array([resolution(column) if column.sd else 1.0 for column in columns])
    floors = 1.05 * steps / smoother.kernel.reach(FAINTEST)
    shape = spreads / spreads[varies][0]
    scored = _scored(rows, columns, spreads)
    weights = rows.weights if scored.all() else rows.w * scored
    # A compact window may hold no other row. The prediction is then the mean of all.
    level = np.average(rows.z, weights=rows.weights)

    def loss(width: float) -> float:
        residuals = held_out_residuals(rows, replace(smoother, bandwidth=np.maximum(width * shape, floors)))
        alone = np.isnan(residuals)
        residuals[alone] = rows.z[alone] - level
        return float(np.average(np.square(residuals, out=residuals), weights=weights))

    def losses(widths: Floats) -> Floats:
        found = np.empty(len(widths))
        for index, width in enumerate(widths):
            with work.stage(1 / (len(widths) - index)):
                found[index] = loss(width)
        return found

    reference, lowest = ratio * spreads[varies][0], float(np.min(floors[varies] / shape[varies]))
    start = reference * normal_factor(len(rows.x), rows.dims)
    curve = search(losses, start, lowest, max(WIDEST * reference, 2 * lowest), THRIFTY)
    warnings = curve.edge_warnings()
    if not scored.all():
        message = (
            f"Rows far from all others ({np.count_nonzero(~scored):,} of them) count in the fit, but were "
            "not scored in the choice of its bandwidth, since no window predicts them."
        )
        warnings += (Notice("isolated_rows", message),)
    reported = np.maximum(curve.candidates, floors[varies][0])
    return np.maximum(curve.bandwidth * shape, floors), Choice(reported, curve.losses, warnings)


def _scored(rows: Rows, columns: list[Column], spreads: Floats) -> Flags:
    """All but the rows that stand alone, far from any other, on some axis."""
    scored = np.ones(len(rows.x), bool)
    for axis, column, spread in zip(rows.x.T, columns, spreads, strict=True):
        apart = np.diff(column.values, prepend=-np.inf, append=np.inf) > ISOLATION * spread
        if len(isolated := column.values[apart[:-1] & apart[1:]]):
            scored &= ~np.isin(axis, isolated)
    return scored if scored.any() else ~scored
