"""What the estimators declare. The service takes a job quoted under 0.05 s to be short."""

import numpy as np
import pytest

from kde_core import estimate_density, regress, work


@pytest.mark.parametrize(("dims", "degree"), [(2, 1), (2, 2), (3, 1)])
def test_a_surface_on_a_default_grid_is_never_short(dims, degree):
    x = np.broadcast_to(0.0, (200, dims))
    assert work.quote(lambda: regress(x, x[:, 0], bandwidth=1, degree=degree)).seconds > 0.05


@pytest.mark.parametrize("kernel", ["exponential", "tricube"])
def test_a_kernel_that_may_reach_every_row_is_quoted_so(kernel):
    x = np.broadcast_to(0.0, (5000, 2))
    assert work.quote(lambda: estimate_density(x, kernel=kernel, bandwidth=1)).seconds > 0.05
