"""From a validated request to its outcome. The queue and `parzen run` both come through `execute`."""

import math
import re
from collections.abc import Sequence
from functools import cache
from importlib.metadata import version

import numpy as np

from kde_core import Adaptive, Grid, Mixture, work
from kde_core.column import axis_name
from kde_core.problems import InputError, Notice
from worker.allowance import Allowance
from worker.gates import gated_names
from worker.kinds import load_kind
from worker.outcomes import Outcome, as_plain
from worker.preparation import Find, outline, prepare
from worker.problems import Document
from worker.transforms import Axis

MOVING_SECONDS = 2e-8  # To fetch or store one number. With little to compute, that decides a job's lane.
TRANSFORM_SECONDS = 1e-7  # For one number, on the dearest scale.

# The keywords for which a request has an object and the core has a class.
CLASSES: dict[str, type] = {"grid": Grid, "adaptive": Adaptive, "mixture": Mixture}


class Context(work.Host):
    """Where a job finds its data, and what it may cost. Subclasses add progress and cancellation."""

    def __init__(self, find_dataset: Find, allowance: Allowance) -> None:
        self.find_dataset = find_dataset
        self.allowance = allowance

    def admit(self, cost: work.Cost) -> None:
        self.allowance.check(cost)


def quote(kind: str, request: Document, context: Context) -> work.Cost:
    """What a request will cost. Refuses all that can be known without reading its data."""
    arguments = _keywords(outline(request, context.find_dataset))
    cost = work.quote(lambda: load_kind(kind).estimate(**arguments))
    context.admit(cost)
    given = sum(value.size for value in arguments.values() if isinstance(value, np.ndarray))
    preparing = _preparing_seconds(request, arguments, context.find_dataset)
    return work.Cost(cost.seconds + preparing + (given + cost.values) * MOVING_SECONDS, cost.values)


def execute(kind: str, request: Document, context: Context) -> Outcome:
    module = load_kind(kind)
    prepared = prepare(request, context.find_dataset)
    arguments = _keywords(prepared.arguments)
    columns = prepared.axes if "dataset" in request else ()
    try:
        with work.hosted(context):
            estimate = module.estimate(**arguments)
    except InputError as error:
        raise InputError(error.field, _by_name(str(error), columns)) from error

    result = {"kind": kind, **as_plain(estimate)}
    notices = [Notice(notice.code, _by_name(notice.message, columns)) for notice in estimate.warnings]
    result["warnings"] = as_plain([*prepared.warnings, *notices])
    result["rows"] = prepared.rows
    result["provenance"] = {
        "version": parzen_version(),
        "request": {name: value for name, value in request.items() if not isinstance(value, np.ndarray)},
        "sha256": prepared.sha256,
    } | ({"at_sha256": prepared.at_sha256} if prepared.at_sha256 else {})
    return Outcome(kind, result, module.sketch(arguments, estimate), prepared.axes, prepared.response)


def datasets_of(request: Document) -> list[str]:
    """The ids of the datasets that a request reads."""
    places = (request, request.get("at"))
    return sorted({place["dataset"] for place in places if isinstance(place, dict) and "dataset" in place})


@cache
def parzen_version() -> str:
    return version("parzen")


def _preparing_seconds(request: Document, arguments: Document, find_dataset: Find) -> float:
    """To compensate, transform and gate, at most: any column may spill, and a gate's may be transformed."""
    x, gates = arguments.get("x"), request.get("where") or ()
    if x is None:
        return 0
    rows = len(x) + (len(arguments["at"]) if isinstance(request.get("at"), dict) else 0)
    used = math.prod(x.shape[1:]) + sum(len(gated_names(gate)) for gate in gates)
    passes = sum(len(gate.get("polygon", ())) or 1 for gate in gates)
    if request.get("compensate"):
        passes += len(find_dataset(request["dataset"]).columns) if request.get("dataset") else used
    return rows * (passes * MOVING_SECONDS + (used * TRANSFORM_SECONDS if request.get("transform") else 0))


def _keywords(arguments: Document) -> Document:
    return {
        name: CLASSES[name](**value) if name in CLASSES and isinstance(value, dict) else value
        for name, value in arguments.items()
    }


def _by_name(message: str, columns: Sequence[Axis]) -> str:
    """A message of the core, which knows only `x`, with the columns called as their file calls them."""
    names = {
        axis_name(axis, len(columns)): f"{column.transform['kind']}({column.name!r})"
        if column.transform
        else repr(column.name)
        for axis, column in enumerate(columns)
    }
    return re.sub(rf"\b({'|'.join(names)})\b", lambda found: names[found[0]], message) if names else message
