"""How a file is read, and the steps between a dataset and an estimate: compensate, transform, where."""

import math
from typing import Any

from marshmallow import Schema, ValidationError, fields, post_load, validate, validates_schema

from service.readers.options import DateOrder, Decimal, Separator
from service.schemas.fields import Describe, Described, Either, Flag, Items, Number, about, choice
from worker.compensation import MAX_CHANNELS
from worker.transforms import DEFAULTS, is_for_all, with_defaults

MAX_GATES = 100
MAX_CORNERS = 1_000
MAX_VALUES = 1_000
MAX_HEADER_ROW = 100_000
MAX_SHARE = 1e6


def _position(low: int, high: int, description: str) -> fields.Integer:
    return fields.Integer(validate=validate.Range(low, high), metadata=about(description))


class ReadOptionsSchema(Schema):
    """What a file leaves open. None is needed unless an error or a warning asks for it."""

    encoding = fields.String(
        validate=validate.Regexp(r"^[A-Za-z0-9_-]{1,40}$"),
        metadata=about("Of a text file with no byte-order mark. UTF-8 unless given.", "cp1252"),
    )
    separator = choice(
        Separator, metadata=about("What stands between the cells of a text file; none for one column.")
    )
    decimal = choice(Decimal, metadata=about("The decimal mark. The other mark may then group thousands."))
    date_order = choice(
        DateOrder, metadata=about("Whether 01-02-24 starts with the day, the month or the year.")
    )
    missing = fields.List(
        fields.String(),
        validate=validate.Length(max=MAX_VALUES),
        metadata=about("The cells that mark a gap, in place of NA, NaN, null and the like.", ["NA", "-999"]),
    )
    header_row = _position(0, MAX_HEADER_ROW, "The row with the column names, from 1; 0 if there is none.")
    first_row = _position(1, MAX_HEADER_ROW, "The first row of data, if not the one under the header.")
    last_row = _position(1, 2**31, "The last row of data, if notes or another table follow.")
    sheet = fields.String(metadata=about("A workbook's sheet, by name or by number from 1.", "Plate 2"))
    data_set = _position(1, 10_000, "Which data set of an FCS file to read, from 1.")


def _parameter(kind: str, name: str, low: float, high: float, meaning: str) -> Number:
    description = f"For {kind}: {meaning}. Default {DEFAULTS[kind][name]:g}."
    return Number(validate=validate.Range(low, high), metadata=about(description))


class TransformSchema(Schema):
    """log10(v), arcsinh(v / cofactor), or the logicle scale of Gating-ML 2.0, on which `t` lies at 1."""

    kind = fields.String(required=True, validate=validate.OneOf(list(DEFAULTS)))
    cofactor = _parameter("arcsinh", "cofactor", 1e-100, 1e100, "where the scale turns from linear to log")
    t = _parameter("logicle", "t", 1e-6, 1e15, "the top of the scale")
    w = _parameter("logicle", "w", 0, 3, "half the width of the linear part, in decades, up to m / 2")
    m = _parameter("logicle", "m", 1, 20, "the decades that the scale covers")
    a = _parameter("logicle", "a", -3, 20, "further negative decades, from -w to m - 2w")

    @post_load
    def complete(self, data: dict[str, Any], **_: Any) -> dict[str, Any]:
        if foreign := data.keys() - {"kind", *DEFAULTS[data["kind"]]}:
            raise ValidationError(
                {name: [f"{data['kind']} has no `{name}`. Leave it out."] for name in foreign}
            )
        full = with_defaults(data)
        if full["kind"] == "logicle":
            w, m = full["w"], full["m"]
            if w > m / 2:
                raise ValidationError(f"`w` can be at most m / 2, which is {m / 2:g}.", "w")
            if not -w <= full["a"] <= m - 2 * w:
                raise ValidationError(f"`a` must lie from -w to m - 2w: {-w:g} to {m - 2 * w:g}.", "a")
        return full


def _square(matrix: list[list[float]]) -> None:
    if any(len(row) != len(matrix) for row in matrix):
        raise ValidationError(f"The matrix has {len(matrix)} rows, so each needs {len(matrix)} numbers.")
    if all(math.isclose(row[place], 100) for place, row in enumerate(matrix)):
        raise ValidationError("The matrix is in percent. Divide it by 100, so that its diagonal is 1.")


def _matrix(**options: Any) -> Items:
    row = Items(Number(validate=validate.Range(-MAX_SHARE, MAX_SHARE)), MAX_CHANNELS)
    meaning = about("Row i holds the shares of dye i's signal that show in each detector.")
    matrix = Items(row, MAX_CHANNELS, metadata=meaning, **options)
    matrix.validators.append(_square)
    return matrix


