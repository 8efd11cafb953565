"""What all resources do alike: waiting, idempotency, expiry, webhooks, pages of a list, and downloads."""

import hashlib
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice
from typing import TypeVar

from flask import Response, g, jsonify, request
from flask.typing import ResponseReturnValue

from kde_core import InputError
from service.backend import backend
from worker.problems import Document, ProblemError
from worker.store.records import Idempotency, Order, Record
from worker.webhooks import check_destination

R = TypeVar("R", bound=Record)

LONGEST_WAIT = 60
SUBMIT_REFUSALS = (400, 413, 415, 422, 429, 507)
MEDIA_TYPES = {
    "csv": "text/csv",
    "npz": "application/octet-stream",
    "png": "image/png",
    "svg": "image/svg+xml",
}
TEXT = {"type": "string"}
FILE = TEXT | {"format": "binary"}

PREFER = {
    "name": "Prefer",
    "in": "header",
    "description": f"`wait=N` holds the answer until the work ends, or for N seconds, up to {LONGEST_WAIT}. "
    "With `return=minimal` too, a job comes without its result.",
    "schema": {"type": "string"},
    "example": "wait=10",
}
IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "A repeat with the same key gives what the first request made, while that exists. "
    "The body must be the same, byte for byte.",
    "schema": {"type": "string"},
}


def wait_seconds() -> float:
    wait = re.search(
        r'\bwait\s*=\s*"?(\d+(\.\d+)?)', request.headers.get("Prefer", ""), re.ASCII | re.IGNORECASE
    )
    return min(float(wait[1]), LONGEST_WAIT) if wait else 0


def wants_minimal() -> bool:
    return "return=minimal" in request.headers.get("Prefer", "").lower()


def idempotency_key() -> str | None:
    """The hash of the request's key, if it has one."""
    key = request.headers.get("Idempotency-Key")
    return _digest(key) if key else None


def take_order(body: Document) -> Order:
    """Take out of a body the fields that concern the service and not the estimate."""
    webhook = body.pop("webhook", None)
    if webhook is not None:
        check_destination(webhook, backend().settings.webhook_hosts)
    key = idempotency_key()
    idempotency = Idempotency(key, _digest(request.full_path + g.body_hash)) if key else None
    return Order(g.owner, idempotency, body.pop("expires_in", None), webhook, g.request_id)


def once(kind: type[R], order: Order, make: Callable[[], R]) -> R:
    """The store knows a repeat itself. But the checks before it may now refuse what they once let by."""
    try:
        return make()
    except (ProblemError, InputError):
        if earlier := backend().store.earlier(kind, order):
            return earlier
        raise


def submitted(view: Document) -> ResponseReturnValue:
    status = 200 if wait_seconds() and view["finished_at"] else 202
    return jsonify(view), status, {"Location": view["links"]["self"]}


def page(name: str, records: Iterable[R], limit: int, view: Callable[[R], Document]) -> Document:
    found = list(islice(records, limit + 1))
    cursor = found[limit - 1].sequence if len(found) > limit else None
    views = []
    for record in found[:limit]:
        with suppress(ProblemError):  # It has been deleted since it was listed.
            views.append(view(record))
    return {name: views, "next_cursor": cursor}


def download(content: bytes, stem: str, extension: str) -> Response:
    disposition = "inline" if MEDIA_TYPES[extension].startswith("image/") else "attachment"
    headers = {"Content-Disposition": f'{disposition}; filename="{stem}.{extension}"'}
    return Response(content, mimetype=MEDIA_TYPES[extension], headers=headers)


def not_ready(what: str, status: str) -> ProblemError:
    cure = "Wait for it with Prefer: wait." if status in ("queued", "running") else "It has no result."
    return ProblemError(409, f"The {what}'s status is {status}. {cure}")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
