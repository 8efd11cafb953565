"""What a lab asks of a density: how many populations and where to part them, or which region holds most."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from kde_core import work
from kde_core.arrays import Flags, Floats
from kde_core.bandwidth.guards import sample_pile_ups
from kde_core.contours import Contour, find_contours
from kde_core.density.combs import bridged, comb_gaps
from kde_core.density.smoother import Smoother
from kde_core.grid import Grid, as_target, shaped
from kde_core.inputs import Sample, as_list, as_numbers, as_share, read_sample
from kde_core.peaks import Peak, Region, Search, Valley, find_peaks, split_regions
from kde_core.problems import InputError, Notice
from kde_core.sums.problem import Queries

_Found = tuple[tuple[Peak, ...], tuple[Valley, ...], tuple[Notice, ...]]

MAX_CONTOURS = 20
ROUGH_POINTS = 4_000  # At about this many points is the estimate evaluated in each further pass.
COARSE = 2  # A grid with this many times the step that it should have gives angular contours.


@dataclass(frozen=True)
class Questions:
    """The options that ask for populations or contours, checked. Each is None where it asks for nothing."""

    search: Search | None
    thresholds: Floats | None
    contour_shares: tuple[float, ...] | None

    @property
    def passes(self) -> int:
        """How many more times the estimate has to be evaluated."""
        return 2 * (self.search is not None) + (self.contour_shares is not None)


class Populations(NamedTuple):
    peaks: tuple[Peak, ...] | None
    valleys: tuple[Valley, ...] | None
    regions: tuple[Region, ...] | None
    warnings: tuple[Notice, ...]


def as_questions(
    include: frozenset[str],
    dims: int,
    prominence: float,
    search: Sequence[float | None] | None,
    thresholds: ArrayLike | None,
    contour_shares: ArrayLike,
) -> Questions:
    if not isinstance(prominence, Real) or not 0 <= prominence < 1:
        raise InputError("prominence", f"prominence must be at least 0 and below 1, not {prominence!r}.")
    if search is not None and "peaks" not in include:
        raise InputError(
            "search", 'search says where to look for peaks. Add "peaks" to include, or leave it out.'
        )
    if "contours" in include and dims != 2:
        raise InputError("include", f"contours needs two dimensions, but x has {dims}. Give two columns.")
    listed = as_list("contour_shares", contour_shares, MAX_CONTOURS).tolist()
    shares = tuple(as_share("contour_shares", share) for share in listed)
    return Questions(
        Search(float(prominence), *_as_range(search)) if "peaks" in include else None,
        None if thresholds is None else np.unique(as_list("thresholds", thresholds)),
        shares if "contours" in include else None,
    )


def _as_range(search: Sequence[float | None] | None) -> tuple[float, float]:
    given = np.array((None, None) if search is None else search, dtype=object)
    if given.shape == (2,):
        ends = [-math.inf if given[0] is None else given[0], math.inf if given[1] is None else given[1]]
        low, high = as_numbers("search", ends).astype(float).tolist()
        if low < high:
            return low, high
    raise InputError("search", "search must be [low, high], with low below high. Leave an open end null.")


def populations(smoother: Smoother, questions: Questions) -> Populations:
    """Given thresholds part the regions; without them, the valleys do."""
    peaks, valleys, thresholds = None, None, questions.thresholds
    warnings = () if thresholds is None else _thresholds_outside(smoother.sample, thresholds)
    if questions.search is not None:
        peaks, valleys, about_peaks = _peaks_without_pile_ups(smoother, questions.search)
        warnings += about_peaks
        if len(peaks) < 2:
            warnings += (_no_valley(len(peaks), questions.search),)
        if thresholds is None:
            thresholds = np.array([valley.location for valley in valleys])
    regions = None if thresholds is None else split_regions(smoother.sample, thresholds)
    return Populations(peaks, valleys, regions, warnings)


def _peaks(smoother: Smoother, search: Search) -> _Found:
    gaps = comb_gaps(smoother)
    density = bridged(lambda points: smoother.density(Queries(points[:, None])), gaps)
    h, support = float(smoother.bandwidth[0]), None if smoother.bounds is None else smoother.bounds[0]
    plain = smoother.kernel.gaussian and smoother.scales is None and not len(gaps)
    peaks, valleys = find_peaks(
        smoother.sample, density, h, smoother.kernel.roughness(), search, support, plain
    )
    if not len(gaps):
        return peaks, valleys, ()
    message = (
        f"Between {gaps[0, 0]:.6g} and {gaps[-1, 1]:.6g}, x is rounded too coarsely for this bandwidth. "
        "The density shows a comb, whose teeth were not taken for peaks. A logarithmic channel needs log10."
    )
    return peaks, valleys, (Notice("comb", message),)


def _peaks_without_pile_ups(smoother: Smoother, search: Search) -> _Found:
    """Found in the estimate from the other rows, and reported with the heights of the whole."""
    sample = smoother.sample
    low, high = sample_pile_ups(sample)
    if not low + high:
        return _peaks(smoother, search)
    x = sample.x[:, 0]
    piled = (x == (sample.low[0] if low else np.nan)) | (x == (sample.high[0] if high else np.nan))
    (rest, share), (piles, piled_share) = _part(smoother, ~piled), _part(smoother, piled)
    with work.stage(0.9):
        peaks, valleys, warnings = _peaks(rest, search)
    if peaks:
        points: list[Peak | Valley] = [*peaks, *valleys]
        added = piled_share * piles.density(Queries(np.array([[point.location] for point in points])))
        heights = iter((share * np.array([point.density for point in points]) + added).tolist())
        peaks = tuple(Peak(peak.location, next(heights), peak.prominence * share) for peak in peaks)
        valleys = tuple(Valley(valley.location, next(heights)) for valley in valleys)
    message = (
        f"The {low + high:,} rows piled up at an end of x were not taken for a peak, but they count in their "
        "region. If they are a population, give a threshold beside them."
    )
    return peaks, valleys, (*warnings, Notice("pile_up_aside", message))


def _part(smoother: Smoother, rows: Flags) -> tuple[Smoother, float]:
    """The estimate from some of the rows, and their share of the weight."""
    whole, scales = smoother.sample, None if smoother.scales is None else smoother.scales[rows]
    x, weights = whole.x[:, 0][rows][:, None], None if whole.weights is None else whole.weights[rows]
    share = (len(x) if weights is None else float(weights.sum())) / whole.total
    return replace(smoother, sample=read_sample(x, weights), scales=scales), share


def _thresholds_outside(sample: Sample, thresholds: Floats) -> tuple[Notice, ...]:
    """Such a threshold may be meant, but more often it is in the units of the untransformed data."""
    (low,), (high,) = sample.low, sample.high
    if not len(outside := thresholds[(thresholds < low) | (thresholds > high)]):
        return ()
    message = f"The threshold {outside[0]:.6g} lies outside x, which runs from {low:.6g} to {high:.6g}."
    return (Notice("threshold_outside", f"{message} Check that it is on the same scale."),)


def _no_valley(peaks: int, search: Search) -> Notice:
    where = "" if search == Search(search.prominence) else " in the search range"
    if peaks:
        return Notice("one_population", f"There is one population{where}, so the data suggests no threshold.")
    message = f"No peak{where} stands out from the noise. More rows or a larger bandwidth may show one."
    return Notice("no_population", message)


def contours(
    smoother: Smoother, shares: tuple[float, ...], axes: tuple[Floats, ...] | None, density: Floats
) -> tuple[tuple[Contour, ...], tuple[Notice, ...]]:
    """Contours on the default grid, whose `density` is at hand if the result's `axes` are that grid's."""
    sample = smoother.sample
    target = as_target(Grid(), None, sample.x)
    queries = target.queries(sample, margin=smoother.margin, step=smoother.step, bounds=smoother.bounds)
    assert queries.axes is not None
    if axes is None or not all(map(np.array_equal, axes, queries.axes)):
        density = shaped(queries, smoother.density(queries))
    found = find_contours(queries.axes, density, shares)
    warnings: tuple[Notice, ...] = ()
    if missing := sorted(set(shares) - {contour.share for contour in found}):
        message = (
            f"Too much of the data lies far from the rest to trace a contour around {missing[0]:g} of it. "
            "Transform the data, or ask for a smaller share."
        )
        warnings += (Notice("contour_missing", message),)
    if any(axis[1] - axis[0] > COARSE * step for axis, step in zip(queries.axes, smoother.step, strict=True)):
        message = "The data spans too many bandwidths for smooth contours. Give a larger bandwidth."
        warnings += (Notice("contour_coarse", message),)
    return found, warnings
