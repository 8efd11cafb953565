"""Jobs of every kind: submit, follow, fetch the result in any form, cancel, delete."""

from functools import partial

from flask import g, jsonify
from flask.typing import ResponseReturnValue

from service.backend import backend
from service.contract import Blueprint
from service.routes import conventions
from service.routes.conventions import (
    FILE,
    IDEMPOTENCY_KEY,
    MEDIA_TYPES,
    PREFER,
    SUBMIT_REFUSALS,
    TEXT,
    download,
)
from service.schemas.jobs import RESULT_EXAMPLES, RESULTS, JobListSchema, JobQuerySchema, JobSchema, job_view
from service.schemas.kinds import load_schemas
from worker.execution import datasets_of, quote
from worker.exports import to_csv, to_npz
from worker.intake import intake_context
from worker.kinds import KIND_NAMES, load_kind
from worker.outcomes import Outcome
from worker.plots import Format, render
from worker.problems import Document
from worker.store import UNAVAILABLE
from worker.store.records import Job, Order

blueprint = Blueprint("Jobs", __name__, url_prefix="/v1/jobs", description="One estimate on one set of data.")


def _route_kind(kind: str) -> None:
    schemas = load_schemas(kind)

    @blueprint.operation(
        "POST",
        f"/{kind}",
        name=f"submit_{kind}",
        refuses=SUBMIT_REFUSALS,
        headers=(PREFER, IDEMPOTENCY_KEY),
    )
    @blueprint.doc(summary=schemas.SUMMARY)
    @blueprint.arguments(schemas.Request, example=schemas.EXAMPLE)
    @blueprint.response(202, JobSchema, description="Accepted. The `Location` header leads to the job.")
    @blueprint.alt_response(200, schema=JobSchema, description="It ended within the wait. See its `status`.")
    def submit(request: Document) -> ResponseReturnValue:
        order = conventions.take_order(request)
        job = conventions.once(Job, order, partial(_accept, kind, request, order))
        g.job_id = job.id
        return conventions.submitted(_followed(job))


for _kind in KIND_NAMES:
    _route_kind(_kind)


def _accept(kind: str, request: Document, order: Order) -> Job:
    store = backend().store
    context = intake_context(store, order.owner)
    cost = quote(kind, request, context)
    job, calls = store.jobs.submit(
        kind, request, order, datasets=datasets_of(request), allowance=context.allowance, cost=cost
    )
    backend().broker.call_workers(calls)
    return job


def _followed(job: Job) -> Document:
    """The job after the wait that was asked for. A client that waited gets the result with it."""
    seconds = conventions.wait_seconds()
    try:
        job = backend().wait(job, seconds)
        if seconds and job.status == "succeeded" and not conventions.wants_minimal():
            return job_view(job) | {"result": _stored_outcome(job).result}
    except UNAVAILABLE:
        pass  # The job is safe, and the client must hear its id.
    return job_view(job)


def _outcome(job_id: str) -> Outcome:
    job = backend().store.get(Job, job_id, g.owner)
    if job.status != "succeeded":
        raise conventions.not_ready("job", job.status)
    return _stored_outcome(job)


def _stored_outcome(job: Job) -> Outcome:
    return Outcome.from_document(backend().store.jobs.outcome(job.id))


@blueprint.operation("GET", "")
@blueprint.arguments(JobQuerySchema, location="query")
@blueprint.response(200, JobListSchema)
def list_jobs(query: Document) -> ResponseReturnValue:
    """List your jobs, newest first

    The jobs of a batch are listed with that batch.
    """
    jobs = backend().store.newest_first(Job, g.owner, before=query.get("cursor"))
    chosen = (
        job
        for job in jobs
        if query.get("status", job.status) == job.status and query.get("kind", job.kind) == job.kind
    )
    return jsonify(conventions.page("jobs", chosen, query["limit"], job_view))


@blueprint.operation("GET", "/<id:job_id>", headers=(PREFER,))
@blueprint.response(200, JobSchema)
def get_job(job_id: str) -> ResponseReturnValue:
    """Read a job's status and progress"""
    return jsonify(_followed(backend().store.get(Job, job_id, g.owner)))


@blueprint.operation("POST", "/<id:job_id>/cancel")
@blueprint.response(200, JobSchema)
def cancel_job(job_id: str) -> ResponseReturnValue:
    """Cancel a job

    One that has already ended stays as it is.
    """
    return jsonify(job_view(backend().store.jobs.cancel(job_id, g.owner)))


@blueprint.operation("DELETE", "/<id:job_id>", refuses=(409,))
@blueprint.response(204)
def delete_job(job_id: str) -> None:
    """Delete a job and its result, canceling it if need be"""
    backend().store.delete(Job, job_id, g.owner)


@blueprint.operation("GET", "/<id:job_id>/result", refuses=(409,))
@blueprint.response(200, {"oneOf": RESULTS}, examples=RESULT_EXAMPLES)
def get_result(job_id: str) -> ResponseReturnValue:
    """Fetch a job's result"""
    return jsonify(_outcome(job_id).result)


@blueprint.operation("GET", "/<id:job_id>/result.csv", refuses=(409,))
@blueprint.response(200, TEXT, content_type=MEDIA_TYPES["csv"])
def get_result_csv(job_id: str) -> ResponseReturnValue:
    """Fetch the result as a tidy table"""
    outcome = _outcome(job_id)
    return download(to_csv(load_kind(outcome.kind).table(outcome)), f"{outcome.kind}-{job_id}", "csv")


@blueprint.operation("GET", "/<id:job_id>/result.npz", refuses=(409,))
@blueprint.response(200, FILE, content_type=MEDIA_TYPES["npz"])
def get_result_npz(job_id: str) -> ResponseReturnValue:
    """Fetch the result as NumPy arrays, without loss"""
    outcome = _outcome(job_id)
    return download(to_npz(outcome.result), f"{outcome.kind}-{job_id}", "npz")


def _route_plot(extension: Format) -> None:
    @blueprint.operation(
        "GET", f"/<id:job_id>/plot.{extension}", name=f"get_plot_{extension}", refuses=(409, 422)
    )
    @blueprint.doc(summary=f"Draw the result as {extension.upper()}")
    @blueprint.response(200, FILE, content_type=MEDIA_TYPES[extension])
    def get_plot(job_id: str) -> ResponseReturnValue:
        outcome = _outcome(job_id)
        return download(render(outcome, extension), f"{outcome.kind}-{job_id}", extension)


_route_plot("png")
_route_plot("svg")
