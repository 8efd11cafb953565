import numpy as np
import pytest
import redis

from kde_core import estimate_density
from worker.allowance import Allowance
from worker.datasets import Column, Dataset
from worker.execution import Context
from worker.lease import StoppedError
from worker.settings import Settings
from worker.survey import shared_options, survey

X = np.random.default_rng(0).normal(size=200)
ITEMS = [{"dataset": name, "column": "a"} for name in ("bad", "good")]


class Listening(Context):
    def __init__(self, fault):
        super().__init__(self.find, Allowance.of(Settings()))
        self.fault, self.costs = fault, []

    def find(self, name):
        if name == "bad":
            raise self.fault
        return Dataset(name, "hash", len(X), (Column("a"),), {"0": X})

    def admit(self, cost):
        self.costs.append(cost)


def bandwidth(context, **request):
    terms = {"request": request, "split_by": None, "shared": ["bandwidth"], "seconds": 0}
    return shared_options(survey("density", terms, ITEMS, context), ITEMS[0])["bandwidth"]


def test_any_fault_of_one_item_leaves_the_others_to_choose():
    assert bandwidth(Listening(ZeroDivisionError)) == pytest.approx(estimate_density(X).bandwidth)


@pytest.mark.parametrize("cause", [StoppedError, redis.ConnectionError])
def test_what_is_no_fault_of_the_item_ends_the_attempt(cause):
    with pytest.raises(cause):
        bandwidth(Listening(cause))


def test_extras_are_not_computed():
    context = Listening(KeyError)
    extras = {"include": ["peaks", "band", "cdf"], "search": [0, 1], "quantiles": [0.5], "thresholds": [0]}
    assert bandwidth(context, **extras) == bandwidth(context)
    assert context.costs[0] == context.costs[1]
