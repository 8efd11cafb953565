"""`classify`: its options, and the result put together from the parts."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from kde_core import work
from kde_core.arrays import Floats, Integers
from kde_core.bandwidth import Method, selection_seconds
from kde_core.classification import bayes
from kde_core.classification.labels import Classes, Labels, as_labels, read_classes
from kde_core.classification.voting import Electorate
from kde_core.density.width import as_method
from kde_core.grid import At, Grid, as_target, reported_points, shaped
from kde_core.inputs import LARGEST, Sample, as_choice, as_list, as_rows, as_widths, read_sample
from kde_core.kernels import KERNELS, Kernel, KernelName
from kde_core.problems import InputError, Notice
from kde_core.sums import neighbours, paths
from kde_core.sums.problem import Queries

ClassifyMethod = Literal["knn", "kde"]
Votes = Literal["uniform", "distance"]

AUTO_CANDIDATES = (1, 3, 5, 7, 9, 11, 15, 21, 31, 45)
MAX_PROBABILITIES = 200_000_000  # Points times classes.


@dataclass(frozen=True)
class Classification:
    """`labels` and `probabilities`, in the order of the sorted `classes`, on the grid `axes` or `at` points.

    When k is chosen, `scores` is each candidate's leave-one-out accuracy, and `accuracy` and each class's
    `recall` are those of the best. `bandwidth` belongs to the method kde, and is in the units of x.
    """

    n: int
    classes: Labels
    axes: tuple[Floats, ...] | None
    at: Floats | None
    labels: Labels
    probabilities: Floats
    k: int | None = None
    bandwidth: Floats | None = None
    candidates: Integers | None = None
    scores: Floats | None = None
    accuracy: float | None = None
    recall: Floats | None = None
    warnings: tuple[Notice, ...] = ()


def classify(
    x: ArrayLike,
    labels: ArrayLike,
    *,
    k: ArrayLike | Literal["auto"] = "auto",
    votes: Votes = "uniform",
    standardize: bool = False,
    method: ClassifyMethod = "knn",
    kernel: KernelName = "gaussian",
    bandwidth: ArrayLike | Method = "auto",
    grid: Grid | None = None,
    at: At = None,
) -> Classification:
    """Label a `grid`, or the points `at`, from the rows `x`, of shape (n,) or (n, d), and their `labels`.

    With `knn`, probabilities are the shares of the `k` nearest rows' votes, each 1 or 1 / distance. Of a list
    of k, or "auto", the least with the best leave-one-out accuracy is used. A tied vote goes to the class
    with the nearest row. With `kde`, they follow from the classes' densities by Bayes's rule. `standardize`
    measures each axis in its standard deviations.
    """
    rows = as_rows("x", x)
    n, dims = rows.shape
    names, target = as_labels(labels, n), as_target(grid, at, rows)
    by_distance = as_choice("votes", votes, Votes) == "distance"
    profile = KERNELS[as_choice("kernel", kernel, KernelName)]
    if not isinstance(standardize, bool | np.bool_):
        raise InputError("standardize", f"standardize must be true or false, not {standardize!r}.")
    ks = _as_ks(k, n)
    width = as_method(bandwidth) if isinstance(bandwidth, str) else as_widths("bandwidth", bandwidth, dims)
    if as_choice("method", method, ClassifyMethod) == "knn":
        _refuse("knn", "kde", kernel=kernel != "gaussian", bandwidth=not _is_auto(bandwidth))
        seconds = neighbours.rough_seconds(n, target.likely_count, dims, int(np.max(ks)))
        if not isinstance(ks, int):
            seconds += neighbours.rough_seconds(n, n, dims, int(ks.max())) + 5e-9 * n * int(ks.sum())
    else:
        _refuse("kde", "knn", k=not _is_auto(k), votes=by_distance)
        seconds = 3 * paths.rough_seconds(n, target.likely_count, dims, profile)
        seconds += selection_seconds(n, dims, profile, width) if isinstance(width, str) else 0.0
    work.declare(seconds, target.count * (3 + (0 if target.on_grid else dims)))

    sample = read_sample(rows)
    classes, queries = read_classes(names, sample.x), target.queries_without_bandwidth(sample)
    if len(queries) * len(classes.names) > MAX_PROBABILITIES:
        raise InputError(
            "grid" if target.on_grid else "at",
            f"{len(classes.names):,} classes at {len(queries):,} points pass the limit of "
            f"{MAX_PROBABILITIES:,} probabilities. Ask for fewer points at a time.",
        )
    units = _standard_deviations(sample) if standardize else np.ones(dims)
    if method == "knn":
        return _by_neighbours(Electorate.of(sample.x, classes, units, by_distance), classes, queries, ks)
    return _by_densities(sample, classes, queries, profile, width, units)


def _is_auto(option: object) -> bool:
    return isinstance(option, str) and option == "auto"


def _as_ks(k: ArrayLike, n: int) -> int | Integers:
    """One k, or the candidates to choose from."""
    if _is_auto(k):
        return np.array([candidate for candidate in AUTO_CANDIDATES if candidate < n]) if n > 1 else 1
    if isinstance(k, str | bool):
        raise InputError("k", f'k must be a whole number, a list of them or "auto", not {k!r}.')
    ks = as_list("k", k)
    most, rows = (n - 1, "rows left when one is left out") if np.ndim(k) else (n, "rows")
    if (ks % 1).any() or ks.min() < 1 or ks.max() > most:
        raise InputError("k", f"k must be a whole number of neighbours from 1 to the {most:,} {rows}.")
    return ks.astype(np.int64) if np.ndim(k) else int(ks[0])


def _refuse(method: str, other: str, **given: bool) -> None:
    for field in filter(given.get, given):
        raise InputError(
            field, f"{field} has no meaning for the method {method}. Leave it out, or use {other}."
        )


def _standard_deviations(sample: Sample) -> Floats:
    """Summed in sorted order, so that not even the last digit depends on the rows'. A constant axis has 1."""
    deviations = np.ones(sample.dims)
    for axis in np.flatnonzero(sample.low < sample.high):
        span = sample.high[axis] - sample.low[axis]
        deviations[axis] = span * np.std((np.sort(sample.x[:, axis]) - sample.low[axis]) / span, ddof=1)
    return np.maximum(deviations, 1 / LARGEST)


