"""How a file is read, and the steps between a dataset and an estimate: compensate, transform, where."""

import math
from collections.abc import Mapping
from typing import Any, get_args

from marshmallow import Schema, ValidationError, fields, post_load, validate, validates_schema

from service.readers.options import DateOrder, Decimal, Separator
from worker.compensation import MAX_CHANNELS
from worker.transforms import DEFAULTS, is_for_all, with_defaults

MAX_GATES = 100
MAX_CORNERS = 1_000
MAX_VALUES = 1_000
MAX_HEADER_ROW = 100_000
MAX_SHARE = 1e6


def _about(description: str, *examples: Any) -> dict[str, Any]:
    return {"description": description, **({"examples": list(examples)} if examples else {})}


def _choice(choices: Any, description: str) -> fields.String:
    return fields.String(validate=validate.OneOf(get_args(choices)), metadata=_about(description))


def _position(low: int, high: int, description: str) -> fields.Integer:
    return fields.Integer(validate=validate.Range(low, high), metadata=_about(description))


class ReadOptionsSchema(Schema):
    """What a file leaves open. None is needed unless an error or a warning asks for it."""

    encoding = fields.String(
        validate=validate.Regexp(r"^[A-Za-z0-9_-]{1,40}$"),
        metadata=_about("Of a text file with no byte-order mark. UTF-8 unless given.", "cp1252"),
    )
    separator = _choice(Separator, "What stands between the cells of a text file; none for one column.")
    decimal = _choice(Decimal, "The decimal mark. The other mark may then group thousands.")
    date_order = _choice(DateOrder, "Whether 01/02/2024 starts with the day or with the month.")
    missing = fields.List(
        fields.String(),
        validate=validate.Length(max=MAX_VALUES),
        metadata=_about("The cells that mark a gap, in place of NA, NaN, null and the like.", ["NA", "-999"]),
    )
    header_row = _position(0, MAX_HEADER_ROW, "The row with the column names, from 1; 0 if there is none.")
    first_row = _position(1, MAX_HEADER_ROW, "The first row of data, if not the one under the header.")
    last_row = _position(1, 2**31, "The last row of data, if notes or another table follow.")
    sheet = fields.String(metadata=_about("A workbook's sheet, by name or by number from 1.", "Plate 2"))
    data_set = _position(1, 10_000, "Which data set of an FCS file to read, from 1.")


class Number(fields.Float):
    """A JSON number, where marshmallow would also take one in quotes."""

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> float:
        if isinstance(value, str):
            raise self.make_error("invalid")
        return super()._deserialize(value, *args, **kwargs)


class Cell(fields.Field[Any]):
    """A value as a table may hold it: one of the JSON `types`."""

    def __init__(self, *types: str, metadata: Mapping[str, Any] | None = None) -> None:
        super().__init__(metadata={"type": list(types), **(metadata or {})})
        self.types = types

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> Any:
        found = {bool: "boolean", str: "string", int: "number", float: "number"}.get(type(value))
        if found not in self.types or (found == "number" and not abs(value) < 1e308):
            raise ValidationError(f"Give a {' or a '.join(self.types)}.")
        return value


def _parameter(kind: str, name: str, low: float, high: float, meaning: str) -> Number:
    description = f"For {kind}: {meaning}. Default {DEFAULTS[kind][name]:g}."
    return Number(validate=validate.Range(low, high), metadata=_about(description))


class TransformSchema(Schema):
    """log10(v), arcsinh(v / cofactor), or the logicle scale of Gating-ML 2.0, on which `t` lies at 1."""

    kind = fields.String(required=True, validate=validate.OneOf(list(DEFAULTS)))
    cofactor = _parameter("arcsinh", "cofactor", 1e-100, 1e100, "where the scale turns from linear to log")
    t = _parameter("logicle", "t", 1e-6, 1e15, "the top of the scale")
    w = _parameter("logicle", "w", 0, 10, "half the width of the linear part, in decades, up to m / 2")
    m = _parameter("logicle", "m", 0.1, 20, "the decades that the scale covers")
    a = _parameter("logicle", "a", -10, 20, "further negative decades, from -w to m - 2w")

    @post_load
    def complete(self, data: dict[str, Any], **_: Any) -> dict[str, Any]:
        for name in data.keys() - {"kind", *DEFAULTS[data["kind"]]}:
            raise ValidationError(f"{data['kind']} has no `{name}`. Leave it out.", name)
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
    if all(math.isclose(row[place], 100) for place, row in enumerate(matrix)) and matrix:
        raise ValidationError("The matrix is in percent. Divide it by 100, so that its diagonal is 1.")


def _matrix(**options: Any) -> fields.List[Any]:
    return fields.List(
        fields.List(Number(validate=validate.Range(-MAX_SHARE, MAX_SHARE))),
        validate=[validate.Length(1, MAX_CHANNELS), _square],
        metadata=_about("Row i holds the shares of dye i's signal that show in each detector."),
        **options,
    )


