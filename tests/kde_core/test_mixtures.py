from typing import get_args

import numpy as np
import pytest
from scipy import stats

from kde_core import InputError, Mixture
from kde_core.mixtures import MIXTURES, MixtureName


def test_every_name_has_a_mixture():
    assert tuple(MIXTURES) == get_args(MixtureName)


def test_density_and_sample_follow_relative_weights():
    mixture, parts = Mixture([1, 3], [-2, 1], [0.5, 2]), (stats.norm(-2, 0.5), stats.norm(1, 2))
    x = np.linspace(-5, 5, 11)
    np.testing.assert_allclose(mixture.density(x), parts[0].pdf(x) / 4 + parts[1].pdf(x) * 3 / 4, rtol=1e-13)
    fit = stats.kstest(mixture.sample(20_000, 1), lambda x: parts[0].cdf(x) / 4 + parts[1].cdf(x) * 3 / 4)
    assert fit.pvalue > 0.01


def test_a_smaller_sample_is_the_start_of_a_larger():
    claw = MIXTURES["claw"]
    assert claw.sample(20, 2**32 - 1).tolist() == claw.sample(200, 2**32 - 1)[:20].tolist()
    assert claw.sample(20, 1).tolist() != claw.sample(20, 2).tolist()


@pytest.mark.parametrize(
    ("parts", "field"),
    [
        (([], [], []), "mixture/weights"),
        (([0], [0], [1]), "mixture/weights"),
        (([1, -1], [0, 0], [1, 1]), "mixture/weights/1"),
        (([1], [0, 1], [1]), "mixture/means"),
        (([1], [np.nan], [1]), "mixture/means/0"),
        (([1], [0], [0]), "mixture/sds/0"),
    ],
)
def test_refusals(parts, field):
    with pytest.raises(InputError) as refusal:
        Mixture(*parts)
    assert refusal.value.field == field
