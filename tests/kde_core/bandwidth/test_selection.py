from typing import get_args

import numpy as np
import pytest
from numpy.polynomial.hermite_e import hermeval
from scipy.optimize import brentq

from kde_core import InputError, select_bandwidth, work
from kde_core.bandwidth import Method
from kde_core.bandwidth.guards import pile_ups, resolution
from kde_core.column import Column
from kde_core.mixtures import MIXTURES
from tests.kde_core import formulas

METHODS = get_args(Method)
HUMPS = MIXTURES["skewed_bimodal"].sample(300, 0)


def chosen(x, method, **options):
    return select_bandwidth(x, method=method, **options).bandwidth


def codes(selection):
    return [warning.code for warning in selection.warnings]


def roughness(x, pilot, derivative, weights=None):
    """R(f^(derivative)) of the estimate whose pairs have this pilot bandwidth."""
    shares = np.full(len(x), 1 / len(x)) if weights is None else weights / weights.sum()
    u = np.clip((x - x[:, None]) / pilot, -50, 50)
    pairs = hermeval(u, [0] * 2 * derivative + [1]) * np.exp(-u * u / 2) / np.sqrt(2 * np.pi)
    return (-1) ** derivative * shares @ pairs @ shares / pilot ** (2 * derivative + 1)


def test_rules():
    x, n = formulas.hard_data("skewed", 101)[:, 0], 101
    sd, iqr, mad = x.std(ddof=1), np.ptp(np.quantile(x, [0.25, 0.75])), np.median(np.abs(x - np.median(x)))
    expected = {
        "normal": (4 / 3 / n) ** 0.2 * sd,
        "scott": (4 / 3 / n) ** 0.2 * 1.4826 * mad,
        "silverman": 0.9 * iqr / 1.34 * n**-0.2,
    }
    for name, h in expected.items():
        assert chosen(x, name) == pytest.approx(h, rel=1e-13)
        assert select_bandwidth(x).rules[name] == pytest.approx(h, rel=1e-13)
    assert chosen(x, "scott", kernel="epanechnikov") == pytest.approx(2.213804 * expected["scott"], rel=1e-6)


def test_rules_in_several_dimensions():
    x = formulas.hard_data("normal", 500, 3) * [1, 10, 100]
    assert chosen(x, "normal") == pytest.approx((4 / 5 / 500) ** (1 / 7) * x.std(axis=0, ddof=1))


def test_fallbacks_for_a_spread_of_zero():
    x = np.r_[np.full(9, 3.0), 1.0, 8.0]
    assert chosen(x, "scott") == chosen(x, "normal")
    assert chosen(x, "silverman") == pytest.approx(0.9 * x.std(ddof=1) * 11**-0.2)
    for value, spread in [(2.5, 2.5), (0.0, 1.0)]:
        constant = select_bandwidth([value] * 6, method="silverman")
        assert constant.bandwidth == pytest.approx(0.9 * spread * 6**-0.2)
        assert codes(constant) == ["constant_data"]


def test_weights_count_through_kish():
    weights = np.random.default_rng(0).random(len(HUMPS))
    n = weights.sum() ** 2 / (weights**2).sum()
    sd = np.sqrt(np.cov(HUMPS, aweights=weights))
    assert chosen(HUMPS, "normal", weights=weights) == pytest.approx((4 / 3 / n) ** 0.2 * sd)


@pytest.mark.parametrize("share", [0.25, 0.5, 0.75])
@pytest.mark.parametrize("n", [2, 5, 40])
def test_quantiles_with_equal_weights_are_type_seven(share, n):
    for weights in (None, np.full(n, 0.3)):
        assert Column.of(HUMPS[:n], weights).quantile(share) == pytest.approx(np.quantile(HUMPS[:n], share))


@pytest.mark.parametrize("kind", ["normal", "heavy tails", "skewed", "outliers", "gaps"])
@pytest.mark.parametrize("weighted", [False, True])
def test_sheather_jones_solves_its_equation(kind, weighted):
    x = formulas.hard_data(kind, 250)[:, 0]
    weights = np.linspace(0.2, 1, len(x)) if weighted else None
    column = Column.of(x, weights)
    n, spread = column.n, min(column.sd, column.iqr / 1.349)
    a, b = 1.24 * spread * n ** (-1 / 7), 1.23 * spread * n ** (-1 / 9)
    alpha = 1.357 * (roughness(x, a, 2, weights) / roughness(x, b, 3, weights)) ** (1 / 7)
    (h,) = chosen(x, "sheather_jones", weights=weights)
    curvature = roughness(x, alpha * h ** (5 / 7), 2, weights) * n / (n - 1)
    assert h == pytest.approx((2 * np.sqrt(np.pi) * n * curvature) ** -0.2, rel=1e-8)


def test_isj_solves_its_equation():
    x = MIXTURES["kurtotic"].sample(200, 0)

    def excess(t):
        f = roughness(x, np.sqrt(2 * t), 7)
        for s in range(6, 1, -1):
            constant = (1 + 0.5 ** (s + 0.5)) / 3 * np.prod(np.arange(1, 2 * s, 2)) / np.sqrt(2 * np.pi)
            f = roughness(x, np.sqrt(2 * (2 * constant / len(x) / f) ** (2 / (3 + 2 * s))), s)
        return t - (2 * len(x) * np.sqrt(np.pi) * f) ** -0.4

    assert chosen(x, "isj") == pytest.approx(np.sqrt(brentq(excess, 1e-4, 0.05, rtol=1e-10)), rel=1e-7)


