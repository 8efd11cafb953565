"""The Bayes classifier: each class's share of the rows times its density, with one bandwidth for all."""

import numpy as np

from kde_core import work
from kde_core.arrays import Floats, Integers
from kde_core.bandwidth import Method, choose_bandwidth
from kde_core.classification.labels import Classes
from kde_core.inputs import Sample
from kde_core.kernels import Kernel
from kde_core.problems import Notice
from kde_core.sums import paths
from kde_core.sums.ends import extent
from kde_core.sums.problem import KernelSum, Queries


def split(x: Floats, classes: Classes) -> list[Sample]:
    """Each class's rows."""
    groups = np.split(x[np.argsort(classes.codes, kind="stable")], np.cumsum(classes.sizes)[:-1])
    return [Sample(rows, None, *extent(rows)) for rows in groups]


def common_bandwidth(
    everything: Sample, groups: list[Sample], kernel: Kernel, method: Method
) -> tuple[Floats, tuple[Notice, ...]]:
    """The geometric mean, by rows, of the classes' own bandwidths. If none has a spread, that of all rows."""
    spread = [group for group in groups if (group.low < group.high).all()] or [everything]
    choices = []
    for index, group in enumerate(spread):
        with work.stage(1 / (len(spread) - index)):
            choices.append(choose_bandwidth(group, kernel, "radial", method))
    logs = np.average(np.log([choice.bandwidth for choice in choices]), 0, [group.n for group in spread])
    warnings = {notice.code: notice for choice in choices for notice in choice.warnings}
    return np.exp(logs), tuple(warnings.values())


def posteriors(groups: list[Sample], queries: Queries, kernel: Kernel, bandwidth: Floats) -> Floats:
    """Shape (m, classes). It is NaN where no class has any density."""
    logs = np.empty((len(queries), len(groups)))
    for code, group in enumerate(groups):
        with work.stage(1 / (len(groups) - code)):
            problem = KernelSum(group.x, queries, kernel, bandwidth, extent=(group.low, group.high))
            logs[:, code] = paths.log_sums(problem, paths.TOLERANCE)
    with np.errstate(invalid="ignore"):
        odds = np.exp(logs - logs.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def most_probable(probabilities: Floats, classes: Classes) -> Integers:
    """The likeliest class. Among those that the sums cannot tell apart, the first by precedence."""
    leading = probabilities >= probabilities.max(axis=1, keepdims=True) - paths.TOLERANCE
    return np.asarray(np.argmin(np.where(leading, classes.precedence, len(classes.names)), axis=1))
