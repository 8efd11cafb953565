import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import cumulative_simpson

from kde_core import Adaptive, Grid, estimate_density
from kde_core.kernels import KERNELS
from tests.kde_core import formulas

every_kernel = pytest.mark.parametrize("kernel", formulas.KERNEL_NAMES)


@every_kernel
@settings(formulas.seeded, max_examples=4)
@given(
    kind=st.sampled_from(list(formulas.HARD_DATA)),
    units=st.sampled_from(formulas.UNITS),
    weighted=st.booleans(),
)
def test_cdf_and_quantiles_match_the_formula(kernel, kind, units, weighted):
    (shift, scale), shares = units, np.array([0.5, 1e-5, 0.3, 0.9999])
    x, h = shift + scale * formulas.hard_data(kind, 4000)[:, 0], 0.3 * scale
    weights = formulas.hard_weights(len(x)) if weighted else None

    def cdf(points):
        return np.average(KERNELS[kernel].cdf((points[:, None] - x) / h), axis=1, weights=weights)

    result = estimate_density(
        x, weights=weights, kernel=kernel, bandwidth=h, at="data", include=["cdf"], quantiles=shares
    )
    np.testing.assert_allclose(result.cdf[::100], cdf(x[::100]), rtol=0, atol=1e-9)
    step = 2 * np.abs(np.spacing(result.quantiles))
    assert (cdf(result.quantiles - step) <= shares + 1e-9).all()
    assert (cdf(result.quantiles + step) >= shares - 1e-9).all()


def test_by_hand():
    result = estimate_density([0, 1, 3], bandwidth=1, at=[0.5, 2], include=["cdf"], quantiles=[0.9])
    assert result.cdf == pytest.approx([0.335403, 0.659083], abs=1e-6)
    assert result.quantiles == pytest.approx([3.54094], abs=1e-5)


def test_a_quantile_in_a_gap_is_the_least_point_that_reaches_its_share():
    result = estimate_density([0, 100], bandwidth=1, kernel="boxcar", quantiles=[0.5, 0.75])
    assert result.quantiles == pytest.approx([1, 100])


@pytest.mark.parametrize("kernel", ["gaussian", "triweight", "exponential"])
@pytest.mark.parametrize("bounds", [None, (0, None), (None, 1), (0, 1)])
@pytest.mark.parametrize("adaptive", [None, Adaptive("abramson")])
def test_cdf_quantiles_and_mass_outside_are_integrals_of_the_density(kernel, bounds, adaptive):
    x = np.random.default_rng(0).beta(0.7, 2, 50)
    options = {"kernel": kernel, "bandwidth": 0.4, "bounds": bounds, "adaptive": adaptive, "include": ["cdf"]}
    result = estimate_density(x, grid=Grid(0, 0.8, 2001), quantiles=[0.01, 0.6], **options)
    integral = cumulative_simpson(result.density, x=result.axes[0], initial=0)
    np.testing.assert_allclose(result.cdf - result.cdf[0], integral, atol=1e-7)
    assert result.mass_outside == pytest.approx(1 - integral[-1], abs=1e-7)
    assert estimate_density(x, at=[-1e9, *result.quantiles, 1e9], **options).cdf == pytest.approx(
        [0, 0.01, 0.6, 1], abs=1e-9
    )


@pytest.mark.parametrize("kernel", ["gaussian", "epanechnikov"])
def test_the_cdf_of_rows_whose_spread_has_no_reciprocal(kernel):
    x = np.random.default_rng(0).normal(size=20_000) * 1e-310
    cdf = estimate_density(x, kernel=kernel, bandwidth=1, at="data", include=["cdf"]).cdf
    np.testing.assert_allclose(cdf, 0.5, rtol=0, atol=1e-9)
