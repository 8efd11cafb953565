"""The direct sum."""

import numpy as np

from kde_core.arrays import Floats, Integers
from kde_core.sums.problem import KernelSum, monomials


def pair_seconds(dims: int, sums_each: int) -> float:
    """The cost of one row at one query."""
    return 1e-9 * (0.6 + 0.1 * dims + 0.15 * sums_each)


def seconds(problem: KernelSum) -> float:
    rows, queries = len(problem.x), len(problem.queries)
    each = pair_seconds(problem.dims, problem.channels * problem.terms)
    return 1e-4 + 1e-7 * (rows + queries) + each * rows * queries


def evaluate(problem: KernelSum, tolerance: float, chosen: Integers | None = None) -> tuple[Floats, Floats]:
    """Values and log scales at the chosen queries, or at all."""
    chosen = np.arange(len(problem.queries)) if chosen is None else chosen
    weights = np.ones((1, len(problem.x))) if problem.weights is None else problem.weights
    values, logs = np.zeros((len(chosen), problem.channels, problem.terms)), np.zeros(len(chosen))
    kernel = problem.kernel
    for place, query in enumerate(chosen):
        h = problem.bandwidth * (1 if problem.query_scales is None else problem.query_scales[query])
        h = h * (1 if problem.row_scales is None else problem.row_scales[:, None])
        u = (problem.x - problem.queries.points[query]) / h
        r = np.abs(u) if problem.shape == "product" else np.sqrt((u * u).sum(axis=1, keepdims=True))
        absent = weights[0] == 0
        absent[query if problem.leave_out else []] = True
        if kernel.compact:
            k = np.where(absent, 0, kernel.profile(r).prod(axis=1))
        else:
            exponent = np.where(absent, 1e300, (r**kernel.power).sum(axis=1) / kernel.power)
            logs[place] = -exponent.min()
            k = np.exp(exponent.min() - exponent)
        for term, axes in enumerate(monomials(problem.dims, problem.degree)):
            values[place, :, term] = weights @ (k * u[:, list(axes)].prod(axis=1))
    return values, logs
