"""What a request takes from one dataset: planned from its description, then read, prepared and counted."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from kde_core.arrays import Flags
from kde_core.classification.labels import MAX_CLASSES
from kde_core.problems import InputError, Notice
from worker.compensation import Unmixing, compensated, unmixing
from worker.datasets import NO_WORD, Array, Column, Dataset, folded
from worker.gates import Gate
from worker.transforms import Axis, Transform, forward, inverse, is_for_all, with_defaults

DATA_FIELDS = ("x", "y", "labels", "weights")
MAX_LABEL_CHARACTERS = 500_000_000  # Rows times the longest label, which is what NumPy allots.
MISTAKABLE_RANGE = 100  # A gate this low on an untransformed column was likely meant as transformed.
EXACT_INTEGERS = 2**53


@dataclass(frozen=True)
class Selected:
    """The arrays for each of the request's `DATA_FIELDS`, and what became of the other rows."""

    arrays: dict[str, Array]
    rows: dict[str, Any]
    warnings: list[Notice]


@dataclass(frozen=True)
class Selection:
    dataset: Dataset
    fields: dict[str, list[Column]]
    unmixing: Unmixing
    transforms: dict[Column, dict[str, Any]]
    gates: list[Gate]
    transform_of_x: Transform | None  # Set if one was given for all of `x`.

    @classmethod
    def plan(cls, request: Mapping[str, Any], dataset: Dataset) -> Self:
        """Find every column that the request names, and refuse all that can be without reading one."""
        fields = {
            field: _columns(dataset, field, request[field])
            for field in DATA_FIELDS
            if request.get(field) is not None
        }
        conditions = enumerate(request.get("where") or ())
        transform = request.get("transform")
        return cls(
            dataset,
            fields,
            unmixing(request.get("compensate"), dataset, fields["x"]),
            _transforms(transform, dataset, fields["x"]),
            [Gate.of(condition, dataset, f"where/{place}") for place, condition in conditions],
            transform if transform and is_for_all(transform) else None,
        )

    @property
    def axes(self) -> tuple[Axis, ...]:
        return tuple(Axis(c.title, self.transforms.get(c), c.type == "date") for c in self.fields["x"])

    def placeholders(self) -> dict[str, Array]:
        """Arrays that take no memory, of the shapes that `read` gives if it loses no row."""
        return {
            field: np.broadcast_to(
                np.str_("label") if columns[0].type == "text" else np.float64(1),
                (self.dataset.rows, len(columns)) if len(columns) > 1 else self.dataset.rows,
            )
            for field, columns in self.fields.items()
        }

    def read(self) -> Selected:
        """Read the columns that are used and no others; compensate, transform and gate them."""
        groups = [*self.fields.values(), *(gate.columns for gate in self.gates)]
        used = list(dict.fromkeys(column for group in groups for column in group))
        mixed = [column for column in used if column in self.unmixing]
        cells: dict[Column, Array] = {c: self.dataset.values(c) for c in used if c not in mixed}
        if mixed:
            cells |= compensated(self.dataset, mixed, self.unmixing)
        tally = _Tally(self.dataset)
        if self.unmixing and not mixed:
            tally.warn("not_compensated", "The spillover matrix covers none of the columns used.")

        groups = [*self.fields.values(), *(gate.columns for gate in self.gates if not gate.keeps_gaps)]
        needed = [column for column in used if any(column in group for group in groups)]
        tally.keep_present({c: cells[c] for c in needed}, "missing", "with a missing or infinite cell in {}")
        transformed = {c: forward(self.transforms[c], cells[c]) for c in used if c in self.transforms}
        tally.keep_present(
            {c: transformed[c] for c in needed if c in transformed},
            "transform",
            "whose {} has no place on the transformed scale (log10 takes only positive values; "
            "arcsinh and logicle keep the others)",
        )
        cells |= transformed
        for place, gate in enumerate(self.gates):
            tally.keep(gate.keeps(self.dataset, cells), "where")
            tally.warnings += self._doubts(gate, cells)
            if not tally.rows["used"]:
                raise InputError(f"where/{place}", self._nothing_passes(gate, cells))

        kept = tally.kept if tally.rows["used"] < self.dataset.rows else slice(None)
        arrays = {
            field: _labels(self.dataset, columns[0], cells[columns[0]][kept], tally)
            if field == "labels"
            else _numbers([cells[column][kept] for column in columns])
            for field, columns in self.fields.items()
        }
        return Selected(arrays, tally.rows, tally.warnings)

    def _doubts(self, gate: Gate, cells: Mapping[Column, Array]) -> Iterator[Notice]:
        """Signs that a gate does not say what its author meant."""
        if absent := gate.absent(self.dataset, cells):
            column = gate.columns[0]
            yield Notice(
                "gate_values", f"No row has {absent} in {column.name!r}, which {self._span(column, cells)}."
            )
        for column, bounds in gate.bounds().items():
            if self.transform_of_x and column not in self.transforms and column.max is not None:
                top = forward(self.transform_of_x, column.max)
                if 0 < max(bounds, default=0) <= top < column.max / MISTAKABLE_RANGE:
                    meant = inverse(self.transform_of_x, max(bounds))
                    yield Notice(
                        "gate_units",
                        f"The gate on {column.title!r} is in the file's units, since this transform covers "
                        f"only `x`. If {max(bounds):.6g} is on the transformed scale, give {meant:.6g} in "
                        "its place, or name the column in `transform`.",
                    )

    def _nothing_passes(self, gate: Gate, cells: Mapping[Column, Array]) -> str:
        spans = " and ".join(f"{column.name!r} {self._span(column, cells)}" for column in gate.columns)
        return f"No row of {self.dataset.name} is left after this gate. Widen it: {spans}."

    def _span(self, column: Column, cells: Mapping[Column, Array]) -> str:
        if column.type == "text":
            return f"holds {self.dataset.words(column).listed() or 'nothing'}"
        finite = cells[column][np.isfinite(cells[column])]
        if not len(finite):
            return "holds nothing"
        scale = self.transforms.get(column, {"kind": "untransformed"})["kind"]
        span = f"runs from {column.shown(finite.min())} to {column.shown(finite.max())}"
        return span if column.type == "date" else f"{span} ({scale})"


