"""The bandwidth by leave-one-out."""

import numpy as np
import pytest

from kde_core import InputError, regress
from kde_core.kernels import KERNELS
from tests.kde_core import formulas
from tests.kde_core.regression import plain


def codes(result):
    return [warning.code for warning in result.warnings]


@pytest.mark.parametrize(
    ("kind", "kernel", "degree", "weighted"),
    [
        ("normal", "gaussian", 1, False),
        ("normal", "gaussian", 2, True),
        ("rounded", "exponential", 1, True),
        ("gaps", "epanechnikov", 0, False),
        ("normal", "tricube", 1, True),
    ],
)
def test_scores_are_the_errors_of_refitting_without_each_row(kind, kernel, degree, weighted):
    x = formulas.hard_data(kind, 40)
    y, weights = plain.response(x), formulas.hard_weights(40) + 0.01 if weighted else None
    result = regress(x, y, weights=weights, kernel=kernel, degree=degree)
    best = result.scores.argmin()
    assert result.bandwidth == result.candidates[best]
    for index in (0, best, -1):
        expected = plain.held_out_error(
            x, y, weights, degree=degree, kernel=kernel, bandwidth=result.candidates[index]
        )
        assert result.scores[index] == pytest.approx(expected, rel=1e-8)


def test_scores_stay_exact_where_the_fit_is_interpolated():
    x = np.random.default_rng(0).uniform(-2, 2, (1500, 1))
    y = plain.response(x)
    result = regress(1.7e12 + x, y)
    for index in (result.scores.argmin(), -1):
        shifted = (1.7e12 + x) - 1.7e12
        sums = formulas.sums(
            shifted,
            shifted,
            result.candidates[index],
            weights=[np.ones(1500), y],
            degree=2,
            own=np.arange(1500),
        )
        (s0, s1, s2), (t0, t1, _) = sums.transpose(1, 2, 0)
        assert result.scores[index] == pytest.approx(
            np.mean((y - (s2 * t0 - s1 * t1) / (s0 * s2 - s1**2)) ** 2), rel=1e-8
        )


@pytest.mark.parametrize("kernel", ["gaussian", "epanechnikov"])
def test_the_choice_is_near_the_asymptotic_optimum(kernel):
    x = np.random.default_rng(0).uniform(0, 2 * np.pi, (10_000, 1))
    optimum = (0.3**2 * 2 * np.pi / (2 * np.sqrt(np.pi) * 8 * len(x))) ** 0.2 * KERNELS[
        kernel
    ].canonical_ratio()
    assert regress(x, plain.response(x), kernel=kernel).bandwidth[0] == pytest.approx(optimum, rel=0.35)


@pytest.mark.parametrize("dims", [1, 2])
def test_units_and_row_order_change_nothing_else(dims):
    x = formulas.hard_data("normal", 150, dims)
    y, scales = plain.response(x), np.array([1e-120, 1e90])[:dims]
    original = regress(x, y, at="data")
    moved = regress((x[::-1] + 5) * scales, 1e6 + 1e-3 * y[::-1], at="data")
    np.testing.assert_allclose(moved.bandwidth / scales, original.bandwidth, rtol=1e-4)
    np.testing.assert_allclose((moved.mean[::-1] - 1e6) * 1e3, original.mean, atol=1e-4)


def test_one_far_x_does_not_decide_the_bandwidth():
    x = formulas.hard_data("normal", 300)
    y = plain.response(x)
    result = regress(np.append(x, 1e9), np.append(y, 0))
    assert result.bandwidth == pytest.approx(regress(x, y).bandwidth, rel=0.01)
    assert codes(result) == ["isolated_rows", "rows_outside_grid"]
    assert result.axes[0][-1] < 10


def test_a_two_level_predictor_leaves_the_other_free():
    rng = np.random.default_rng(0)
    x = np.c_[rng.integers(2, size=400), rng.uniform(-3, 3, 400)]
    truth = 2 * x[:, 0] + np.sin(2 * x[:, 1])
    result = regress(x, truth + 0.2 * rng.normal(size=400), at="data")
    assert np.std(result.mean - truth) < 0.1


def test_a_straight_line_asks_for_the_widest_window_and_says_so():
    x = np.arange(50.0)
    assert codes(regress(x, x + (-1) ** x)) == ["optimum_at_end"]


def test_constant_x_needs_a_bandwidth():
    with pytest.raises(InputError, match="constant"):
        regress([3, 3, 3], [1, 2, 6])
    assert regress([3, 3, 3], [1, 2, 6], bandwidth=1, at=[3]).mean == pytest.approx([3])
