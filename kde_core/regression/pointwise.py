"""The local polynomial point by point: from kernel sums, and from the rows where those fall short."""

from dataclasses import replace
from functools import partial

import numpy as np

from kde_core import work
from kde_core.arrays import Flags, Floats
from kde_core.regression.rows import Rows
from kde_core.regression.smoother import Fit, Smoother, factors, products
from kde_core.regression.stable import fit_stably
from kde_core.sums import direct, paths
from kde_core.sums.least_squares import solve_sums
from kde_core.sums.neighbours import kth_distance
from kde_core.sums.problem import KernelSum, Queries, Response, monomials

EPSILON = float(np.finfo(float).eps)


def fit_each(rows: Rows, smoother: Smoother, queries: Queries) -> Fit:
    """Minimise sum_i w_i K(u_i) (z_i - polynomial(u_i))^2 at each query q, with u_i = (x_i - q) / h.

    Each way of solving takes the queries at which the cheaper ones before it could not vouch for their
    answer.
    """
    with work.stage(0.1):
        radii = window_radii(rows, smoother, queries)
    with work.stage(0.8):
        fit, settled = _from_sums(rows, smoother, queries, radii)
    pending = np.flatnonzero(~settled)
    # Solving from the rows goes first only while it costs about as little as setting up a direct sum.
    briefly = partial(fit_stably, seconds=3 * direct.setup_seconds(len(rows.x), len(pending)))
    for solve in (briefly, partial(_from_sums, recentred=True), fit_stably):
        if not len(pending):
            break
        with work.stage(0.3):
            found, settled = solve(
                rows, smoother, Queries(queries.points[pending]), None if radii is None else radii[pending]
            )
        fit.table[:, pending], pending = found.table, pending[~settled]
    return fit


def window_radii(rows: Rows, smoother: Smoother, queries: Queries) -> Floats | None:
    """The reach of each query's span, or None for a fixed bandwidth."""
    if smoother.neighbours is None:
        return None
    # In several dimensions a distance is rounded, and must not come out short of its own row.
    return kth_distance(rows.x, queries.points, smoother.neighbours) * (1 + 8 * EPSILON * (rows.dims - 1))


def _from_sums(
    rows: Rows, smoother: Smoother, queries: Queries, radii: Floats | None, recentred: bool = False
) -> tuple[Fit, Flags]:
    """The fit by the normal equations, and where it is accurate.

    If `recentred`, the polynomial is written about each query's nearest row. A clump of rows far from the
    query then costs no digits.
    """
    scales = None if radii is None else np.where(radii > 0, radii, radii.max() or 1.0)
    origins, targets = None, np.zeros((len(queries), rows.dims))
    if recentred:
        origins = rows.in_order.sites.nearest(queries.points, smoother.bandwidth)
        with np.errstate(over="ignore"):
            targets = (queries.points - origins) / smoother.bandwidth
            targets /= 1.0 if scales is None else scales[:, None]
    problem = KernelSum(
        rows.x,
        queries,
        smoother.kernel,
        smoother.bandwidth,
        weights=rows.weights,
        response=Response(rows.y, rows.centre, rows.scale),
        degrees=(2 * smoother.degree, smoother.degree, 0)[: 2 + smoother.with_spread],
        query_scales=scales,
        extent=rows.extent,
        origins=origins,
    )
    with work.stage(0.9 if rows.noise is None else 0.5):
        sums, errors, log_scales = paths.bounded_sums(problem)
    if radii is not None:
        # A window whose only rows lie a rounding inside its edge holds no weight to speak of.
        errors[:, 0] += EPSILON * np.min(rows.w, where=rows.w > 0, initial=1.0)
    squares = np.empty((len(sums), 0, 0))
    if rows.noise is not None:
        with work.stage(0.9):
            squares = _squared_sums(problem, rows.noise, log_scales)

    fit, trusted = Fit(smoother.empty_table(len(sums))), np.empty(len(sums), bool)
    pairs, terms = products(rows.dims, smoother.degree), factors(rows.dims, smoother.degree)
    needed = len(pairs) if rows.dims == 1 or smoother.with_slopes else 1
    solve = partial(
        solve_sums, sums, errors, squares, targets, pairs, terms, needed, table=fit.table, trusted=trusted
    )
    work.in_pieces(len(sums), 2e-9 * len(sums) * (len(pairs) + 1) ** 3, solve)
    if log_scales.any():
        with np.errstate(over="ignore", invalid="ignore"):
            fit.influence[:] *= np.exp(-log_scales)
    if radii is not None and scales is not None:
        fit.slopes[:] /= scales
        trusted &= radii > 0
    return fit, trusted


def _squared_sums(problem: KernelSum, noise: Floats, log_scales: Floats) -> Floats:
    """The sums of (w k)^2 and (w k)^2 noise, scaled as the squares of sums with these `log_scales` are."""
    kernel, stretch = problem.kernel.squared()
    squared = replace(
        problem,
        kernel=kernel,
        bandwidth=problem.bandwidth * stretch,
        weights=None if problem.weights is None else np.square(problem.weights),
        response=Response(noise),
        degrees=(problem.degree,) * 2,
    )
    sums, own_scales = paths.scaled_sums(squared, tolerance=1e-8)
    sums *= np.exp(np.minimum(own_scales - 2 * log_scales, 700))[:, None, None]
    sums *= [stretch ** len(axes) for axes in monomials(problem.dims, problem.degree)]
    return np.ascontiguousarray(sums)
