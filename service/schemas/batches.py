"""A batch, as clients see it."""

from collections.abc import Sequence
from typing import get_args

from marshmallow import Schema, fields

from service.schemas import common
from service.schemas.common import PageSchema
from service.schemas.fields import about
from service.schemas.jobs import WorkSchema, work_view
from service.schemas.plans import column_names
from service.schemas.problems import ProblemSchema
from worker.problems import Document
from worker.status import Status
from worker.store.records import Batch, Job

DOWNLOADS = {"csv": "result.csv", "summary": "summary.csv", "png": "plot.png", "svg": "plot.svg"}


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
    counts = batch.counts
    view = work_view(batch, f"/v1/batches/{batch.id}", DOWNLOADS) | {
        "progress": 1 - (counts["queued"] + counts["running"]) / sum(counts.values()),
        "counts": {status: counts[status] for status in get_args(Status)},
        "schedule": batch.schedule,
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
