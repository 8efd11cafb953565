import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize_scalar
from scipy.special import logsumexp

from kde_core import select_bandwidth, work
from kde_core.bandwidth.cross_validation import CrossValidation
from kde_core.kernels import KERNELS
from tests.kde_core import formulas

CANDIDATES = np.array([0.3, 0.004, 0.05, 1.0, 20.0])
UNITS = [*formulas.UNITS, (0.0, 1e-170), (0.0, 1e160)]


def left_out_logs(x, h, weights, kernel="gaussian", shape="radial"):
    dims, others = formulas.rows(x).shape[1], weights * (1 - np.eye(len(x)))
    logs = formulas.log_kernel(formulas.offsets(x, x, h), kernel, shape)
    np.fill_diagonal(logs, -np.inf)
    normaliser = np.log(np.broadcast_to(h, dims)).sum() + np.log(formulas.volume(kernel, dims, shape))
    with np.errstate(divide="ignore"):
        return logsumexp(logs + np.log(weights), axis=1) - np.log(others.sum(axis=1)) - normaliser


def loo(x, h, weights=None, **kernel):
    weights = np.ones(len(x)) if weights is None else weights
    return np.average(left_out_logs(x, h, weights, **kernel), weights=weights)


def lscv(x, h, weights=None):
    weights = np.ones(len(x)) if weights is None else weights
    square = np.average(formulas.density(x, x, np.sqrt(2) * h, weights=weights), weights=weights)
    return square - 2 * np.average(np.exp(left_out_logs(x, h, weights)), weights=weights)


def two_humps(n, dims=1):
    rng = np.random.default_rng(1)
    return rng.normal(size=(n, dims)) + 5.0 * (rng.random((n, 1)) < 0.4)


def codes(selection):
    return [warning.code for warning in selection.warnings]


@pytest.mark.parametrize("kind", formulas.HARD_DATA)
@formulas.seeded
@given(unit=st.sampled_from(UNITS), dims=st.sampled_from([1, 1, 2, 5]), weighted=st.booleans())
def test_loo_scores(kind, unit, dims, weighted):
    shift, scale = unit
    x = shift + scale * formulas.hard_data(kind, 200, dims)
    weights = np.random.default_rng(0).lognormal(0, 3, len(x)) if weighted else None
    found = select_bandwidth(x, weights=weights, method="loo", candidates=scale * CANDIDATES, robust=False)
    exact = [loo(x, h, weights) for h in scale * CANDIDATES]
    np.testing.assert_allclose(found.scores, exact, rtol=1e-9)
    np.testing.assert_array_equal(found.bandwidth, [scale * CANDIDATES[np.argmax(exact)]] * dims)


@pytest.mark.parametrize("kind", formulas.HARD_DATA)
def test_loo_scores_where_boxes_are_crowded(kind):
    x, candidates = formulas.hard_data(kind, 1500), [0.06, 0.5]
    found = select_bandwidth(x, method="loo", candidates=candidates, robust=False)
    np.testing.assert_allclose(found.scores, [loo(x, h) for h in candidates], rtol=1e-9)


@pytest.mark.parametrize("kind", formulas.HARD_DATA)
@pytest.mark.parametrize("spread", [0.1, 1.0, 3.0, "by place"])
def test_weighted_loo_on_a_line_takes_no_sum_at_each_row(kind, spread, monkeypatch):
    x, candidates = formulas.hard_data(kind, 1500), [0.01, 0.5, 4.0]
    by_place = np.exp(-5 * np.abs(x[:, 0]).clip(max=5))
    weights = by_place if spread == "by place" else np.random.default_rng(0).lognormal(0, spread, len(x))
    monkeypatch.delattr(CrossValidation, "_left_out_totals")
    found = select_bandwidth(x, weights=weights, method="loo", candidates=candidates, robust=False)
    np.testing.assert_allclose(found.scores, [loo(x, h, weights) for h in candidates], rtol=1e-9)


@pytest.mark.parametrize(("kernel", "dims"), [("gaussian", 2), ("epanechnikov", 1)])
def test_bandwidths_that_share_their_tiles_score_as_they_do_alone(kernel, dims):
    x, candidates = np.random.default_rng(0).standard_t(3, (30_000, dims)), [0.02, 0.05, 40.0, 300.0]

    def scores(some):
        return select_bandwidth(x, kernel=kernel, method="loo", candidates=some, robust=False).scores

    np.testing.assert_allclose(scores(candidates), [scores([h])[0] for h in candidates], rtol=1e-9)


@pytest.mark.parametrize("kind", formulas.HARD_DATA)
@pytest.mark.parametrize("dims", [1, 3])
@pytest.mark.parametrize("weighted", [False, True])
def test_lscv_scores(kind, dims, weighted):
    x = 1e9 + 100 * formulas.hard_data(kind, 200, dims)
    weights = np.random.default_rng(0).lognormal(0, 2, len(x)) if weighted else None
    found = select_bandwidth(x, weights=weights, method="lscv", candidates=100 * CANDIDATES, robust=False)
    np.testing.assert_allclose(found.scores, [lscv(x, h, weights) for h in 100 * CANDIDATES], rtol=1e-9)


@pytest.mark.parametrize("kind", formulas.HARD_DATA)
def test_weighted_lscv_on_a_line_takes_no_sum_at_each_row(kind, monkeypatch):
    x, weights = formulas.hard_data(kind, 300), np.random.default_rng(0).lognormal(0, 1, 300)
    monkeypatch.delattr(CrossValidation, "_left_out_totals")
    found = select_bandwidth(x, weights=weights, method="lscv", candidates=CANDIDATES, robust=False)
    np.testing.assert_allclose(found.scores, [lscv(x, h, weights) for h in CANDIDATES], rtol=1e-9)


