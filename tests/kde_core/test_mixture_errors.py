from decimal import Decimal, localcontext
from itertools import product

import numpy as np
import pytest
from scipy.stats import norm

from kde_core import InputError, Mixture, mixture_error
from kde_core.mixtures import MIXTURES

BEST_FOR_120 = {
    "gaussian": 0.42799693,
    "skewed": 0.29292026,
    "strongly_skewed": 0.077518801,
    "kurtotic": 0.074499681,
    "outlier": 0.044964392,
    "bimodal": 0.36688382,
    "separated_bimodal": 0.25089682,
    "skewed_bimodal": 0.29974586,
    "trimodal": 0.33792548,
    "claw": 0.09026737,
    "double_claw": 0.36667092,
    "asymmetric_claw": 0.18398345,
    "asymmetric_double_claw": 0.34317334,
    "smooth_comb": 0.12814238,
    "discrete_comb": 0.15212653,
}


def textbook_errors(mixture, n, h):
    """Squared bias and variance as usually written, with digits enough to survive their cancelling."""
    parts = [
        tuple(map(Decimal, part)) for part in zip(mixture.weights, mixture.means, mixture.sds, strict=True)
    ]
    with localcontext(prec=80):
        total, square = sum(weight for weight, _, _ in parts), Decimal(h) ** 2

        def overlap(added):
            pairs = (
                (v * w / total**2, a - b, s * s + t * t + added)
                for (v, a, s), (w, b, t) in product(parts, parts)
            )
            return sum(weight * (-(gap**2) / 2 / var).exp() / var.sqrt() for weight, gap, var in pairs)

        bias2 = overlap(2 * square) - 2 * overlap(square) + overlap(0)
        variance = (1 / (2 * square).sqrt() - overlap(2 * square)) / n
    return np.array([float(bias2), float(variance)]) / np.sqrt(2 * np.pi)


@pytest.mark.parametrize("name", BEST_FOR_120)
def test_the_best_bandwidth_of_each_named_mixture(name):
    assert mixture_error(name, n=120).bandwidth == pytest.approx([BEST_FOR_120[name]], rel=1e-6)


@pytest.mark.parametrize("name", ["gaussian", "bimodal", "claw"])
def test_nothing_cancels_at_any_bandwidth(name):
    h = [1e-9, 1e-4, 0.0141, 0.0142, 0.094, 0.095, 0.1414, 0.1415, 1, 1e3, 1e9]
    result = mixture_error(name, n=50, candidates=h)
    bias2, variance = np.transpose([textbook_errors(MIXTURES[name], 50, each) for each in h])
    np.testing.assert_allclose([result.bias2, result.variance], [bias2, variance], rtol=1e-10)
    np.testing.assert_allclose(result.mise, bias2 + variance, rtol=1e-10)


@pytest.mark.parametrize("n", [1, 53, 54, 10**4, 10**9])
@pytest.mark.parametrize("name", ["claw", "double_claw"])
def test_the_minimum_is_the_global_one(name, n):
    """The claw's MISE has two minima, and the lower changes sides between n = 53 and 54."""
    scan = mixture_error(name, n=n, candidates=np.geomspace(1e-4, 10, 1000))
    assert mixture_error(name, n=n, candidates=scan.bandwidth).mise[0] <= scan.mise.min()


@pytest.mark.parametrize("n", [1, 200, 900])
def test_ise_is_the_integral_of_the_squared_error(n):
    mixture, h = MIXTURES["skewed_bimodal"], [0.05, 0.3, 1.5]
    x, points = mixture.sample(n, 7), np.linspace(-14, 14, 1500)
    errors = [norm.pdf(points[:, None], x, each).mean(axis=1) - mixture.density(points) for each in h]
    result = mixture_error(mixture, x=x, candidates=h)
    np.testing.assert_allclose(result.ise, np.trapezoid(np.square(errors), points), rtol=1e-9)
    assert result.n == n


@pytest.mark.parametrize("scale", [1e-90, 1e90])
def test_errors_follow_the_scale(scale):
    plain, scaled = (
        mixture_error(Mixture([1, 2], [0, 3 * s], [s, s / 2]), x=np.array([0.1, 2, 3]) * s)
        for s in (1, scale)
    )
    np.testing.assert_allclose(scaled.bandwidth / scale, plain.bandwidth, rtol=1e-7)
    np.testing.assert_allclose([scaled.mise * scale, scaled.ise * scale], [plain.mise, plain.ise], rtol=1e-6)


def test_the_most_unlike_components_overflow_nothing():
    mixture = Mixture([1, 1], [-1e100, 1e100], [1e-100, 1e100])
    result = mixture_error(mixture, x=[0, 1e100], candidates=[1e-100, 1, 1e100])
    assert np.isfinite([result.mise, result.ise]).all()
    assert 1e-100 < result.bandwidth[0] < 1e-99


@pytest.mark.parametrize(
    ("options", "field"),
    [
        ({"mixture": "comb", "n": 5}, "mixture"),
        ({}, "n"),
        ({"n": 0}, "n"),
        ({"n": 3, "x": [1, 2]}, "n"),
        ({"x": []}, "x"),
        ({"x": [1e200]}, "x"),
        ({"x": [[1, 2]]}, "x"),
        ({"n": 5, "candidates": [1, 0]}, "candidates/1"),
    ],
)
def test_refusals(options, field):
    with pytest.raises(InputError) as refusal:
        mixture_error(**{"mixture": "claw", **options})
    assert refusal.value.field == field
