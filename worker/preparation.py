"""From a validated request to an estimator's arguments: arrays in place of column names."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from kde_core.problems import InputError, Notice
from worker.datasets import Array, Column, Dataset, coded, column_arrays, inline_names
from worker.gates import gated_names
from worker.selection import DATA_FIELDS, Selection, row_counts
from worker.transforms import Axis, is_for_all

Request = Mapping[str, Any]
Find = Callable[[str], Dataset]

STEPS = ("compensate", "transform", "where")


@dataclass(frozen=True)
class Prepared:
    """`estimator(**arguments)` runs the job; the rest tells what it ran on.

    `response` names `y` or `labels`. `rows` counts those read, those lost at each step (`missing`,
    `transform`, `where`) and those used; under `at` it has the same for the dataset to evaluate at.
    """

    arguments: dict[str, Any]
    axes: tuple[Axis, ...]
    response: str
    rows: dict[str, Any]
    warnings: tuple[Notice, ...]
    sha256: str
    at_sha256: str | None = None


def outline(request: Request, find: Find) -> dict[str, Any]:
    """The arguments with placeholders for the data. Reads no column, yet refuses all that it can."""
    arguments = _options(request)
    data, queries = _selections(request, find)
    if data:
        arguments |= data.placeholders()
    if queries:
        arguments["at"] = queries.placeholders()["x"]
    return arguments


def prepare(request: Request, find: Find) -> Prepared:
    """Read the columns that the request uses, and compensate, transform and gate them."""
    arguments = _options(request)
    data, queries = _selections(request, find)
    response = next((field for field in ("y", "labels") if request.get(field) is not None), "")
    if data is None:
        x = request.get("x")
        count, axes = (0, ()) if x is None else (len(x), tuple(map(Axis, inline_names(x))))
        return Prepared(arguments, axes, response, row_counts(count), (), _digest(request))

    selected = data.read()
    arguments |= selected.arrays
    rows, warnings = selected.rows, selected.warnings
    if queries:
        others = queries.read()
        arguments["at"], rows["at"] = others.arrays["x"], others.rows
        warnings += others.warnings
    return Prepared(
        arguments,
        data.axes,
        data.fields[response][0].title if response else "",
        rows,
        tuple(dict.fromkeys(warnings)),
        data.dataset.sha256 or _digest(request),
        queries.dataset.sha256 if queries else None,
    )


def _options(request: Request) -> dict[str, Any]:
    return {field: value for field, value in request.items() if field not in ("dataset", *STEPS)}


def _selections(request: Request, find: Find) -> tuple[Selection | None, Selection | None]:
    """The plans for the data and for `at`, each None if it is inline and needs no preparing."""
    at = request.get("at")
    if request.get("x") is None:
        for field in ("dataset", *STEPS):
            if request.get(field):
                raise InputError(field, f"`{field}` has nothing to act on. Give `x` too, or leave it out.")
        return None, None
    if request.get("dataset"):
        data = Selection.plan(request, find(request["dataset"]))
        return data, _queries(request, data, find(at["dataset"])) if isinstance(at, Mapping) else None
    for field in DATA_FIELDS:
        if request.get(field) is not None and not isinstance(request[field], np.ndarray):
            raise InputError(
                field, f"`{field}` names a column. Give `dataset` too, or the values themselves."
            )
    if isinstance(at, Mapping):
        raise InputError("at", "Inline `x` has no column names to find there. Give the points themselves.")
    if not any(request.get(step) for step in STEPS):
        return None, None
    names = {field: field for field in DATA_FIELDS if request.get(field) is not None}
    return Selection.plan({**request, **names, "x": inline_names(request["x"])}, _inline(request)), None


def _queries(request: Request, data: Selection, other: Dataset) -> Selection:
    """The same plan for the `x` of another dataset, which need not have the responses or weights."""
    responses = {columns[0] for field, columns in data.fields.items() if field != "x"}

    def applies(name: str) -> bool:
        return bool(other.matches(name)) or data.dataset.column(name, "at") not in responses

    transform = request.get("transform")
    if transform and not is_for_all(transform):
        transform = {name: each for name, each in transform.items() if applies(name)}
    where = [each for each in request.get("where") or () if all(map(applies, gated_names(each)))]
    try:
        queries = Selection.plan(
            {
                "x": request["x"],
                "compensate": request.get("compensate"),
                "transform": transform,
                "where": where,
            },
            other,
        )
    except InputError as error:
        raise InputError("at", str(error)) from error
    for ours, theirs in zip(data.fields["x"], queries.fields["x"], strict=True):
        if ours.type != theirs.type:
            raise InputError(
                "at",
                f"Column {ours.name!r} holds {ours.type}s in the data, but {theirs.type}s in {other.name}.",
            )
    return queries


def _inline(request: Request) -> Dataset:
    """Inline data as a dataset, with columns named x (or x1, x2, ...), y, labels and weights."""
    x = request["x"]
    if not x.size:
        raise InputError("x", "`x` is empty. Give at least one row.")
    cells = dict(zip(inline_names(x), x.reshape(len(x), -1).T, strict=True))
    cells |= {field: request[field] for field in DATA_FIELDS[1:] if request.get(field) is not None}
    columns = []
    arrays: dict[str, Array] = {}
    for place, (name, values) in enumerate(cells.items()):
        if values.shape != (len(x),):
            raise InputError(name, f"`{name}` needs one value for each of the {len(x):,} rows of `x`.")
        if values.dtype.kind == "U":
            arrays |= column_arrays(place, *coded(values))
        else:
            arrays |= column_arrays(place, values)
        columns.append(Column(name, type="text" if values.dtype.kind == "U" else "number"))
    return Dataset("the request", "", len(x), tuple(columns), arrays)


def _digest(request: Request) -> str:
    digest = hashlib.sha256()
    for field in DATA_FIELDS:
        if (values := request.get(field)) is not None:
            digest.update(f"{field} {values.dtype.str} {values.shape}".encode())
            digest.update(np.ascontiguousarray(values).data)
    return digest.hexdigest()
