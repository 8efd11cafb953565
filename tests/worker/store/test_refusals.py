"""What must outlast an error of Redis. Taking away a right is a way to make one at will."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import numpy as np

from tests.processes import eventually
from tests.worker.store.test_jobs import claim, now, submit
from worker.broker import Broker
from worker.lease import Lease
from worker.runner import Runner
from worker.settings import Settings
from worker.slots import Slots
from worker.store import Store
from worker.store.datasets import array_cache


@contextmanager
def refusing(server, command):
    """On leaving, waits until Redis has refused the command."""
    server.client.acl_log_reset()
    server.client.execute_command("ACL", "SETUSER", "default", f"-{command}")
    try:
        yield
        eventually(server.client.acl_log)
    finally:
        server.client.execute_command("ACL", "SETUSER", "default", f"+{command}")


def test_a_subscription_is_tried_again(store, server):
    with ThreadPoolExecutor() as pool, closing(store.signals._messages(["news"])) as messages:
        with refusing(server, "subscribe"):
            heard = pool.submit(next, messages)
        eventually(lambda: heard.done() or server.client.publish(store.channel("news"), "back"))
        assert heard.result() == "back"


def test_a_lease_is_renewed_again(store, server):
    job = submit(store)
    with Lease(store, claim(store), Slots(1, 1)) as lease:
        with refusing(server, "evalsha"):
            lease.progress = 0.5
        eventually(lambda: now(store, job).progress == 0.5, 5)


def test_a_redis_that_hides_its_settings_is_taken_with_a_warning(store, server, caplog):
    with refusing(server, "config"):
        store.check()
    assert "appendfsync" in caplog.text


def test_a_worker_that_cannot_linger_goes_on(store, monkeypatch):
    jobs = [submit(store, seconds=0, request={"x": np.arange(9.0)}) for _ in range(2)]
    away = Store(Settings(redis_url=f"{store.settings.redis_url}.absent"))
    monkeypatch.setattr(store.jobs, "linger", away.jobs.linger)
    Runner(store, Broker(store.settings), Slots(1, 1), array_cache(0)).drain("quick")
    assert [now(store, job).status for job in jobs] == ["succeeded"] * 2
