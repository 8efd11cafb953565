import pytest

from tests.processes import Service


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """One service with default settings, for all tests that do it no harm."""
    with Service(tmp_path_factory.mktemp("service")) as running:
        yield running


@pytest.fixture
def http(service):
    return service.http
