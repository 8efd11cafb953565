import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kde_core import InputError, histogram, work
from kde_core.histograms import MAX_DEFAULT_BINS
from kde_core.sums.tally import tally
from tests.kde_core.formulas import seeded


def test_the_last_bin_is_closed():
    result = histogram([0, 1, 2, 3, 4], width=1)
    assert result.edges.tolist() == [0, 1, 2, 3, 4]
    assert result.counts.tolist() == [1, 1, 1, 2]
    assert result.density.tolist() == [0.2, 0.2, 0.2, 0.4]


@seeded
@given(
    seed=st.integers(0, 999),
    bins=st.integers(1, 300),
    shift=st.sampled_from([0, -3, 1.7e9]),
    scale=st.sampled_from([1e-200, 1, 1e200]),
    weighted=st.booleans(),
)
def test_counts_are_those_between_the_edges(seed, bins, shift, scale, weighted):
    rng = np.random.default_rng(seed)
    x = (rng.standard_t(3, 2000).round(2) + shift) * scale
    weights = rng.uniform(0, 5, len(x)) if weighted else None
    result = histogram(x, weights=weights, bins=bins)
    assert (len(result.counts), result.edges[0]) == (bins, x.min())
    np.testing.assert_allclose(result.counts, np.histogram(x, result.edges, weights=weights)[0], atol=1e-9)
    assert result.density.sum() * np.ptp(x) / bins == pytest.approx(1)


@pytest.mark.parametrize("start", [0, 3, 10_001, -77])
def test_rounded_data_makes_no_comb(start):
    result = histogram(np.arange(start, start + 112) / 10, width=0.1)
    assert result.counts.tolist() == [1] * 110 + [2]


def test_the_default_width_is_freedman_and_diaconis():
    x = np.random.default_rng(0).normal(size=1000)
    iqr = np.subtract(*np.quantile(x, [0.75, 0.25]))
    np.testing.assert_allclose(np.diff(histogram(x).edges), 2 * iqr / 10)


def test_a_far_outlier_meets_the_cap():
    result = histogram([*range(100), 1e15])
    assert len(result.counts) == MAX_DEFAULT_BINS
    assert [warning.code for warning in result.warnings] == ["bins_capped"]


def test_data_without_a_spread_in_the_middle():
    result = histogram([0] * 60 + [1, 2, 3, 7])
    assert result.counts.tolist() == [60, 1, 1, 1, 0, 0, 1]
    assert [warning.code for warning in result.warnings] == ["no_spread"]


def test_the_tiniest_data_has_a_finite_density():
    assert np.isfinite(histogram([0, 5e-324, 1e-323]).density).all()


def test_a_row_of_weight_zero_is_absent():
    result = histogram([0, 1, 2, 50], weights=[2, 2, 4, 0], bins=2)
    assert (result.n, result.edges.tolist(), result.counts.tolist()) == (3, [0, 1, 2], [2, 6])


@pytest.mark.parametrize("value", [0, 5])
def test_constant_data_works_with_a_width(value):
    result = histogram([value] * 3, width=2)
    assert (result.edges.tolist(), result.density.tolist()) == ([value, value + 2], [0.5])


@pytest.mark.parametrize(
    ("x", "options", "field"),
    [
        ([5, 5], {}, "x"),
        ([5, 5], {"bins": 3}, "x"),
        ([[1, 2], [3, 4]], {}, "x"),
        ([0, 1], {"width": 1, "bins": 2}, "bins"),
        ([0, 1], {"width": 0}, "width"),
        ([0, 1], {"width": 1e-9}, "width"),
        ([0, 1], {"bins": 10**9}, "bins"),
        ([1e16, 1e16 + 2], {"bins": 50}, "bins"),
    ],
)
def test_refusals(x, options, field):
    with pytest.raises(InputError) as refusal:
        histogram(x, **options)
    assert refusal.value.field == field


def test_a_quote_reads_no_values():
    assert work.quote(lambda: histogram(np.broadcast_to(np.nan, 10**9), bins=7)).values == 21


@pytest.mark.parametrize("bins", [3, 30])
def test_tally_takes_uneven_edges_and_skips_rows_outside(bins):
    x, edges = np.random.default_rng(1).integers(-50, 1000, 5000) * 1.0, np.arange(bins + 1.0) ** 2
    assert tally(x, None, edges).tolist() == np.histogram(x, edges)[0].tolist()
