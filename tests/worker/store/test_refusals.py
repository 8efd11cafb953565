"""The threads that must outlast any error of Redis. Taking away a right is a way to make one at will."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

from tests.processes import eventually
from tests.worker.store.test_jobs import claim, now, submit
from worker.lease import Lease
from worker.slots import Slots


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