@pytest.mark.parametrize("method", ["loo", "lscv"])
@pytest.mark.parametrize("dims", [1, 2])
def test_weights_that_dwarf_one_another(method, dims):
    x, weights = two_humps(100, dims), np.geomspace(1e-40, 1e-3, 100)
    weights[7] = 1.0
    found = select_bandwidth(x, weights=weights, method=method, candidates=CANDIDATES, robust=False)
    exact = [{"loo": loo, "lscv": lscv}[method](x, h, weights) for h in CANDIDATES]
    np.testing.assert_allclose(found.scores, exact, rtol=1e-8)


@pytest.mark.parametrize("kernel", formulas.KERNEL_NAMES)
@pytest.mark.parametrize(("dims", "shape"), [(1, "radial"), (2, "radial"), (3, "product")])
def test_loo_scores_the_kernel_itself(kernel, dims, shape):
    x, candidates = two_humps(150, dims), [0.01, 2.5, 4.0, 9.0]
    found = select_bandwidth(x, kernel=kernel, shape=shape, method="loo", candidates=candidates, robust=False)
    exact = np.array([loo(x, h, kernel=kernel, shape=shape) for h in candidates])
    np.testing.assert_allclose(found.scores, np.where(np.isfinite(exact), exact, np.nan), rtol=1e-9)
    assert ("no_score" in codes(found)) == (kernel in formulas.COMPACT)


def test_lscv_carries_over_to_other_kernels():
    x, ratio = two_humps(300), KERNELS["biweight"].canonical_ratio()
    gaussian, other = (select_bandwidth(x, method="lscv", kernel=name) for name in ("gaussian", "biweight"))
    assert other.bandwidth == pytest.approx(ratio * gaussian.bandwidth)


@pytest.mark.parametrize("method", ["loo", "lscv"])
@pytest.mark.parametrize("dims", [1, 3])
def test_the_search_finds_the_optimum(method, dims):
    x = two_humps(200, dims) * [1.0, 30.0, 0.01][:dims]
    found = select_bandwidth(x, method=method, robust=False)
    aspect = found.rules["scott"] / found.rules["scott"][0]
    loss = {"loo": lambda h: -loo(x, h * aspect), "lscv": lambda h: lscv(x, h * aspect)}[method]
    best = minimize_scalar(loss, bounds=(0.1, 2), options={"xatol": 1e-6}).x
    assert found.bandwidth == pytest.approx(best * aspect, rel=3e-4)
    assert found.bandwidth[0] in found.candidates
    assert codes(found) == []


def test_the_search_follows_an_unguarded_outlier():
    x = np.r_[two_humps(50)[:, 0], 1e7]
    best = minimize_scalar(lambda e: -loo(x, np.exp(e)), bounds=(0, 20), options={"xatol": 1e-6}).x
    assert select_bandwidth(x, method="loo", robust=False).bandwidth == pytest.approx(np.exp(best), rel=3e-4)


@pytest.mark.parametrize("dims", [1, 2, 8])
def test_isolated_rows_are_not_scored(dims):
    x = two_humps(300, dims)
    spoiled = np.r_[x, np.full((2, dims), 400.0), np.full((1, dims), -900.0)]
    found = select_bandwidth(spoiled, method="loo")
    assert found.bandwidth == pytest.approx(select_bandwidth(x, method="loo").bandwidth, rel=0.15)
    assert codes(found) == ["isolated_rows"]


@pytest.mark.parametrize("weights", [np.ones(401), np.linspace(1, 3, 401)], ids=["equal", "weighted"])
def test_guarded_scores_are_those_of_the_other_rows(weights):
    x = np.r_[np.random.default_rng(0).random(400), 9.0]
    exact = [np.average(left_out_logs(x, h, weights)[:-1], weights=weights[:-1]) for h in CANDIDATES]
    found = select_bandwidth(x, weights=weights, candidates=CANDIDATES)
    np.testing.assert_allclose(found.scores, exact, rtol=1e-9)


@pytest.mark.parametrize(("candidates", "expected"), [([0.01, 1.5, 9], 1.5), ([0.01, 0.1], 1.0), (None, 1.0)])
def test_never_below_the_resolution(candidates, expected):
    found = select_bandwidth(np.round(two_humps(500) * 2), method="loo", candidates=candidates)
    assert found.bandwidth == [expected]
    assert "resolution" in codes(found)


@pytest.mark.parametrize("candidates", [[0.02, 0.03], [30, 20]])
def test_an_optimum_at_an_end_is_reported(candidates):
    assert "optimum_at_end" in codes(select_bandwidth(two_humps(200), candidates=candidates))


def test_a_sweep_in_parts_gives_the_same_scores():
    class Splitting(work.Host):
        splits = 0

        def gather(self, count, seconds, part):
            self.splits += 1
            return np.concatenate([part(0, 1), part(1, count)])

    x, host = two_humps(2500, 8), Splitting()
    whole = select_bandwidth(x, candidates=CANDIDATES, robust=False)
    with work.hosted(host):
        split = select_bandwidth(x, candidates=CANDIDATES, robust=False)
    assert host.splits == 1
    np.testing.assert_array_equal(split.scores, whole.scores)
