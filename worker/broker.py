"""Celery's side: its configuration, and the one message that there is.

The message says "there is work in this queue". Which job, and whether it is still to do, is for the store to
say, so a message that is lost, late or repeated does no harm.
"""

import logging
from urllib.parse import parse_qs, urlsplit

from celery import Celery
from kombu.exceptions import OperationalError
from redis import RedisError
from redis.connection import get_default_socket_keepalive_options  # type: ignore[attr-defined]

from worker.settings import Settings
from worker.store import queue_name
from worker.store.database import TIMEOUT_SECONDS
from worker.store.records import Calls

TASK = "parzen.work"

log = logging.getLogger(__name__)


def create_celery(settings: Settings) -> Celery:
    app = Celery("parzen", broker=_broker_url(settings.redis_url), set_as_current=False)
    app.conf.update(
        accept_content=["json"],
        task_ignore_result=True,
        task_publish_retry=False,  # A request must not hang on it, and the reaper calls again.
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_channel_error_retry=True,
        broker_transport_options={
            "ack_emulation": False,  # Leases do that job; this would be two more syncs to disk a message.
            "priority_steps": [0],
            "max_retries": 0,
            "socket_timeout": TIMEOUT_SECONDS,
            "socket_connect_timeout": TIMEOUT_SECONDS,
            "socket_keepalive": True,  # Else a worker would wait for ever on a host that vanished.
            "socket_keepalive_options": get_default_socket_keepalive_options(),
        },
        worker_disable_prefetch=True,  # A busy worker leaves the message to an idle one.
        worker_prefetch_multiplier=1,
        worker_cancel_long_running_tasks_on_connection_loss=True,  # Touches no task here, and ends a warning.
        worker_enable_prefetch_count_reduction=False,
        worker_lost_wait=0.1,  # A dead process sends no late result, so its place need not be kept for one.
        worker_proc_alive_timeout=60,
        worker_enable_remote_control=False,
        worker_redirect_stdouts=False,
    )
    return app


class Broker:
    def __init__(self, settings: Settings) -> None:
        self.celery = create_celery(settings)

    def call_workers(self, calls: Calls) -> None:
        """Send the messages that the store asked for. The work is accepted whether or not they arrive."""
        try:
            for queue, count in calls.items():
                for _ in range(count):
                    self.celery.send_task(TASK, queue=queue_name(queue), ignore_result=True)
        except (OperationalError, RedisError, OSError) as error:
            log.warning("Workers could not be called, and will be called again: %s", error)


def _broker_url(redis_url: str) -> str:
    """Celery spells a Unix socket, and the check of a certificate, differently from redis-py."""
    url = urlsplit(redis_url)
    if url.scheme == "unix":
        database = parse_qs(url.query).get("db", ["0"])[0]
        return f"redis+socket://{url.netloc}{url.path}?virtual_host={database}"
    if url.scheme == "rediss" and "ssl_cert_reqs" not in url.query:
        return f"{redis_url}{'&' if url.query else '?'}ssl_cert_reqs=required"
    return redis_url