def _by_neighbours(
    electorate: Electorate, classes: Classes, queries: Queries, ks: int | Integers
) -> Classification:
    if isinstance(ks, int):
        return replace(_result(classes, queries, *electorate.vote(queries.points, ks)), k=ks)
    n = len(classes.codes)
    with work.stage(n / (n + len(queries))):
        right = electorate.leave_one_out(ks)
    scores = right.sum(axis=1) / n
    best = np.lexsort([ks, -scores])[0]
    result = _by_neighbours(electorate, classes, queries, int(ks[best]))
    recall = right[best] / classes.sizes
    return replace(result, candidates=ks, scores=scores, accuracy=float(scores[best]), recall=recall)


def _by_densities(
    sample: Sample, classes: Classes, queries: Queries, kernel: Kernel, width: Floats | Method, units: Floats
) -> Classification:
    groups = bayes.split(sample.x, classes)
    with work.stage(0.3):
        bandwidth, warnings = (
            bayes.common_bandwidth(sample, groups, kernel, width)
            if isinstance(width, str)
            else (width * units, ())
        )
    with work.stage(0.9):
        probabilities = bayes.posteriors(groups, queries, kernel, bandwidth)
    winners = bayes.most_probable(probabilities, classes)
    if len(empty := np.flatnonzero(np.isnan(probabilities[:, 0]))):
        winners[empty], _ = Electorate.of(sample.x, classes, bandwidth, False).vote(queries.points[empty], 1)
        message = (
            f"No row is within the bandwidth of {len(empty):,} of the points, so they have no probabilities "
            "and take the nearest row's label. Give a larger bandwidth, or the gaussian kernel."
        )
        warnings += (Notice("zero_density", message),)
    result = _result(classes, queries, winners, probabilities)
    return replace(result, bandwidth=bandwidth, warnings=result.warnings + warnings)


def _result(classes: Classes, queries: Queries, winners: Integers, probabilities: Floats) -> Classification:
    alone = Notice("one_class", "All rows have the same label, so every point gets it.")
    return Classification(
        len(classes.codes),
        classes.names,
        queries.axes,
        reported_points(queries),
        shaped(queries, classes.names[winners]),
        shaped(queries, probabilities),
        warnings=(alone,) if len(classes.names) == 1 else (),
    )
