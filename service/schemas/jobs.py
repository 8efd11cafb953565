"""A job, as clients see it."""

from marshmallow import fields, validate

from service.schemas import common
from service.schemas.common import PageQuerySchema, PageSchema, RecordSchema
from service.schemas.estimates import example_result
from service.schemas.fields import Either, about, choice
from service.schemas.kinds import load_schemas
from service.schemas.problems import ProblemSchema
from worker.kinds import KIND_NAMES
from worker.problems import Document
from worker.status import Status
from worker.store.records import Job, Work, timestamp

RESULTS = [load_schemas(kind).Result for kind in KIND_NAMES]
RESULT_EXAMPLES = {
    kind: {"value": example_result(kind, load_schemas(kind).EXAMPLE_RESULT)} for kind in KIND_NAMES
}
DOWNLOADS = {
    "result": "result",
    "csv": "result.csv",
    "npz": "result.npz",
    "png": "plot.png",
    "svg": "plot.svg",
}


class WorkSchema(RecordSchema):
    kind = common.kind(required=True)
    status = common.status()
    progress = fields.Float(
        required=True, validate=validate.Range(0, 1), metadata=about("The share done.", 0.4)
    )
    finished_at = common.moment("When it ended.")
    expires_at = common.moment("When it will be deleted, if that was asked for.")


class JobSchema(WorkSchema):
    attempts = fields.Integer(
        required=True, metadata=about("More than 1 if a worker died. It fails after 3.", 1)
    )
    started_at = common.moment("When its last attempt began.")
    error = fields.Nested(ProblemSchema, required=True, allow_none=True, metadata=about("Why it failed."))
    links = common.links(
        self="/v1/jobs/5f0c8e4b1d7a42c39be60a17", result="/v1/jobs/5f0c8e4b1d7a42c39be60a17/result"
    )
    result = Either(
        *map(fields.Nested, RESULTS), cure="", metadata=about("With `Prefer: wait`, if the job succeeded.")
    )


class JobListSchema(PageSchema):
    jobs = fields.List(fields.Nested(JobSchema), required=True)


class JobQuerySchema(PageQuerySchema):
    status = choice(Status, metadata=about("Only jobs with this status."))
    kind = common.kind()


def work_view(work: Work, path: str, downloads: dict[str, str]) -> Document:
    return {
        "id": work.id,
        "kind": work.kind,
        "status": work.status,
        "created_at": timestamp(work.created_at),
        "finished_at": timestamp(work.finished_at),
        "expires_at": timestamp(work.expires_at),
        "links": {"self": path, "cancel": f"{path}/cancel"}
        | {name: f"{path}/{end}" for name, end in downloads.items()},
    }


def job_view(job: Job) -> Document:
    return work_view(job, f"/v1/jobs/{job.id}", DOWNLOADS) | {
        "progress": job.progress,
        "attempts": job.attempts,
        "started_at": timestamp(job.started_at),
        "error": job.error,
    }
