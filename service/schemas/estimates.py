"""The fields from which the kinds' requests and results are put together."""

import inspect
from collections.abc import Callable
from typing import Any, ClassVar, Literal, get_args, get_origin, get_type_hints

from marshmallow import Schema, ValidationError, fields, missing, validate

from kde_core.arrays import Floats
from kde_core.grid import MAX_GRID_POINTS
from kde_core.inputs import MAX_CANDIDATES
from service.readers.limits import MAX_COLUMNS
from service.schemas import common
from service.schemas.arrays import Numbers
from service.schemas.common import NoticeSchema, TermsSchema
from service.schemas.fields import POSITIVE, SHARE, Either, Field, Items, Number, Whole, about
from service.schemas.preparation import PreparationSchema
from worker.execution import parzen_version
from worker.problems import Document
from worker.selection import row_counts


def word(source: Callable[..., object], keyword: str, **options: Any) -> fields.String:
    """One of the words that the core accepts for a keyword, read from its annotation."""
    return fields.String(validate=validate.OneOf(_words(get_type_hints(source)[keyword])), **options)


def _words(annotation: object) -> list[str]:
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [word for inner in get_args(annotation) for word in _words(inner)]


def per_axis(
    number: Callable[[], Field],
    *others: Field,
    cure: str = "Give a number, or one for each axis.",
    **options: Any,
) -> Either:
    return Either(number(), Items(number(), MAX_COLUMNS), *others, cure=cure, **options)


def positive(**options: Any) -> Number:
    return Number(validate=POSITIVE, **options)


def counting(**options: Any) -> Whole:
    return Whole(validate=validate.Range(min=1), **options)


def points(description: str, *, required: bool = True) -> Either:
    return Either(
        fields.String(),
        Items(fields.String(), MAX_COLUMNS),
        Numbers(rows=True),
        cure="Give a list of numbers, a list of rows or, with `dataset`, column names.",
        required=required,
        metadata=about(
            f"{description} A list of numbers or of rows; with `dataset`, one or more column names."
        ),
    )


def column(description: str, inline: Field | None = None, **options: Any) -> Either:
    return Either(
        fields.String(),
        inline or Numbers(),
        cure="Give a list with a value for each row or, with `dataset`, a column's name.",
        metadata=about(f"{description} One for each row; with `dataset`, a column's name."),
        **options,
    )


def weights() -> Either:
    return column("Relative weights, where 0 is an absent row.", Numbers(validate=_refuse_negative))


def _refuse_negative(weights: Floats) -> None:
    if weights.min() < 0:
        raise ValidationError({int(weights.argmin()): ["A weight cannot be negative."]})


def kernel(estimator: Callable[..., object]) -> fields.String:
    return word(
        estimator,
        "kernel",
        metadata=about("h is the Gaussian's standard deviation, or a compact kernel's half-width."),
    )


def shape(estimator: Callable[..., object]) -> fields.String:
    return word(
        estimator,
        "shape",
        metadata=about("In several dimensions: a kernel of the distance, or a product over the axes."),
    )


def bandwidth(estimator: Callable[..., object], description: str, *others: Field) -> Either:
    cure = "Give a number, one for each axis, or a selector's name."
    return per_axis(positive, *others, word(estimator, "bandwidth"), cure=cure, metadata=about(description))


def neighbours(estimator: Callable[..., object]) -> Either:
    return Either(
        counting(),
        Items(counting(), MAX_CANDIDATES),
        word(estimator, "k"),
        cure='Give a whole number, a list to choose from, or "auto".',
        metadata=about("For `knn`: how many neighbours. From a list, or with `auto`, leave-one-out chooses."),
    )


def candidates(description: str) -> Items:
    return Items(positive(), MAX_CANDIDATES, metadata=about(description, [0.1, 0.2, 0.4]))


def include(estimator: Callable[..., object]) -> Items:
    return Items(word(estimator, "include"), 16, least=0, metadata=about("What else the result should hold."))


