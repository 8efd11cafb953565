import pytest

from tests.processes import Service, eventually


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """One service with default settings, for all tests that do it no harm."""
    with Service(tmp_path_factory.mktemp("service")) as running:
        yield running


@pytest.fixture(scope="module")
def own_service(tmp_path_factory):
    """For a file whose tests do harm. It runs one long job at a time, so they know where that is."""
    with Service(tmp_path_factory.mktemp("own"), "--workers=1") as running:
        eventually(lambda: running.http.metrics()["parzen_workers", "quick"] == 2)
        yield running


@pytest.fixture
def http(service):
    return service.http