def _limit(description: str, *examples: object) -> Either:
    cure = "Give a number or, for a column of dates, one such as 2024-03-31."
    return Either(Number(), fields.String(), cure=cure, metadata=about(description, *examples))


class SpilloverSchema(Schema):
    """A spillover matrix, with the columns that its rows and its columns stand for."""

    columns = fields.List(fields.String(), required=True, metadata=about("Names or labels.", ["CD4", "CD8"]))
    matrix = _matrix(required=True)

    @validates_schema
    def check_size(self, data: dict[str, Any], **_: Any) -> None:
        if len(data["columns"]) != len(data["matrix"]):
            raise ValidationError(f"Name one column for each of the {len(data['matrix'])} rows.", "columns")


class GateSchema(Schema):
    """`column` with `min` and/or `max`, `column` with `values`, or two `columns` with a `polygon`."""

    column = fields.String(metadata=about("Any column, by name or label.", "CD3"))
    min = _limit("The lowest value kept: a number, or an ISO date.", 2.5)
    max = _limit("The highest value kept: a number, or an ISO date.")
    values = Items(
        Either(Number(), fields.String(), Flag(), cure="Give a number, a string, true or false."),
        MAX_VALUES,
        metadata=about("The values kept. Text must match exactly.", ["A1", "A2"]),
    )
    columns = Items(fields.String(), 2, least=2, metadata=about("The polygon's two axes."))
    polygon = Items(
        Items(Number(), 2, least=2),
        MAX_CORNERS,
        least=3,
        metadata=about("Corners in order. Rows inside or on an edge are kept.", [[0, 0], [4, 0], [2, 3]]),
    )
    invert = Flag(metadata=about("Keep the other rows instead."))

    @validates_schema
    def check_form(self, data: dict[str, Any], **_: Any) -> None:
        forms = [{"column", *rest} for rest in (["min"], ["max"], ["min", "max"], ["values"])]
        if data.keys() - {"invert"} not in [*forms, {"columns", "polygon"}]:
            raise ValidationError(
                "Give `column` with `min`, `max` or both; `column` with `values`; or `columns` and `polygon`."
            )


class PerColumn(Described):
    """A transform for each of some columns."""

    each = fields.Nested(TransformSchema)

    def json_schema(self, describe: Describe) -> dict[str, Any]:
        return {"type": "object", "additionalProperties": describe(self.each)}

    def suits(self, value: object) -> bool:
        return isinstance(value, dict) and not is_for_all(value)

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> dict[str, Any]:
        loaded = {}
        for name, transform in value.items():
            try:
                loaded[name] = self.each.deserialize(transform)
            except ValidationError as error:
                raise ValidationError({name: error.messages}) from error
        return loaded


class PreparationSchema(Schema):
    """The fields that every request with data inherits."""

    compensate = Either(
        Flag(),
        _matrix(),
        fields.Nested(SpilloverSchema),
        cure="Give true for the file's own matrix, or {columns, matrix}.",
        metadata=about(
            "Undo spillover, before all else. `true` takes the FCS file's own matrix. A bare matrix is for "
            "the channels of that one, or for the columns of `x`, whichever it fits.",
            True,
            {"columns": ["CD4", "CD8"], "matrix": [[1, 0.12], [0.03, 1]]},
        ),
    )
    transform = Either(
        PerColumn(),
        fields.Nested(TransformSchema),
        cure='Give an object such as {"kind": "log10"}, or one such under the name of each column.',
        metadata=about(
            "One transform for all of `x`, or one for each named column, which may also be `y` or a column "
            "of `where`. Bandwidths, grids, `at` and results are then in transformed units. Rows that log10 "
            "cannot take are left out and counted.",
            {"kind": "arcsinh", "cofactor": 150},
            {"CD3": {"kind": "logicle"}, "CD4": {"kind": "log10"}},
        ),
    )
    where = Items(
        fields.Nested(GateSchema),
        MAX_GATES,
        least=0,
        metadata=about(
            "Keep the rows that meet all these conditions. They act last, so ranges and polygons are in the "
            "units that each column has by then: compensated, and transformed if `transform` covers that "
            "column. A single `transform` covers only `x`; other columns stay in the file's units.",
            [{"column": "FSC-A", "min": 30000, "max": 120000}, {"column": "well", "values": ["A1"]}],
        ),
    )