class SpilloverSchema(Schema):
    """A spillover matrix, with the columns that its rows and its columns stand for."""

    columns = fields.List(fields.String(), required=True, metadata=_about("Names or labels.", ["CD4", "CD8"]))
    matrix = _matrix(required=True)

    @validates_schema
    def check_size(self, data: dict[str, Any], **_: Any) -> None:
        if len(data["columns"]) != len(data["matrix"]):
            raise ValidationError(f"Name one column for each of the {len(data['matrix'])} rows.", "columns")


class GateSchema(Schema):
    """`column` with `min` and/or `max`, `column` with `values`, or two `columns` with a `polygon`."""

    column = fields.String(metadata=_about("Any column, by name or label.", "CD3"))
    min = Cell("number", "string", metadata=_about("The lowest value kept: a number, or an ISO date.", 2.5))
    max = Cell("number", "string", metadata=_about("The highest value kept: a number, or an ISO date."))
    values = fields.List(
        Cell("number", "string", "boolean"),
        validate=validate.Length(1, MAX_VALUES),
        metadata=_about("The values kept. Text must match exactly.", ["A1", "A2"]),
    )
    columns = fields.List(
        fields.String(), validate=validate.Length(equal=2), metadata=_about("The polygon's two axes.")
    )
    polygon = fields.List(
        fields.List(Number(), validate=validate.Length(equal=2)),
        validate=validate.Length(3, MAX_CORNERS),
        metadata=_about("Corners in order. Rows inside or on an edge are kept.", [[0, 0], [4, 0], [2, 3]]),
    )
    invert = fields.Boolean(truthy={True}, falsy={False}, metadata=_about("Keep the other rows instead."))

    @validates_schema
    def check_form(self, data: dict[str, Any], **_: Any) -> None:
        forms = [{"column", *rest} for rest in (["min"], ["max"], ["min", "max"], ["values"])]
        if data.keys() - {"invert"} not in [*forms, {"columns", "polygon"}]:
            raise ValidationError(f"A condition is {self.__doc__}")


def _json_schema(field: fields.Field[Any]) -> dict[str, Any]:
    """The contract of one alternative, spelled out, since apispec has no field that is one of several."""
    from apispec import APISpec
    from apispec.ext.marshmallow import MarshmallowPlugin

    plugin = MarshmallowPlugin(schema_name_resolver=lambda _: "")
    APISpec("", "", "3.1.0", plugins=[plugin])
    assert plugin.converter
    described: dict[str, Any] = plugin.converter.field2property(field)
    return described


class Compensate(fields.Field[Any]):
    matrix, named = _matrix(), fields.Nested(SpilloverSchema)

    def __init__(self) -> None:
        about = _about(
            "Undo spillover, before all else. `true` takes the FCS file's own matrix. A bare matrix is for "
            "the channels of that one, or for the columns of `x`, whichever it fits.",
            True,
            {"columns": ["CD4", "CD8"], "matrix": [[1, 0.12], [0.03, 1]]},
        )
        forms = [{"type": "boolean"}, _json_schema(self.matrix), _json_schema(self.named)]
        super().__init__(metadata={**about, "oneOf": forms})

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> Any:
        if isinstance(value, bool):
            return value
        if not isinstance(value, list | dict):
            raise ValidationError("Give true for the file's own matrix, or {columns, matrix}.")
        return (self.matrix if isinstance(value, list) else self.named).deserialize(value)


class Transforms(fields.Field[Any]):
    one = fields.Nested(TransformSchema)

    def __init__(self) -> None:
        about = _about(
            "One transform for all of `x`, or one for each named column, which may also be `y` or a column "
            "of `where`. Bandwidths, grids, `at` and results are then in transformed units. Rows that log10 "
            "cannot take are left out and counted.",
            {"kind": "arcsinh", "cofactor": 150},
            {"CD3": {"kind": "logicle"}, "CD4": {"kind": "log10"}},
        )
        one = _json_schema(self.one)
        forms = [one, {"type": "object", "additionalProperties": _json_schema(self.one)}]
        super().__init__(metadata={**about, "oneOf": forms})

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> Any:
        if not isinstance(value, dict):
            raise ValidationError('Give an object such as {"kind": "log10"}, or one for each column\'s name.')
        if is_for_all(value):
            return self.one.deserialize(value)
        loaded = {}
        for name, each in value.items():
            try:
                loaded[name] = self.one.deserialize(each)
            except ValidationError as error:
                raise ValidationError({name: error.messages}) from error
        return loaded


class PreparationSchema(Schema):
    """The fields that every request with data inherits."""

    compensate = Compensate()
    transform = Transforms()
    where = fields.List(
        fields.Nested(GateSchema),
        validate=validate.Length(max=MAX_GATES),
        metadata=_about(
            "Keep the rows that meet all these conditions. They act last, so ranges and polygons are in the "
            "units that each column has by then: compensated, and transformed if `transform` covers that "
            "column. A single `transform` covers only `x`; other columns stay in the file's units.",
            [{"column": "FSC-A", "min": 30000, "max": 120000}, {"column": "well", "values": ["A1"]}],
        ),
    )
