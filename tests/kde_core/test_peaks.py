from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import find_peaks
from scipy.stats import norm

from kde_core import Grid, InputError, estimate_density
from kde_core.density import Adaptive
from kde_core.mixtures import MIXTURES
from tests.kde_core.formulas import KERNEL_NAMES, seeded


def cluster(n, mean, sd=1.0):
    """Normal data without noise."""
    return norm.ppf((np.arange(n) + 0.5) / n, mean, sd)


def populations(x, **options):
    return estimate_density(x, include=["peaks"], **options)


def locations(points):
    return [point.location for point in points]


def codes(result):
    return {warning.code for warning in result.warnings}


TWO = np.append(cluster(1500, 0), cluster(500, 6))


@seeded
@given(name=st.sampled_from(["claw", "trimodal", "smooth_comb", "bimodal"]), seed=st.integers(0, 99))
def test_peaks_are_those_of_the_formula_on_a_fine_grid(name, seed):
    x, h, points = MIXTURES[name].sample(1000, seed), 0.07, np.linspace(-4.5, 4.5, 4501)
    f = np.exp(-np.minimum(((points[:, None] - x) / h) ** 2 / 2, 99)).mean(axis=1) * norm.pdf(0, 0, h)
    tops, found = find_peaks(f, prominence=0.02 * f.max())
    prominences = found["prominences"]
    clear = prominences > 3 * np.sqrt((2 * f[tops] - prominences) / (2 * np.sqrt(np.pi) * len(x) * h))
    tops = tops[clear]
    dips = [left + f[left:right].argmin() for left, right in pairwise(tops)]

    result = populations(x, bandwidth=h, grid=Grid(0, 1, 2))
    np.testing.assert_allclose(locations(result.peaks), points[tops], atol=0.002)
    np.testing.assert_allclose(locations(result.valleys), points[dips], atol=0.002)
    np.testing.assert_allclose([peak.prominence for peak in result.peaks], prominences[clear], atol=1e-4)
    for point in (*result.peaks, *result.valleys):
        assert point.density == pytest.approx(norm.pdf(point.location, x, h).mean(), abs=1e-8)
    counts = np.histogram(x, [-np.inf, *locations(result.valleys), np.inf])[0]
    assert [region.count for region in result.regions] == counts.tolist()


@pytest.mark.parametrize("kernel", KERNEL_NAMES)
def test_every_kernel_finds_two_populations(kernel):
    result = populations(TWO, kernel=kernel)
    np.testing.assert_allclose(locations(result.peaks), [0, 6], atol=0.15)
    np.testing.assert_allclose([region.share for region in result.regions], [0.75, 0.25], atol=0.002)


@pytest.mark.parametrize(
    ("shift", "scale", "outliers"), [(1.7e9, 1, []), (0, 1e-200, []), (0, 1e200, []), (0, 1, [-1e300, 1e9])]
)
def test_offsets_scales_and_outliers_move_nothing(shift, scale, outliers):
    plain = populations(TWO, bandwidth=0.3)
    moved = populations(np.append(TWO * scale + shift, outliers), bandwidth=0.3 * scale)
    found = (np.array(locations(moved.peaks + moved.valleys)) - shift) / scale
    np.testing.assert_allclose(found, locations(plain.peaks + plain.valleys), atol=6e-4)


@pytest.mark.parametrize("kernel", ["gaussian", "epanechnikov"])
@pytest.mark.parametrize("gap", [30, 1e7])
def test_an_empty_stretch_is_parted_in_the_middle(kernel, gap):
    result = populations(np.append(cluster(500, 0), cluster(500, gap)), kernel=kernel, bandwidth=0.5)
    assert locations(result.valleys) == pytest.approx([gap / 2], rel=1e-3)


def test_twin_peaks_with_a_slight_dip_are_one_population():
    half = cluster(50_000, 1.05)
    result = populations(np.append(-half, half), bandwidth=0.1)
    assert (len(result.peaks), result.valleys) == (1, ())
    assert [(region.count, region.share) for region in result.regions] == [(100_000, 1)]
    assert "one_population" in codes(result)


def test_a_few_rows_make_no_population():
    result = populations([1.0, 2.0, 9.0], bandwidth=1)
    assert (result.peaks, len(result.regions)) == ((), 1)
    assert "no_population" in codes(result)


