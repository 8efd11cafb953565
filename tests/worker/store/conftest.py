import pytest

from tests.processes import Redis
from worker.settings import Settings
from worker.store import Store


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Redis(tmp_path_factory.mktemp("redis")) as running:
        yield running


@pytest.fixture
def open_store(server):
    """Opens stores, with any settings, on a Redis that starts empty."""
    server.client.flushall()
    stores = []

    def opened(**settings):
        stores.append(Store(Settings(**{"redis_url": server.url} | settings)))
        return stores[-1]

    yield opened
    for store in stores:
        store.redis.close()


@pytest.fixture
def store(open_store):
    return open_store()
