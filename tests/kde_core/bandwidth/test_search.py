"""The search for the least loss."""

import numpy as np
import pytest

from kde_core.bandwidth.search import THRIFTY, Scan, search


@pytest.mark.parametrize("optimum", [0.02, 0.3, 0.77, 1.0, 2.1, 9.0])
@pytest.mark.parametrize(
    ("scan", "accuracy"), [(THRIFTY, 3e-3), (Scan(5, 4), 2e-4), (Scan(3, 4, together=True), 2e-4)]
)
def test_the_optimum_of_a_bias_and_a_variance_is_found(scan, accuracy, optimum):
    curve = search(lambda h: (h / optimum) ** 4 + 4 * optimum / h, 1.0, 1e-4, 1e3, scan)
    assert curve.bandwidth == pytest.approx(optimum, rel=accuracy)
    assert scan.together or len(curve.candidates) <= 2 * scan.typical_count


def test_an_optimum_at_a_cliff_is_closed_in_on():
    curve = search(lambda h: np.where(h < 0.6, np.inf, h), 1.0, 1e-4, 1e3, Scan(5, 4))
    assert 0.6 <= curve.bandwidth < 0.61
