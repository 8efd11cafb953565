"""Batches: one request over many datasets, columns and groups."""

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
from service.schemas.batches import (
    BatchListSchema,
    BatchQuerySchema,
    BatchSchema,
    batch_view,
)
from service.schemas.common import PageQuerySchema
from service.schemas.plans import EXAMPLE, BatchRequestSchema
from worker import batch_reports
from worker.batches import check_plan, chosen_datasets, draft_batch
from worker.plots import Format
from worker.problems import Document
from worker.store import UNAVAILABLE
from worker.store.records import Batch, Job, Order

blueprint = Blueprint("Batches", __name__, url_prefix="/v1/batches", description="One request, many jobs.")


@blueprint.operation("POST", "", refuses=SUBMIT_REFUSALS, headers=(PREFER, IDEMPOTENCY_KEY))
@blueprint.arguments(BatchRequestSchema, example=EXAMPLE)
@blueprint.response(202, BatchSchema, description="Accepted. The `Location` header leads to the batch.")
@blueprint.alt_response(200, schema=BatchSchema, description="It ended within the wait. See its `counts`.")
def submit_batch(plan: Document) -> ResponseReturnValue:
    """Start one job for each dataset, column and group

    It is refused only if no item could run. An item that cannot fails alone.
    """
    order = conventions.take_order(plan)
    batch = conventions.once(Batch, order, partial(_accept, plan, order))
    try:
        batch = backend().wait(batch, conventions.wait_seconds())
        view = batch_view(batch, backend().store.batches.items(batch.id))
    except UNAVAILABLE:
        view = batch_view(batch)  # The batch is safe, and the client must hear its id.
    return conventions.submitted(view)


def _accept(plan: Document, order: Order) -> Batch:
    store = backend().store
    uploads = chosen_datasets(store, plan, order.owner)
    check_plan(plan, uploads)
    batch, calls = store.batches.submit(draft_batch(store, plan, uploads, order.owner), order)
    backend().broker.call_workers(calls)
    return batch


@blueprint.operation("GET", "")
@blueprint.arguments(PageQuerySchema, location="query")
@blueprint.response(200, BatchListSchema)
def list_batches(query: Document) -> ResponseReturnValue:
    """List your batches, newest first, without their jobs"""
    batches = backend().store.newest_first(Batch, g.owner, before=query.get("cursor"))
    return jsonify(conventions.page("batches", batches, query["limit"], batch_view))


@blueprint.operation("GET", "/<id:batch_id>", headers=(PREFER,))
@blueprint.arguments(BatchQuerySchema, location="query")
@blueprint.response(200, BatchSchema)
def get_batch(query: Document, batch_id: str) -> ResponseReturnValue:
    """Read a batch's progress, and the status and summary of each item"""
    store = backend().store
    batch = backend().wait(store.get(Batch, batch_id, g.owner), conventions.wait_seconds())
    return jsonify(batch_view(batch, store.batches.items(batch_id) if query["jobs"] else None))


@blueprint.operation("POST", "/<id:batch_id>/cancel")
@blueprint.response(200, BatchSchema)
def cancel_batch(batch_id: str) -> ResponseReturnValue:
    """Cancel the items that have not ended"""
    store = backend().store
    return jsonify(batch_view(store.batches.cancel(batch_id, g.owner), store.batches.items(batch_id)))


@blueprint.operation("DELETE", "/<id:batch_id>")
@blueprint.response(204)
def delete_batch(batch_id: str) -> None:
    """Delete a batch with its jobs and their results, canceling it if need be"""
    backend().store.delete(Batch, batch_id, g.owner)


def _ended_items(batch_id: str) -> list[Job]:
    batch = backend().store.get(Batch, batch_id, g.owner)
    if not batch.ended:
        raise conventions.not_ready("batch", batch.status)
    return backend().store.batches.items(batch_id)


@blueprint.operation("GET", "/<id:batch_id>/summary.csv", refuses=(409,))
@blueprint.response(200, TEXT, content_type=MEDIA_TYPES["csv"])
def get_batch_summary(batch_id: str) -> ResponseReturnValue:
    """Fetch one row for each item: its key numbers, warnings and error"""
    return download(batch_reports.summary_csv(_ended_items(batch_id)), f"summary-{batch_id}", "csv")


@blueprint.operation("GET", "/<id:batch_id>/result.csv", refuses=(409, 422))
@blueprint.response(200, TEXT, content_type=MEDIA_TYPES["csv"])
def get_batch_csv(batch_id: str) -> ResponseReturnValue:
    """Fetch the tables of the items that succeeded, as one"""
    return download(
        batch_reports.result_csv(backend().store, _ended_items(batch_id)), f"batch-{batch_id}", "csv"
    )


def _route_plot(extension: Format) -> None:
    @blueprint.operation(
        "GET", f"/<id:batch_id>/plot.{extension}", name=f"get_batch_{extension}", refuses=(409, 422)
    )
    @blueprint.doc(summary=f"Draw the items together, as {extension.upper()}")
    @blueprint.response(200, FILE, content_type=MEDIA_TYPES[extension])
    def get_plot(batch_id: str) -> ResponseReturnValue:
        figure = batch_reports.figure(backend().store, _ended_items(batch_id), extension)
        return download(figure, f"batch-{batch_id}", extension)


_route_plot("png")
_route_plot("svg")
