from typing import get_args

import numpy as np
import pytest
from scipy.integrate import quad

from kde_core.kernels import KERNELS, KernelName
from tests.kde_core import formulas

every_kernel = pytest.mark.parametrize("name", formulas.KERNEL_NAMES)


def integral(name, of, low=None, high=None):
    """Of a function of u and the normalised kernel there."""
    end = 1 if name in formulas.COMPACT else 60
    low, high = -end if low is None else low, end if high is None else high

    def integrand(u):
        return of(u, np.exp(formulas.log_profile(name, np.abs(u))) / formulas.volume(name))

    return quad(integrand, low, high, points=[0], epsabs=1e-13)[0]


def test_every_name_has_a_record_and_a_formula():
    assert set(get_args(KernelName)) == set(KERNELS) == set(formulas.KERNEL_NAMES)


@every_kernel
@pytest.mark.parametrize("shape", ["radial", "product"])
@pytest.mark.parametrize("dims", [1, 2, 5, 30])
def test_volume(name, dims, shape):
    assert KERNELS[name].volume(dims, shape) == pytest.approx(formulas.volume(name, dims, shape), rel=1e-11)


@every_kernel
def test_constants(name):
    kernel = KERNELS[name]
    assert kernel.variance() == pytest.approx(integral(name, lambda u, k: u * u * k))
    assert kernel.roughness() == pytest.approx(integral(name, lambda u, k: k * k))
    for u in (-0.7, 0.2):
        assert kernel.cdf(np.array(u)) == pytest.approx(integral(name, lambda _, k: k, high=u), abs=1e-12)


@every_kernel
def test_profile_keeps_its_digits_at_the_edge(name):
    r = np.array([0.0, 0.3, 1 - 1e-7, 1.0, 1.5])
    np.testing.assert_allclose(KERNELS[name].profile(-r), np.exp(formulas.log_profile(name, r)), rtol=1e-8)


@pytest.mark.parametrize(("name", "ratio"), [("gaussian", 1), ("epanechnikov", 2.2138), ("boxcar", 1.7401)])
def test_canonical_ratio(name, ratio):
    assert KERNELS[name].canonical_ratio() == pytest.approx(ratio, abs=5e-5)


def test_canonical_ratio_in_the_plane():
    assert KERNELS["epanechnikov"].canonical_ratio(2) == pytest.approx(192 ** (1 / 6))
