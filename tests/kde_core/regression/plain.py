"""Regression by its definitions, one query at a time, and in 700 digits wherever 16 are not enough."""

from decimal import Decimal, localcontext
from itertools import combinations_with_replacement

import numpy as np

from tests.kde_core import formulas

decimals = np.frompyfunc(Decimal, 1, 1)


def window(x, query, kernel, bandwidth=None, span=None):
    """The kernel's weight for each row, the greatest being 1."""
    offsets = x - query
    if span is not None:
        distances = np.hypot.reduce(np.abs(offsets), axis=1)
        radius = np.sort(distances)[max(int(span * len(x) + 1e-9), 1) - 1]
        inside = distances < radius * (1 - 4e-15 * x.shape[1])
        if kernel == "boxcar" or not inside.any():
            return (distances <= radius * (1 + 2e-15 * (x.shape[1] - 1))) * 1.0
        return np.exp(formulas.log_profile(kernel, distances / radius)) * inside
    logs = (
        formulas.log_kernel(offsets.astype(np.longdouble) / bandwidth, kernel)
        if kernel in formulas.EXPONENTS
        else formulas.log_kernel(offsets / bandwidth, kernel)
    )
    if logs.max() == -np.inf:
        return np.zeros(len(x))
    return np.where(logs > logs.max() - 690, np.exp(logs - logs.max()), 0.0).astype(float)


def smoothing_rows(x, query, weights, degree):
    """l, for which the fit is l[0] @ y and its slopes l[1:] @ y. The degree is lowered on a line."""
    used, dims = weights > 0, x.shape[1]
    rows = np.full((1 + dims, len(x)), np.nan)
    if not used.any():
        return rows
    degree = min(degree, len(np.unique(x[used], axis=0)) - 1)
    terms = [list(t) for p in range(degree + 1) for t in combinations_with_replacement(range(dims), p)]
    unit = np.abs(x[used] - query).max() or 1.0
    root = np.sqrt(weights[used])
    design = np.array([((x[used] - query) / unit)[:, t].prod(axis=1) * root for t in terms]).T
    norms = np.linalg.norm(design, axis=0)
    if norms.min() > 1e-6 * norms.max() and np.linalg.cond(design / norms) < 1e4:
        solved = np.linalg.pinv(design / norms) * root / norms[:, None]
    else:
        solved = _exactly(x[used], query, unit, weights[used], terms)
    count = min(len(solved), 1 + dims)
    rows[:count] = 0.0
    rows[:count, used] = solved[:count]
    rows[1:] /= unit
    return rows


def _exactly(x, query, unit, weights, terms):
    with localcontext(prec=700):
        u = decimals(x) - decimals(query)
        design = np.array([u[:, t].prod(axis=1) if t else np.ones(len(u), object) for t in terms])
        weighted = design * decimals(weights)
        system = np.hstack([weighted @ design.T, decimals(np.eye(len(terms)))])
        for k in range(len(terms)):
            pivot_row = system[k] / system[k, k]
            system -= np.outer(system[:, k], pivot_row)
            system[k] = pivot_row
        inverse = system[: 1 + x.shape[1], len(terms) :]
        inverse[1:] *= Decimal(unit)
        return (inverse @ weighted).astype(float)


def fit(x, y, at, degree=1, kernel="gaussian", weights=None, **window_size):
    """The mean, the slopes (m, d) and the weighted variance of y, at each point."""
    x, y = formulas.rows(x), np.asarray(y, dtype=float)
    weights, centre = np.ones(len(x)) if weights is None else weights, np.median(y)
    present = weights > 0 if "span" not in window_size else np.ones(len(x), bool)
    x, y, weights = x[present], y[present] - centre, weights[present]
    found = []
    for query in formulas.rows(at):
        shares = weights * window(x, query, kernel, **window_size)
        level = shares @ y / shares.sum() if shares.any() else np.nan
        spread = shares @ (y - level) ** 2 / shares.sum() if shares.any() else np.nan
        found.append([*(smoothing_rows(x, query, shares, degree) @ y), spread])
    found = np.array(found)
    return centre + found[:, 0], found[:, 1:-1], found[:, -1]


def held_out_error(x, y, weights=None, **options):
    """The mean squared error of refitting without each row in turn. A row with no neighbour gets the mean."""
    weights = np.ones(len(x)) if weights is None else weights
    means = np.array(
        [
            fit(x, y, x[i : i + 1], weights=weights * (np.arange(len(x)) != i), **options)[0][0]
            for i in range(len(x))
        ]
    )
    return np.average(
        (y - np.where(np.isnan(means), np.average(y, weights=weights), means)) ** 2, weights=weights
    )


def nearest_shares(x, query, k):
    """How much of one of the k places each row takes."""
    distances = np.linalg.norm(formulas.rows(x) - query, axis=1)
    radius = np.sort(distances)[k - 1]
    inside, edge = distances < radius, distances == radius
    return inside + edge * (k - inside.sum()) / edge.sum()


def response(x, seed=0):
    """A noisy curve over data whose bulk is about 1 wide."""
    return np.sin(2 * x).sum(axis=1) + 0.3 * np.random.default_rng(seed).normal(size=len(x))


def assert_as_promised(found, expected, y):
    """Within 1e-7 of y's range, or of itself where an extrapolation has left that range far behind."""
    np.testing.assert_array_equal(np.isnan(found), np.isnan(expected))
    allowed = 1e-7 * np.maximum(np.ptp(y), np.abs(expected - np.median(y))) + np.spacing(np.abs(y).max())
    assert not (np.abs(found - expected) > allowed).any(), np.nanmax(np.abs(found - expected) / allowed)
