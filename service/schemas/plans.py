"""How a batch is asked for. `parzen submit` reads this too, so it imports nothing of the store."""

from typing import Literal, get_args

from marshmallow import ValidationError, fields, post_load

from service.readers.limits import MAX_COLUMNS
from service.schemas import common
from service.schemas.common import TermsSchema
from service.schemas.fields import Either, Items, about, choice
from service.schemas.kinds import request_schema
from worker.problems import Document

Shared = Literal["grid", "bandwidth"]

MOST_DATASETS = 100_000
EXAMPLE = {
    "kind": "density",
    "request": {"transform": {"kind": "arcsinh", "cofactor": 150}, "include": ["peaks"]},
    "tag": "plate-7",
    "columns": ["CD4", "CD8"],
}


def column_names(**options: object) -> Either:
    names = Items(fields.String(), MAX_COLUMNS)
    return Either(fields.String(), names, cure="Give a column's name, or a list of names.", **options)


class BatchRequestSchema(TermsSchema):
    kind = common.kind(required=True)
    request = fields.Dict(
        load_default=dict,
        metadata=about("The request of that kind, less what `datasets` and `columns` supply."),
    )
    datasets = Items(
        common.identifier("A dataset."), MOST_DATASETS, metadata=about("Each is the `dataset` in turn.")
    )
    tag = common.tag(metadata=about("In place of `datasets`: all that have this tag.", "plate-7"))
    columns = Items(
        column_names(), MAX_COLUMNS, metadata=about("Each is `x` in turn.", ["CD4", ["CD4", "CD8"]])
    )
    split_by = fields.String(metadata=about("One job for each value of this column.", "well"))
    shared = Items(
        choice(Shared),
        len(get_args(Shared)),
        least=0,
        metadata=about(
            "What the items of one column have in common, so that they can be compared: a grid that covers "
            "all of theirs, and the median of the bandwidths that they would choose."
        ),
    )

    @post_load
    def check_request(self, plan: Document, **_: object) -> Document:
        request = plan["request"]
        if ("datasets" in plan) + ("tag" in plan) + ("dataset" in request) != 1:
            raise ValidationError(
                "Choose the data in one way: `datasets`, `tag`, or the request's `dataset`.", "datasets"
            )
        if "columns" in plan and "x" in request:
            raise ValidationError(
                "`columns` takes the place of the request's `x`. Give only one of them.", "columns"
            )
        for name in request.keys() & TermsSchema().fields:
            raise ValidationError({"request": {name: ["This belongs to the batch, beside `request`."]}})
        supplied = {"dataset": "any"} | ({"x": plan["columns"][0]} if "columns" in plan else {})
        try:
            checked = request_schema(plan["kind"]).load(supplied | request)
        except ValidationError as error:
            raise ValidationError({"request": error.messages}) from None
        if not isinstance(checked.get("x"), str | list):
            raise ValidationError({"request": {"x": ["A batch needs column names: here, or as `columns`."]}})
        return plan | {
            "request": {
                name: value for name, value in checked.items() if name in request or name not in supplied
            }
        }
