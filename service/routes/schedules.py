"""Schedules: batches that start by themselves."""

from dataclasses import replace
from functools import partial

from flask import g, jsonify
from flask.typing import ResponseReturnValue

from service.backend import backend
from service.contract import Blueprint
from service.routes import conventions
from service.routes.conventions import IDEMPOTENCY_KEY
from service.schemas.common import PageQuerySchema
from service.schemas.schedules import (
    EXAMPLE,
    RunListSchema,
    RunSchema,
    ScheduleListSchema,
    ScheduleRequestSchema,
    ScheduleSchema,
    run_view,
    schedule_view,
)
from worker.batches import check_plan, chosen_datasets, draft_batch
from worker.cron import next_due
from worker.problems import Document, ProblemError
from worker.schedules import run_now
from worker.store.records import Order, Schedule

blueprint = Blueprint(
    "Schedules", __name__, url_prefix="/v1/schedules", description="Batches on a timetable."
)


@blueprint.operation("POST", "", refuses=(400, 413, 415, 422, 507), headers=(IDEMPOTENCY_KEY,))
@blueprint.arguments(ScheduleRequestSchema, example=EXAMPLE)
@blueprint.response(201, ScheduleSchema)
def create_schedule(body: Document) -> ResponseReturnValue:
    """Run a batch each time a cron expression falls due"""
    plan = body.pop("batch")
    # The webhook and the expiry are checked now, but belong to each batch.
    order = replace(conventions.take_order(dict(plan)), webhook=None, expires_in=None)
    view = schedule_view(conventions.once(Schedule, order, partial(_accept, body, plan, order)))
    return jsonify(view), 201, {"Location": view["links"]["self"]}


def _accept(body: Document, plan: Document, order: Order) -> Schedule:
    store = backend().store
    try:
        uploads = chosen_datasets(store, plan, order.owner)
        check_plan(plan, uploads)
        if "tag" not in plan:  # Under a tag, tomorrow's datasets may suit it although today's do not.
            draft_batch(store, plan, uploads, order.owner, as_many_as_fit=body["only_new"])
    except ProblemError as problem:
        errors = problem.errors or [("", problem.detail)]
        raise ProblemError.invalid((f"/batch{pointer}", cause) for pointer, cause in errors) from None
    due_at = next_due(body["cron"], body["timezone"], store.now())
    return store.schedules.add(order, plan=plan, due_at=due_at, **body)


@blueprint.operation("GET", "")
@blueprint.arguments(PageQuerySchema, location="query")
@blueprint.response(200, ScheduleListSchema)
def list_schedules(query: Document) -> ResponseReturnValue:
    """List your schedules, newest first"""
    schedules = backend().store.newest_first(Schedule, g.owner, before=query.get("cursor"))
    return jsonify(conventions.page("schedules", schedules, query["limit"], schedule_view))


@blueprint.operation("GET", "/<id:schedule_id>")
@blueprint.response(200, ScheduleSchema)
def get_schedule(schedule_id: str) -> ResponseReturnValue:
    """Read a schedule"""
    return jsonify(schedule_view(backend().store.get(Schedule, schedule_id, g.owner)))


@blueprint.operation("DELETE", "/<id:schedule_id>")
@blueprint.response(204)
def delete_schedule(schedule_id: str) -> None:
    """Delete a schedule

    The batches that it started stay.
    """
    backend().store.delete(Schedule, schedule_id, g.owner)


@blueprint.operation("POST", "/<id:schedule_id>/pause")
@blueprint.response(200, ScheduleSchema)
def pause_schedule(schedule_id: str) -> ResponseReturnValue:
    """Stop a schedule from falling due"""
    store = backend().store
    return jsonify(schedule_view(store.schedules.set_due(store.get(Schedule, schedule_id, g.owner), None)))


@blueprint.operation("POST", "/<id:schedule_id>/resume")
@blueprint.response(200, ScheduleSchema)
def resume_schedule(schedule_id: str) -> ResponseReturnValue:
    """Let a paused schedule fall due again, from now on"""
    store = backend().store
    schedule = store.get(Schedule, schedule_id, g.owner)
    if schedule.due_at is None:
        schedule = store.schedules.set_due(schedule, next_due(schedule.cron, schedule.timezone, store.now()))
    return jsonify(schedule_view(schedule))


@blueprint.operation("POST", "/<id:schedule_id>/run", refuses=(429, 507), headers=(IDEMPOTENCY_KEY,))
@blueprint.response(200, RunSchema)
def run_schedule(schedule_id: str) -> ResponseReturnValue:
    """Run a schedule now, paused or not, without moving its next time"""
    run = run_now(
        backend().store, backend().broker, schedule_id, g.owner, conventions.idempotency_key(), g.request_id
    )
    return jsonify(run_view(run))


@blueprint.operation("GET", "/<id:schedule_id>/runs")
@blueprint.response(200, RunListSchema)
def list_runs(schedule_id: str) -> ResponseReturnValue:
    """List a schedule's last 1,000 runs, newest first"""
    store = backend().store
    runs = store.schedules.runs(store.get(Schedule, schedule_id, g.owner))
    return jsonify({"runs": [run_view(run) for run in runs]})