def row_counts(read: int) -> dict[str, Any]:
    """The count of rows before any is lost."""
    return {"read": read, "missing": 0, "transform": 0, "where": 0, "used": read}


class _Tally:
    """The rows still kept, and how many each step has lost."""

    def __init__(self, dataset: Dataset) -> None:
        self.name = dataset.name
        self.kept = np.ones(dataset.rows, dtype=bool)
        self.rows = row_counts(dataset.rows)
        self.warnings = list(dataset.warnings)

    def warn(self, code: str, message: str) -> None:
        self.warnings.append(Notice(code, message))

    def keep(self, rows: Flags, step: str) -> int:
        self.kept &= rows
        lost: int = self.rows["used"] - int(np.count_nonzero(self.kept))
        self.rows[step] += lost
        self.rows["used"] -= lost
        return lost

    def keep_present(self, cells: Mapping[Column, Array], step: str, reason: str) -> None:
        names = []
        for column, values in cells.items():
            if self.keep(values != NO_WORD if column.type == "text" else np.isfinite(values), step):
                names.append(repr(column.name))
        if names:
            count = f"{self.rows[step]:,} of the {self.rows['read']:,} rows"
            message = f"Left out {count} of {self.name}, {reason.format(' or '.join(names))}."
            if not self.rows["used"]:
                raise InputError("x" if step == "missing" else step, f"{message} No row is left.")
            self.warn(f"rows_{'missing' if step == 'missing' else 'off_scale'}", message)


def _columns(dataset: Dataset, field: str, names: Any) -> list[Column]:
    find = dataset.column if field == "labels" else dataset.numeric_column
    if isinstance(names, str):
        places = {field: names}
    elif field == "x" and isinstance(names, list | tuple) and names:
        places = {f"x/{place}": name for place, name in enumerate(names)}
    else:
        raise InputError(field, f"With `dataset`, `{field}` names a column. Give a name, or no dataset.")
    columns = []
    for place, name in places.items():
        column = find(name, place)
        if column in columns:
            raise InputError(place, f"Column {column.name!r} is named twice. Name it once.")
        if column.missing == dataset.rows:
            raise InputError(place, f"Column {column.name!r} has no values. Choose another.")
        columns.append(column)
    return columns


def _transforms(transform: Any, dataset: Dataset, x: list[Column]) -> dict[Column, dict[str, Any]]:
    if not transform:
        return {}
    if is_for_all(transform):
        chosen = dict.fromkeys(x, transform)
    else:
        chosen = {dataset.numeric_column(name, "transform"): each for name, each in transform.items()}
        if len(chosen) < len(transform):
            raise InputError("transform", "Two of these names mean the same column. Give it one transform.")
    for column in chosen:
        if column.type == "date":
            raise InputError(
                "transform", f"Column {column.name!r} holds dates. Name the columns to transform, without it."
            )
    return {column: with_defaults(each) for column, each in chosen.items()}


def _numbers(columns: list[Array]) -> Array:
    if len(columns) == 1:
        return np.ascontiguousarray(columns[0], dtype=np.float64)
    return np.stack(columns, axis=1, dtype=np.float64)


def _labels(dataset: Dataset, column: Column, cells: Array, tally: _Tally) -> Array:
    """Labels as they were written: words as text, and whole numbers as integers."""
    if column.type == "text":
        words = dataset.words(column)
        codes = np.flatnonzero(np.bincount(cells))
        if len(codes) > MAX_CLASSES:
            raise InputError(
                "labels",
                f"Column {column.name!r} has {len(codes):,} labels, over the limit of {MAX_CLASSES:,}.",
            )
        longest = int(np.diff(words.ends, prepend=0)[codes].max())
        if longest * len(cells) > MAX_LABEL_CHARACTERS:
            raise InputError(
                "labels",
                f"{len(cells):,} labels of up to {longest:,} characters pass the limit of "
                f"{MAX_LABEL_CHARACTERS:,} characters in all. Shorten them.",
            )
        classes = [words[code] for code in codes.tolist()]
        spellings: dict[str, str] = {}
        for word in classes:
            if (earlier := spellings.setdefault(folded(word), word)) != word:
                tally.warn(
                    "labels_alike", f"{earlier!r} and {word!r} differ in spelling, so are two classes."
                )
        return np.array(classes)[np.searchsorted(codes, cells)]
    if cells.dtype.kind != "f":
        return cells
    if np.abs(cells).max() >= np.float64(EXACT_INTEGERS):
        raise InputError(
            "labels",
            f"Column {column.name!r} has numbers too long to tell apart. Put a letter before each.",
        )
    whole = cells.astype(np.int64)
    return whole if np.array_equal(whole, cells) else cells.astype(np.float64)