def test_a_rare_population_needs_a_search_range_or_a_lower_prominence():
    x = np.append(cluster(20_000, 0), cluster(200, 8))
    assert len(populations(x).peaks) == 1
    assert len(populations(x, prominence=0.005).peaks) == 2
    assert locations(populations(x, search=[1, None]).peaks) == pytest.approx([8], abs=0.01)


@pytest.mark.parametrize("weighted", [False, True])
def test_a_pile_up_is_no_peak_but_counts(weighted):
    x = np.append(TWO, [12.0] * 2000)
    weights = np.where(x == 12, 3.0, 1.0) if weighted else None
    result = populations(x, weights=weights, bandwidth=0.3)
    assert locations(result.peaks) == pytest.approx([0, 6], abs=0.01)
    assert result.regions[1].count == pytest.approx(2500, abs=2)
    assert result.regions[1].share == pytest.approx(6500 / 8000 if weighted else 2500 / 4000, abs=1e-3)
    assert result.peaks[0].density == pytest.approx(
        result.density.max(where=result.axes[0] < 3, initial=0), rel=1e-3
    )
    assert result.peaks[0].prominence == pytest.approx(result.peaks[0].density)
    assert "pile_up_aside" in codes(result)


def test_the_levels_of_a_logarithmic_amplifier_are_no_peaks():
    levels = np.append(cluster(30_000, 500, 15), cluster(10_000, 950, 8)).round()
    result = populations(10 ** (levels / 256))
    assert locations(result.peaks) == pytest.approx([10 ** (500 / 256), 10 ** (950 / 256)], rel=0.03)
    assert [region.count for region in result.regions] == [30_000, 10_000]
    assert "comb" in codes(result)


def test_a_bandwidth_under_the_resolution_shows_each_level():
    assert locations(populations(np.arange(8).repeat(99), bandwidth=0.1).peaks) == pytest.approx(
        range(8), abs=1e-3
    )


def test_a_peak_may_lie_on_a_bound():
    x = -np.log((np.arange(3000) + 0.5) / 3000)
    assert locations(populations(x, bounds=[0, None]).peaks) == pytest.approx([0], abs=1e-4)


def test_an_adaptive_estimate_has_peaks_of_its_own():
    options = {"adaptive": Adaptive("abramson"), "bandwidth": 0.5}
    peaks = populations(TWO, **options).peaks
    heights = estimate_density(TWO, at=locations(peaks), **options).density
    assert len(peaks) == 2
    np.testing.assert_allclose([peak.density for peak in peaks], heights, rtol=1e-7)


@pytest.mark.parametrize(("thresholds", "codes"), [([1, 3], []), ([2, 63], ["threshold_outside"])])
def test_a_threshold_beyond_the_data_is_reported(thresholds, codes):
    result = estimate_density([1, 2, 2, 3], bandwidth=1, thresholds=thresholds)
    assert [warning.code for warning in result.warnings] == codes


def test_given_thresholds_part_the_rows():
    result = estimate_density([1, 2, 2, 3], weights=[4, 1, 1, 2], bandwidth=1, thresholds=[9, 2, 0, 3])
    assert result.peaks is None
    assert [tuple(vars(region).values()) for region in result.regions] == [
        (0, 0, 0, 0),
        (0, 2, 1, 0.5),
        (2, 3, 2, 0.25),
        (3, 9, 1, 0.25),
        (9, 9, 0, 0),
    ]


def test_constant_data_is_one_population():
    result = populations([4.0] * 50, bandwidth=1)
    assert (locations(result.peaks), result.regions[0].count) == ([4], 50)
    assert [region.count for region in populations([4.0] * 50, bandwidth=1, thresholds=4).regions] == [0, 50]


@pytest.mark.parametrize(
    ("options", "field"),
    [
        ({"x": np.eye(2)}, "include"),
        ({"x": np.eye(2), "include": [], "thresholds": [1]}, "thresholds"),
        ({"adaptive": Adaptive("balloon")}, "include"),
        ({"prominence": 1}, "prominence"),
        ({"search": [2, 1]}, "search"),
        ({"search": [1]}, "search"),
        ({"search": [1, 2], "include": []}, "search"),
        ({"thresholds": [np.nan]}, "thresholds/0"),
    ],
)
def test_refusals(options, field):
    with pytest.raises(InputError) as refusal:
        estimate_density(**{"x": TWO, "include": ["peaks"], **options})
    assert refusal.value.field == field
