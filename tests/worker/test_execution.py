import numpy as np
import pytest

from kde_core import InputError
from worker.allowance import Allowance
from worker.datasets import Column, Dataset
from worker.execution import Context, execute
from worker.problems import ProblemError
from worker.settings import Settings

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
    assert "the maximum of 'CD4 (FL1)', 1." in messages(dataset="plate", x=x)


def test_so_does_a_failure():
    with pytest.raises(InputError, match="All values of 'Gain' are equal") as raised:
        messages(dataset="plate", x=["CD4", "Gain"])
    assert raised.value.field == "x"


def test_inline_data_is_still_x():
    assert "the maximum of x, 1." in messages(x=SATURATED)


def test_bins_that_follow_from_a_width_count_against_the_limit():
    context = Context(lambda _: PLATE, Allowance.of(Settings(max_result_values=100_000)))
    with pytest.raises(ProblemError, match="A result of 300,000 numbers"):
        execute("histogram", {"x": np.array([0.0, 1e5]), "width": 1}, context)
