import numpy as np
import pytest
from scipy.optimize import brentq

from worker.transforms import forward, inverse

VALUES = np.array([-5e3, -1, 0, 0.5, 150, 262144, 1e7])


def test_log10_and_arcsinh_follow_their_formulas():
    assert forward({"kind": "log10"}, [100, 0, -1]) == pytest.approx([2, -np.inf, np.nan], nan_ok=True)
    assert forward({"kind": "arcsinh", "cofactor": 5}, VALUES) == pytest.approx(np.arcsinh(VALUES / 5))


@pytest.mark.parametrize(("t", "w", "m", "a"), [(262144, 0.5, 4.5, 0), (1000, 1, 4, 0.5)])
def test_logicle_inverts_the_biexponential_of_gating_ml(t, w, m, a):
    width, b = w / (m + a), (m + a) * np.log(10)
    zero = a / (m + a) + width
    d = brentq(lambda d: 2 * np.log(d / b) + width * (b + d), 1e-9, b, xtol=1e-14)

    def rising(y):
        slow = np.exp((zero + width) * (b + d))
        return np.exp(b * y) - np.exp(b * zero) - slow * (np.exp(-d * y) - np.exp(-d * zero))

    scale = forward({"kind": "logicle", "t": t, "w": w, "m": m, "a": a}, VALUES)
    values = np.sign(scale - zero) * t * rising(zero + abs(scale - zero)) / rising(1)
    assert values == pytest.approx(VALUES, rel=1e-9, abs=1e-9)


@pytest.mark.parametrize("transform", [None, {"kind": "log10"}, {"kind": "arcsinh"}, {"kind": "logicle"}])
def test_inverse_undoes_forward_in_any_shape(transform):
    values = np.array([[0.5, 20], [3e5, np.nan]])
    np.testing.assert_allclose(inverse(transform, forward(transform, values)), values)
    assert inverse(transform, forward(transform, 7)) == pytest.approx(7)


def test_logicle_with_no_linear_part_takes_values_next_to_zero():
    assert forward({"kind": "logicle", "w": 0}, [-1e-10, 1e-10]) == pytest.approx([0, 0], abs=1e-12)


def test_logicle_keeps_order_far_off_its_scale():
    values = np.array([-1e300, -1e30, -1e9, 0, 1e9, 1e30, 1e300])
    scale = forward({"kind": "logicle"}, values)
    assert np.all(np.diff(scale[np.isfinite(scale)]) > 0)
    assert np.isfinite(scale[1:-1]).all()
