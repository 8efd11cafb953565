"""Tell another service that its job or batch has ended, as the Standard Webhooks specification says."""

import base64
import hmac
import logging
import time
from collections.abc import Sequence

import orjson
import urllib3

from worker.logs import facts
from worker.problems import Document, ProblemError
from worker.settings import Settings
from worker.store import Store
from worker.store.records import Delivery, timestamp

TIMEOUT_SECONDS = 10
# The wait after each failed attempt, 21 hours in all. After the last, the webhook is given up.
RETRY_SECONDS = (1, 5, 30, 120, 600, 1800, 3600, 7200, 18000, 43200)
PATHS = {"job": "/v1/jobs", "batch": "/v1/batches"}

log = logging.getLogger(__name__)


def check_destination(url: str, allowed: Sequence[str]) -> None:
    """Refuse a URL unless the operator has allowed its host, on any port or on this one."""
    try:
        # The parser that will send the request, so that both see the same host.
        target = urllib3.util.parse_url(url)
    except ValueError:
        target = urllib3.util.Url()
    if target.scheme not in ("http", "https") or not target.host or target.auth:
        raise ProblemError.invalid(
            [("/webhook", "Give an http:// or https:// URL, with no user or password in it.")]
        )
    port = target.port or (443 if target.scheme == "https" else 80)
    if not {target.host, f"{target.host}:{port}"} & {host.lower() for host in allowed}:
        cause = (
            f"Webhooks may not go to {target.host}:{port}. The operator allows hosts in PARZEN_WEBHOOK_HOSTS."
        )
        raise ProblemError.invalid([("/webhook", cause)])


def deliver_due(store: Store) -> None:
    while delivery := store.deliveries.take(TIMEOUT_SECONDS + 5):
        about = facts(**{f"{delivery.category}_id": delivery.id}, attempt=delivery.attempts)
        failure = _send(delivery, store.settings)
        if failure is None:
            log.info("A webhook was delivered.", extra=about)
            store.deliveries.settle(delivery)
        elif delivery.attempts > len(RETRY_SECONDS):
            log.error("A webhook is given up: %s", failure, extra=about)
            store.deliveries.settle(delivery)
        else:
            log.warning("A webhook will be tried again: %s", failure, extra=about)
            store.deliveries.postpone(delivery, RETRY_SECONDS[delivery.attempts - 1])


def _send(delivery: Delivery, settings: Settings) -> str | None:
    """Returns why it failed, if it did. The URL is left out, since it may hold a token."""
    body = orjson.dumps(_event(delivery))
    try:
        check_destination(delivery.url, settings.webhook_hosts)  # The list may have changed since the submit.
        with urllib3.request(
            "POST",
            delivery.url,
            body=body,
            headers=_signed_headers(f"msg_{delivery.id}", body, settings.webhook_secret),
            timeout=urllib3.Timeout(total=TIMEOUT_SECONDS),
            redirect=False,
            retries=False,
            preload_content=False,
        ) as response:
            return None if 200 <= response.status < 300 else f"the receiver answered {response.status}"
    except ProblemError as problem:
        return problem.detail
    except urllib3.exceptions.HTTPError as error:
        return type(error).__name__


def _event(delivery: Delivery) -> Document:
    data = {
        "id": delivery.id,
        "kind": delivery.kind,
        "status": delivery.status,
        "counts": delivery.counts,
        "schedule": delivery.schedule,
        "error": delivery.error,
        "links": {"self": f"{PATHS[delivery.category]}/{delivery.id}"},
    }
    return {
        "type": f"{delivery.category}.{delivery.status}",
        "timestamp": timestamp(delivery.finished_at),
        "data": data,
    }


def _signed_headers(identifier: str, body: bytes, secret: str) -> dict[str, str]:
    now = str(int(time.time()))
    key = base64.b64decode(secret.removeprefix("whsec_"))
    signature = hmac.digest(key, f"{identifier}.{now}.".encode() + body, "sha256")
    return {
        "Content-Type": "application/json",
        "webhook-id": identifier,
        "webhook-timestamp": now,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }
