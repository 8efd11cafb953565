"""Past a limit there is a quick refusal that names it, also when the API's memory is capped."""

import json
import re
import resource
import socket
import sys
import urllib.error
import urllib.request
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection, HTTPResponse
from itertools import repeat

import numpy as np
import pytest

from service.backend import THREADS
from tests.end_to_end.work import QUICK, check_quick, cloud, once, stopped_at, submit_endless
from tests.processes import Http, Service, living

MIB = 2**20
JSON = {"Content-Type": "application/json"}
DENSITY = "/v1/jobs/density"
FORM_START = b'--edge\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\n'


@pytest.fixture(scope="module")
def tight(tmp_path_factory):
    """With those limits lowered whose defaults a test could not reach."""
    limits = {
        "max_upload_bytes": MIB,
        "max_result_values": 10**4,
        "max_queue": 3,
        "max_run_seconds": 2,
        "stall_seconds": 1,
    }
    with Service(tmp_path_factory.mktemp("tight"), "--workers=1", **limits) as running:
        yield running


@pytest.fixture
def service(own_service):
    return own_service


@contextmanager
def capped(service, headroom, limit=resource.RLIMIT_DATA):
    """The API's processes may take only so many bytes more, and must survive."""
    if sys.platform != "linux":
        pytest.skip("Only Linux can cap a running process.")
    with ExitStack() as stack:
        for process in (api := service.processes("api")):
            before = process.rlimit(limit)
            used = process.memory_info().data if limit == resource.RLIMIT_DATA else 0
            process.rlimit(limit, (used + headroom, before[1]))
            stack.callback(process.rlimit, limit, before)
        yield
        assert living(api) == api


def refused(response, status):
    assert (response.status, response.headers["Content-Type"]) == (status, "application/problem+json")
    return json.loads(response.data if hasattr(response, "data") else response.read())["detail"]


@contextmanager
def raw_answer(service, head, body=b""):
    """The answer to a request that no library would send."""
    with socket.create_connection(("127.0.0.1", service.port), timeout=30) as connection:
        connection.sendall(
            f"{head}\r\nHost: localhost\r\nContent-Type: application/json\r\n\r\n".encode() + body
        )
        with HTTPResponse(connection) as response:
            response.begin()
            yield response


@pytest.mark.parametrize(("path", "setting"), [(DENSITY, "JSON"), ("/v1/datasets", "UPLOAD")])
def test_a_stated_length_is_refused_before_the_body_is_sent(service, path, setting):
    with raw_answer(service, f"POST {path} HTTP/1.1\r\nContent-Length: {10**12}") as response:
        assert f"PARZEN_MAX_{setting}_BYTES" in refused(response, 413)


def test_a_chunked_body_is_counted_and_not_kept_in_memory(service, http):
    with capped(service, 100 * MIB):
        response = http.request("POST", DENSITY, body=repeat(b" " * MIB, 280), headers=JSON)
    assert "268,435,456 (PARZEN_MAX_JSON_BYTES)" in refused(response, 413)


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize("content_type", ["text/csv", "multipart/form-data; boundary=edge"])
def test_a_client_that_sends_everything_first_can_read_the_413(tight, chunked, content_type):
    blocks = [FORM_START, *[b"1\n" * MIB] * 16, b"\r\n--edge--\r\n"]
    body = iter(blocks) if chunked else b"".join(blocks)
    request = urllib.request.Request(f"{tight.url}/v1/datasets", body, {"Content-Type": content_type})
    with pytest.raises(urllib.error.HTTPError) as caught:
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)
    with caught.value as response:
        assert "PARZEN_MAX_UPLOAD_BYTES" in refused(response, 413)


def test_an_upload_of_exactly_the_limit_is_accepted(tight):
    assert tight.http.upload(iter([b"x\n", b"1\n" * (MIB // 2 - 1)]))["rows"] == MIB // 2 - 1


@pytest.mark.parametrize(
    ("framing", "body"),
    [
        ("Content-Length: 100", b'{"x": [1'),
        ("Transfer-Encoding: chunked", b'64\r\n{"x": [1'),
        ("Transfer-Encoding: chunked", b"no size\r\n"),
    ],
)
def test_a_body_that_stalls_or_is_malformed_gives_its_thread_up(tight, framing, body):
    with raw_answer(tight, f"POST {DENSITY} HTTP/1.1\r\n{framing}", body) as response:
        assert "broke off or stalled" in refused(response, 400)


@pytest.mark.parametrize(
    "field", ["x", "at", "grid", "bandwidth", "where", "transform", "compensate", "other"]
)
@pytest.mark.parametrize(("opening", "closing"), [("[", "]"), ('{"min":', "}")])
def test_deep_nesting_is_refused(http, field, opening, closing):
    def answer(depth, **headers):
        body = f'{{"x": [1, 2], "{field}": {opening * depth}1{closing * depth}}}'
        return http.request("POST", DENSITY, body=body, headers=JSON | headers)

    refused(answer(1000), 422)
    assert answer(1000, **{"Idempotency-Key": "deep"}).status in (400, 422)
    assert "depth" in refused(answer(100_000), 400)


@pytest.mark.parametrize(
    ("kind", "body", "named"),
    [
        ("density", {"x": np.ones((2, 4097))}, "4,096"),
        ("density", {"x": [1, 2], "grid": {"points": 10**12}}, "4,?194,?304"),
        ("density", {"x": cloud(5), "grid": {"points": 1000}}, "4,194,304"),
        ("bandwidth", {"x": [1, 2], "candidates": [1] * 1001}, "1,000"),
        ("knn", {"x": np.arange(1001), "labels": np.arange(1001), "k": 1}, "1,000"),
        ("histogram", {"x": [1, 2], "bins": 10**12}, "4,?194,?304"),
        (
            "bandwidth",
            {"x": np.ones((500_000, 4), int), "kernel": "biweight", "candidates": np.arange(1, 1001)},
            "PARZEN_MAX_WORK_SECONDS",
        ),
    ],
    ids=["columns", "axis", "grid", "candidates", "classes", "bins", "work"],
)
def test_a_request_past_a_limit_is_refused_at_submit_without_the_memory_for_it(
    service, http, kind, body, named
):
    with capped(service, 300 * MIB):
        response = http.request("POST", f"/v1/jobs/{kind}", body)
    assert re.search(named, refused(response, 422))


def test_a_body_within_its_limit_that_memory_cannot_hold_is_refused(service, http):
    with capped(service, 100 * MIB):
        response = http.request("POST", DENSITY, {"x": np.ones(10**7)})
    assert "has not the memory" in refused(response, 413)
    check_quick(http)


def test_an_upload_that_the_disk_cannot_hold_is_refused(service, http):
    with capped(service, MIB, resource.RLIMIT_FSIZE):
        response = http.request("POST", "/v1/datasets", body=b"1\n" * 4 * MIB)
    assert "disk has no room" in refused(response, 507)


def test_a_result_that_would_be_too_large_is_refused_at_submit(tight):
    response = tight.http.request("POST", DENSITY, {"x": [1, 2], "grid": {"points": 10**5}})
    assert "10,000 (PARZEN_MAX_RESULT_VALUES)" in refused(response, 422)


def test_a_full_queue_says_when_to_come_back(tight):
    http = tight.http
    with tight.workers_frozen():
        jobs = [http.post(DENSITY, QUICK) for _ in range(3)]
        response = http.request("POST", DENSITY, QUICK)
    assert "3 (PARZEN_MAX_QUEUE)" in refused(response, 429)
    assert int(response.headers["Retry-After"]) > 0
    assert [http.ended(job)["status"] for job in jobs] == ["succeeded"] * 3
    check_quick(http)


def test_a_job_that_runs_too_long_is_stopped(tight):
    job = tight.http.ended(submit_endless(tight.http))
    assert (job["status"], job["attempts"]) == ("failed", 1)
    assert "2 (PARZEN_MAX_RUN_SECONDS)" in job["error"]["detail"]
    stopped_at(tight, job)


def test_more_waiting_clients_than_threads_starve_neither_health_checks_nor_new_work(service, http):
    job = once(http, submit_endless(http), status="running")
    with ExitStack() as stack:
        clients = [
            stack.enter_context(closing(HTTPConnection("127.0.0.1", service.port)))
            for _ in range(3 * THREADS)
        ]
        for client in clients:
            client.request("GET", job["links"]["self"], headers={"Prefer": "wait=60"})
        newcomer = stack.enter_context(closing(Http(service.url)))
        for path in ("/healthz", "/readyz"):
            assert newcomer.request("GET", path, timeout=20).status == 200
        check_quick(newcomer)

        http.post(job["links"]["cancel"])
        answers = [json.loads(client.getresponse().read())["status"] for client in clients]
    assert set(answers) == {"running", "canceled"}
