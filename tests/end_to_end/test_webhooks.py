import base64
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from tests.end_to_end.tables import as_csv, well
from tests.processes import Service, eventually
from worker.problems import ProblemError
from worker.webhooks import check_destination

SECRET = "whsec_" + base64.b64encode(bytes(range(32))).decode()
JOB = {"x": [1, 2, 4]}


class Receiver(ThreadingHTTPServer):
    """Notes each request under its path, and answers with the status that is set for that path."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.host, self.heard, self.statuses = f"127.0.0.1:{self.server_port}", {}, {}

    def url(self, path):
        return f"http://{self.host}{path}"

    def events(self, path, count=1):
        eventually(lambda: len(self.heard.get(path, ())) >= count)
        return [Webhook(SECRET).verify(body, headers) for body, headers in self.heard[path]]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        status = self.server.statuses.get(self.path, 204)
        self.server.heard.setdefault(self.path, []).append((body, dict(self.headers)))
        self.send_response(status)
        self.send_header("Location", self.server.url("/elsewhere"))
        self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def receiving():
    with Receiver() as receiver:
        threading.Thread(target=receiver.serve_forever, daemon=True).start()
        yield receiver
        receiver.shutdown()


@pytest.fixture(scope="module")
def receiver():
    with receiving() as running:
        yield running


@pytest.fixture(scope="module")
def hooked(tmp_path_factory, receiver):
    folder = tmp_path_factory.mktemp("webhooks")
    with Service(folder, "--workers=1", webhook_hosts=receiver.host, webhook_secret=SECRET) as running:
        yield running


def is_settled(service, work):
    with service.redis() as redis:
        return not redis.exists(f"parzen:delivery:{work['id']}")


@pytest.mark.parametrize(("x", "status"), [([1, 2, 4], "succeeded"), ([3, 3], "failed")])
def test_a_job_tells_of_its_end_once_and_signed(hooked, receiver, x, status):
    job = hooked.http.post("/v1/jobs/density", {"x": x, "webhook": receiver.url(f"/{status}")})
    receiver.events(f"/{status}")
    eventually(lambda: is_settled(hooked, job))
    [event], job = receiver.events(f"/{status}"), hooked.http.get(job["links"]["self"])
    assert (event["type"], event["timestamp"]) == (f"job.{status}", job["finished_at"])
    assert (event["data"]["id"], event["data"]["error"]) == (job["id"], job["error"])
    [(body, headers)] = receiver.heard[f"/{status}"]
    with pytest.raises(WebhookVerificationError):
        Webhook(SECRET).verify(body.replace(b"density", b"mise"), headers)


def test_a_scheduled_batch_tells_of_its_end_and_not_of_each_item(hooked, receiver):
    http = hooked.http
    http.upload(as_csv(**well(0)), query="&tag=plate")
    plan = {"kind": "density", "tag": "plate", "columns": ["a", "b", "c"], "webhook": receiver.url("/batch")}
    schedule = http.post("/v1/schedules", {"cron": "@yearly", "batch": plan})
    run = http.post(schedule["links"]["run"])
    [event] = receiver.events("/batch")
    data = event["data"]
    assert (event["type"], data["id"], data["schedule"]) == ("batch.succeeded", run["batch"], schedule["id"])
    assert data["counts"] == http.get(data["links"]["self"])["counts"]
    assert (data["counts"]["succeeded"], data["counts"]["failed"]) == (2, 1)


def test_a_redirect_is_a_failure_and_is_not_followed(hooked, receiver):
    receiver.statuses["/moved"] = 307
    hooked.http.post("/v1/jobs/density", JOB | {"webhook": receiver.url("/moved")})
    receiver.events("/moved", 2)
    assert "/elsewhere" not in receiver.heard


def test_only_allowed_hosts_are_accepted(service, hooked, receiver):
    with receiving() as other:
        for running, url in ((service, receiver.url("/unasked")), (hooked, other.url("/unasked"))):
            response = running.http.request("POST", "/v1/jobs/density", JOB | {"webhook": url})
            assert (response.status, response.json()["errors"][0]["pointer"]) == (422, "/webhook")
            assert "PARZEN_WEBHOOK_HOSTS" in response.json()["detail"]


@pytest.mark.parametrize(
    ("url", "is_allowed"),
    [
        ("https://LIMS.example/hook", True),
        ("http://lims.example:81/hook", True),
        ("https://one-port.example/hook", True),
        ("http://one-port.example/hook", False),
        ("https://sub.lims.example/hook", False),
        ("https://lims.example.other.example/hook", False),
        ("https://lims.example@other.example/hook", False),
        ("ftp://lims.example/hook", False),
        ("http://lims.example:port/", False),
    ],
)
def test_the_allow_list_names_whole_hosts(url, is_allowed):
    allowed = ["lims.example", "one-port.example:443"]
    if is_allowed:
        assert check_destination(url, allowed) is None
    else:
        with pytest.raises(ProblemError):
            check_destination(url, allowed)


def test_a_webhook_is_repeated_across_a_crash_until_it_is_taken(hooked, receiver):
    receiver.statuses["/flaky"] = 503
    job = hooked.http.post("/v1/jobs/density", JOB | {"webhook": receiver.url("/flaky")})
    eventually(lambda: hooked.logged(job_id=job["id"], attempt=2))
    hooked.kill_everything()
    refused = len(receiver.heard["/flaky"])
    del receiver.statuses["/flaky"]
    hooked.start()
    eventually(lambda: is_settled(hooked, job))
    events = receiver.events("/flaky")
    assert events == events[:1] * (refused + 1)
    assert len({headers["webhook-id"] for _, headers in receiver.heard["/flaky"]}) == 1