def test_isj_without_a_solution_gives_way():
    found = select_bandwidth([0.0, 1.0, 3.0], method="isj")
    assert (found.method, codes(found)) == ("sheather_jones", ["no_solution"])


def test_auto_finds_structure_that_sheather_jones_smooths_over():
    x = MIXTURES["discrete_comb"].sample(2000, 0)
    found = select_bandwidth(x)
    assert found.method == "isj"
    assert found.bandwidth == pytest.approx(chosen(x, "isj"))
    assert found.bandwidth < 0.6 * chosen(x, "sheather_jones")


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("dims", [1, 2])
@pytest.mark.parametrize("weighted", [False, True])
def test_units_order_and_absent_rows_change_nothing(method, dims, weighted):
    x = np.round(HUMPS.reshape(-1, dims) * 64) / 64  # Ties, and values that a shift does not round.
    weights = np.linspace(0.2, 1, len(x)) if weighted else np.ones(len(x))
    expected = chosen(x, method, weights=weights)
    for shift, scale in [(1.7e12, 1.0), (0, 1e-170), (0, 1e160), (0, -3.0)]:
        moved = np.r_[shift + scale * x[::-1], np.zeros((1, dims))]
        found = chosen(moved, method, weights=np.r_[7 * weights[::-1], 0])
        assert found / abs(scale) == pytest.approx(expected, rel=1e-5 if shift else 1e-6)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "x",
    [
        [0, 1],
        [0] * 100 + [1],
        [0] * 50 + [1] * 50,
        [-1e300, 1e300],
        [0, 1e-200, 2e-200, 3e-200, 4e-200, 1e200],
        [[0, 0], [1, 1]],
        [[0, 1]] * 30 + [[1, 0]] * 30 + [[2, 2], [3, 3]],
    ],
)
@pytest.mark.parametrize("kernel", ["gaussian", "epanechnikov"])
def test_degenerate_samples_get_a_bandwidth(method, x, kernel):
    bandwidth = chosen(x, method, kernel=kernel)
    assert ((bandwidth > 0) & np.isfinite(bandwidth)).all()


def test_pile_ups_and_resolution():
    steps = np.repeat(np.arange(1.0, 21), 2)
    assert pile_ups(Column.of(np.r_[[0.0] * 7, steps, [21.0] * 6])) == (7, 0)
    assert pile_ups(Column.of(np.r_[[0.0] * 4, np.arange(1.0, 21), [21.0] * 5])) == (0, 5)
    assert pile_ups(Column.of(np.r_[[0.0] * 100, [1.0] * 10])) == (0, 0)
    assert resolution(Column.of(np.array([0, 0.1, 5, 5, 5, 7]))) == 2


@pytest.mark.parametrize("method", ["auto", "loo", "lscv"])
@pytest.mark.parametrize("dims", [1, 2])
def test_saturated_rows_are_set_aside(method, dims):
    x = HUMPS.reshape(-1, dims)
    found = select_bandwidth(np.r_[x, np.full((60, dims), 4.0)], method=method)
    assert found.bandwidth == pytest.approx(chosen(x, method))
    assert codes(found).count("pile_up") == dims


@pytest.mark.parametrize("method", ["auto", "loo", "lscv"])
def test_a_pile_of_zeros_inside_the_data_is_set_aside(method):
    found = select_bandwidth(np.r_[HUMPS, np.zeros(100)], method=method)
    assert found.bandwidth == pytest.approx(chosen(HUMPS, method))
    assert codes(found).count("pile_up") == 1


def test_the_mode_of_a_few_whole_numbers_is_no_pile():
    x = np.r_[np.repeat([6.0, 7.0, 8.0], [100, 260, 100]), np.arange(-10.0, 30)]
    assert "pile_up" not in codes(select_bandwidth(x))


def test_auto_stays_at_the_resolution():
    found = select_bandwidth(np.round(MIXTURES["gaussian"].sample(20_000, 0) * 3))
    assert (found.bandwidth, found.method, codes(found)) == ([1.0], "resolution", ["resolution"])


@pytest.mark.parametrize(
    ("x", "options", "field", "words"),
    [
        ([0.1] * 7, {"method": "scott"}, "x", "equal"),
        ([[0, 1], [1, 1]], {}, "x", "column 2"),
        ([1.0], {}, "x", "single row"),
        ([0, 1], {"weights": [1, 1e-30]}, "weights", "single row"),
        ([0, 1e-300], {}, "x", "Rescale"),
        ([0, np.nan], {}, "x/1", "finite"),
        ([0, 1], {"method": "best"}, "method", "sheather_jones"),
        ([0, 1], {"method": "scott", "candidates": [1]}, "candidates", "loo or lscv"),
        ([0, 1], {"candidates": [1, 0]}, "candidates", "above 0"),
        ([0, 1], {"candidates": np.ones(1001)}, "candidates", "1,000"),
        ([0, 1], {"robust": "no"}, "robust", "true or false"),
    ],
)
def test_refusals(x, options, field, words):
    with pytest.raises(InputError, match=words) as refusal:
        select_bandwidth(x, **options)
    assert refusal.value.field == field


def test_a_quote_reads_no_values():
    def seconds(dims):
        rows = np.broadcast_to(np.nan, (100_000, dims))
        return work.quote(lambda: select_bandwidth(rows, method="loo")).seconds

    assert seconds(8) > 100 * seconds(1)