def confidence() -> Number:
    return Number(validate=SHARE, metadata=about("The level of `band`."))


class RequestSchema(PreparationSchema, TermsSchema):
    """Each field is a keyword of the `estimator`, and has that keyword's default."""

    estimator: ClassVar[Callable[..., object]]

    dataset = common.identifier("An uploaded dataset, whose columns the other fields then name.")

    def on_bind_field(self, field_name: str, field_obj: Field) -> None:
        keyword = inspect.signature(type(self).estimator).parameters.get(field_name)
        if keyword and keyword.default not in (None, keyword.empty) and field_obj.load_default is missing:
            field_obj.load_default = (
                list(keyword.default) if isinstance(keyword.default, tuple) else keyword.default
            )


class GridSchema(Schema):
    """Evenly spaced points. What is left out suits the data."""

    min = per_axis(Number, metadata=about("The first point.", 0))
    max = per_axis(Number, metadata=about("The last point.", 5))
    points = per_axis(
        lambda: Whole(validate=validate.Range(2, MAX_GRID_POINTS)),
        metadata=about(f"How many on each axis; {MAX_GRID_POINTS:,} at most in all.", 512),
    )


class OtherDatasetSchema(Schema):
    dataset = common.identifier("Its columns of the same names are prepared in the same way.", required=True)


class PointwiseRequestSchema(RequestSchema):
    grid = fields.Nested(GridSchema, metadata=about("Where to evaluate, unless `at` is given."))
    at = Either(
        fields.String(validate=validate.OneOf(["data"])),
        fields.Nested(OtherDatasetSchema),
        Numbers(rows=True),
        cure='Give points, "data", or {"dataset": ID}.',
        metadata=about(
            "Where to evaluate: at points, at each row of the data, or at each row of another dataset."
        ),
    )


def numbers(description: str, **options: Any) -> fields.List[Any]:
    return fields.List(fields.Float(allow_none=True), metadata=about(description), **options)


def values(description: str, **options: Any) -> fields.List[Any]:
    """What a pointwise result has for each point."""
    description += " One for each point of `at`; on a grid, nested in axis order."
    return fields.List(fields.Raw(allow_none=True), metadata=about(description), **options)


def kind(name: str) -> fields.String:
    return fields.String(required=True, validate=validate.OneOf([name]))


class BandSchema(Schema):
    """A pointwise confidence band."""

    lower = values("Its lower edge.", required=True)
    upper = values("Its upper edge.", required=True)


class ProvenanceSchema(Schema):
    """Enough to repeat the job: send `request` again, with the data that has this hash."""

    version = fields.String(required=True, metadata=about("Of Parzen.", "0.1.0"))
    request = fields.Dict(required=True, metadata=about("With its defaults, and without its inline arrays."))
    sha256 = fields.String(required=True, metadata=about("Of the dataset's file, or of the inline data."))
    at_sha256 = fields.String(metadata=about("Of the file that `at` names."))


class ResultSchema(Schema):
    n = fields.Integer(required=True, metadata=about("The number of rows used."))
    warnings = fields.List(fields.Nested(NoticeSchema), required=True)
    rows = fields.Dict(
        required=True,
        metadata=about(
            "Rows read, lost at each step, and used.",
            {"read": 9, "missing": 1, "transform": 0, "where": 2, "used": 6},
        ),
    )
    provenance = fields.Nested(ProvenanceSchema, required=True)


class PointwiseResultSchema(ResultSchema):
    axes = fields.List(fields.List(fields.Float()), metadata=about("On a grid: its points along each axis."))
    at = fields.List(fields.Raw(), metadata=about("Otherwise: the points, as numbers or rows."))


def example_result(kind: str, particulars: Document) -> Document:
    provenance = {"version": parzen_version(), "request": {}, "sha256": "d4fa06e629a4fd1a..."}
    return {
        "kind": kind,
        **particulars,
        "warnings": [],
        "rows": row_counts(particulars["n"]),
        "provenance": provenance,
    }
