"""A batch: how it is asked for, and how clients see it."""

from collections.abc import Sequence
from typing import get_args

from marshmallow import Schema, ValidationError, fields, post_load

from service.readers.limits import MAX_COLUMNS
from service.schemas import common
from service.schemas.common import PageSchema, TermsSchema
from service.schemas.fields import Either, Items, about, choice
from service.schemas.jobs import WorkSchema, kind_field
from service.schemas.kinds import request_schema
from service.schemas.problems import ProblemSchema
from worker.batches import Shared
from worker.problems import Document
from worker.status import Status
from worker.store.records import Batch, Job, timestamp

MOST_DATASETS = 100_000
DOWNLOADS = {"csv": "result.csv", "summary": "summary.csv", "png": "plot.png", "svg": "plot.svg"}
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
    kind = kind_field(required=True)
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


class ItemSchema(Schema):
    id = common.identifier("The job, for /v1/jobs.", required=True)
    dataset = common.identifier("The dataset.", required=True)
    name = fields.String(required=True, metadata=about("That dataset's name.", "well_A1.fcs"))
    column = column_names(required=True, metadata=about("The job's `x`.", "CD4"))
    group = fields.Raw(metadata=about("The value of `split_by`."))
    status = common.status()
    summary = fields.Dict(
        required=True, allow_none=True, metadata=about("Its key numbers.", {"n": 9812, "peaks": 2})
    )
    error = fields.Nested(ProblemSchema, required=True, allow_none=True)


class BatchSchema(WorkSchema):
    """A batch that has ended has `succeeded` if any of its items did. `counts` tells whether all did."""

    counts = fields.Nested(
        Schema.from_dict(
            {status: fields.Integer(required=True) for status in get_args(Status)}, name="Counts"
        ),
        required=True,
        metadata=about("How many items have each status."),
    )
    schedule = common.identifier("The schedule that started it.", required=True, allow_none=True)
    links = common.links(self="/v1/batches/5f0c8e4b1d7a42c39be60a17")
    jobs = fields.List(fields.Nested(ItemSchema))


class BatchListSchema(PageSchema):
    batches = fields.List(fields.Nested(BatchSchema), required=True)


class BatchQuerySchema(Schema):
    jobs = fields.Boolean(
        load_default=True, metadata=about("False leaves the items out, which suits polling.")
    )


def batch_view(batch: Batch, jobs: Sequence[Job] | None = None) -> Document:
    path, counts = f"/v1/batches/{batch.id}", batch.counts
    view = {
        "id": batch.id,
        "kind": batch.kind,
        "status": batch.status,
        "progress": 1 - (counts["queued"] + counts["running"]) / sum(counts.values()),
        "counts": {status: counts[status] for status in get_args(Status)},
        "schedule": batch.schedule,
        "created_at": timestamp(batch.created_at),
        "finished_at": timestamp(batch.finished_at),
        "expires_at": timestamp(batch.expires_at),
        "links": {"self": path, "cancel": f"{path}/cancel"}
        | {name: f"{path}/{end}" for name, end in DOWNLOADS.items()},
    }
    return view if jobs is None else view | {"jobs": [_item_view(job) for job in jobs]}


def _item_view(job: Job) -> Document:
    return {
        "id": job.id,
        **(job.item or {}),
        "status": job.status,
        "summary": job.summary,
        "error": job.error,
    }
