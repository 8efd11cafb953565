import numpy as np
import pytest

from kde_core import InputError
from worker.allowance import Allowance
from worker.datasets import Column, Dataset, Spillover
from worker.execution import Context, execute, quote
from worker.problems import ProblemError
from worker.settings import Settings
from worker.store.jobs import QUICK_SECONDS

CHANNELS = [f"c{place}" for place in range(30)]
SMOOTH = np.random.default_rng(0).normal(size=2000)
SATURATED = np.minimum(SMOOTH, 1)
PLATE = Dataset(
    "plate.fcs",
    "hash",
    2000,
    (Column("FL1", "CD4"), Column("FSC"), Column("Gain")),
    {"0": SATURATED, "1": SMOOTH[::-1].copy(), "2": np.ones(2000)},
)


def messages(**request):
    context = Context(lambda _: PLATE, Allowance.of(Settings()))
    return " ".join(each["message"] for each in execute("density", request, context).result["warnings"])


@pytest.mark.parametrize("x", ["CD4", ["FSC", "CD4"]])
def test_a_warning_calls_a_column_by_its_name(x):
    assert "the maximum of 'FL1 (CD4)', 1." in messages(dataset="plate", x=x)


def test_a_transformed_column_is_called_so():
    found = messages(dataset="plate", x="CD4", transform={"kind": "arcsinh", "cofactor": 1.0})
    assert "the maximum of arcsinh('FL1 (CD4)'), 0.881374." in found


def test_a_failure_calls_a_column_by_its_name():
    with pytest.raises(InputError, match="All values of 'Gain' are equal") as raised:
        messages(dataset="plate", x=["CD4", "Gain"])
    assert raised.value.field == "x"


def test_inline_data_is_still_x():
    assert "the maximum of x, 1." in messages(x=SATURATED)


def test_bins_that_follow_from_a_width_count_against_the_limit():
    context = Context(lambda _: PLATE, Allowance.of(Settings(max_result_values=100_000)))
    with pytest.raises(ProblemError, match="A result of 300,000 numbers"):
        execute("histogram", {"x": np.array([0.0, 1e5]), "width": 1}, context)


@pytest.mark.parametrize(
    ("steps", "is_quick"),
    [
        ({}, True),
        ({"where": [{"column": "c1", "min": 0}]}, True),
        ({"compensate": True}, False),
        ({"transform": {"kind": "logicle"}}, False),
        ({"where": [{"column": name, "min": 0} for name in CHANNELS]}, False),
        ({"where": [{"columns": CHANNELS[:2], "polygon": [[at, at**2] for at in range(30)]}]}, False),
    ],
)
def test_preparing_counts_towards_the_lane(steps, is_quick):
    spillover = Spillover(CHANNELS, (np.eye(30) + 0.001).tolist())
    panel = Dataset("panel.fcs", "hash", 500_000, tuple(map(Column, CHANNELS)), {}, spillover)
    request = {"dataset": "panel", "x": "c0", "bandwidth": 0.05, **steps}
    cost = quote("density", request, Context(lambda _: panel, Allowance.of(Settings())))
    assert (cost.seconds <= QUICK_SECONDS) == is_quick
