"""Inline data, checked as whole arrays. Only a faulty one is gone through number by number."""

import array
import base64
import math
from collections.abc import Iterable
from itertools import chain
from typing import Any

import numpy as np
import orjson
from marshmallow import Schema, ValidationError, fields, post_load, validate

from kde_core.arrays import Floats
from kde_core.classification.labels import check_class_count
from service.readers.limits import MAX_COLUMNS
from service.schemas.fields import Describe, Described, Items, Whole, about
from worker.problems import Document
from worker.selection import MAX_LABEL_CHARACTERS

NUMBERS = {"type": "array", "minItems": 1, "items": {"type": "number"}}


class PackedArraySchema(Schema):
    """An array as bytes, which is several times quicker to send and to check than as numbers."""

    float64 = fields.String(
        required=True,
        metadata=about("Base64 of little-endian doubles, row after row.", "AAAAAAAA8D8AAAAAAAAAQA=="),
    )
    shape = Items(
        Whole(validate=validate.Range(min=1)),
        2,
        required=True,
        metadata=about("Rows, then any columns.", [2]),
    )

    @post_load
    def unpack(self, packed: Document, **_: object) -> Floats:
        try:
            content = base64.b64decode(packed["float64"], validate=True)
        except ValueError:
            raise ValidationError("This is not Base64.", "float64") from None
        if len(content) != 8 * math.prod(packed["shape"]):
            raise ValidationError(f"This shape does not fit {len(content):,} bytes, at 8 a number.", "shape")
        values = np.frombuffer(content, "<f8").reshape(packed["shape"])
        if not np.isfinite(values).all():
            row = np.argwhere(~np.isfinite(values))[0, 0]
            raise ValidationError(f"Row {row} holds NaN or infinity. Leave such rows out.", "float64")
        return values


class Numbers(Described):
    """A list of numbers or, with `rows`, also a list of rows. Either may come packed."""

    packed = fields.Nested(PackedArraySchema)

    def __init__(self, *, rows: bool = False, **options: Any) -> None:
        super().__init__(**options)
        self.rows = rows

    def json_schema(self, describe: Describe) -> Document:
        table = NUMBERS | {"items": NUMBERS | {"maxItems": MAX_COLUMNS}}
        return {"anyOf": [NUMBERS, *([table] if self.rows else []), describe(self.packed)]}

    def suits(self, value: object) -> bool:
        return isinstance(value, list | dict)

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> Floats:
        if not value or not self.suits(value):
            raise ValidationError("Give a list with at least one number.")
        if isinstance(value, dict):
            values: Floats = self.packed.deserialize(value)
        else:
            values = _table(value) if isinstance(value[0], list) else _numbers(value)
        if values.ndim > 1 and not self.rows:
            raise ValidationError("Give one number for each row, not a list.")
        if values.ndim > 1 and not 0 < values.shape[1] <= MAX_COLUMNS:
            raise ValidationError(f"A row holds from 1 to {MAX_COLUMNS:,} numbers.")
        return values


def _are_numbers(values: Iterable[object]) -> bool:
    return set(map(type, values)) <= {int, float}


def _numbers(values: list[Any]) -> Floats:
    if not _are_numbers(values):
        place = next(place for place, value in enumerate(values) if type(value) not in (int, float))
        raise ValidationError({place: [f"{_shown(values[place])} is not a number."]})
    return np.frombuffer(array.array("d", values))


def _table(rows: list[Any]) -> Floats:
    width = len(rows[0])
    if (
        set(map(type, rows)) == {list}
        and set(map(len, rows)) == {width}
        and _are_numbers(chain.from_iterable(rows))
    ):
        return np.fromiter(chain.from_iterable(rows), float, len(rows) * width).reshape(len(rows), width)
    place = next(
        place
        for place, row in enumerate(rows)
        if type(row) is not list or len(row) != width or not _are_numbers(row)
    )
    raise ValidationError(
        {place: [f"{_shown(rows[place])} is not a row of {width} numbers, as the first is."]}
    )


class Labels(Described):
    """A list of texts, of numbers, or of true and false. They keep their type."""

    def json_schema(self, describe: Describe) -> Document:
        return {"anyOf": [NUMBERS | {"items": {"type": name}} for name in ("string", "number", "boolean")]}

    def suits(self, value: object) -> bool:
        return isinstance(value, list) and bool(value)

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> Any:
        alike = next((types for types in ({str}, {bool}) if type(value[0]) in types), {int, float})
        if not set(map(type, value)) <= alike:
            place = next(place for place, label in enumerate(value) if type(label) not in alike)
            cause = f"{_shown(value[place])} does not fit. Labels are all text, all numbers or all booleans."
            raise ValidationError({place: [cause]})
        distinct = set(value)
        check_class_count(len(distinct))
        if alike == {str}:
            if len(value) * max(map(len, distinct)) > MAX_LABEL_CHARACTERS:
                raise ValidationError(
                    f"Rows times the longest label is over {MAX_LABEL_CHARACTERS:,}. Shorten the labels."
                )
            if any(label.endswith("\0") for label in distinct):  # NumPy would cut it off.
                raise ValidationError("A label cannot end in a null character.")
        labels = np.array(value)
        if labels.dtype.kind == "f" and set(labels.tolist()) != distinct:
            raise ValidationError(
                "Some of these numbers are too large to tell apart. Give the labels as text."
            )
        return labels


def _shown(value: object) -> str:
    if isinstance(value, dict) or (
        isinstance(value, list) and not all(type(item) not in (list, dict) for item in value)
    ):
        return "This"
    text = orjson.dumps(value).decode()
    return text if len(text) <= 40 else f"{text[:37]}..."
