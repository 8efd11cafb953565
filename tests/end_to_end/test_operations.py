"""Metrics, logs, the stored format, and backup and restore as docs/operations.md gives them."""

import re
import shlex
import subprocess
from contextlib import closing
from pathlib import Path

import orjson
import pytest
import redis

from tests.end_to_end.work import QUICK, WAIT, check_brief, submit_brief
from tests.processes import Http, Service, eventually, frozen, parzen
from worker.settings import SetupError

DENSITY = "/v1/jobs/density"
PAGE = Path(__file__).parents[2] / "docs" / "operations.md"


@pytest.fixture
def service(own_service):
    return own_service


def test_every_api_process_reports_the_metrics_of_the_whole_service(service, http):
    before = http.metrics()
    with service.workers_frozen():
        jobs = [http.post(DENSITY, QUICK) for _ in range(3)]
        jobs.append(http.post("/v1/jobs/bandwidth", {"x": [1, 1, 1], "method": "loo"}))
        http.post(jobs[0]["links"]["cancel"])
        assert http.metrics()["parzen_queue_depth", "quick"] == 3
    assert [http.ended(job)["status"] for job in jobs] == ["canceled", "succeeded", "succeeded", "failed"]

    expected = {
        ("parzen_jobs_total", "density", "succeeded"): 2,
        ("parzen_jobs_total", "density", "canceled"): 1,
        ("parzen_jobs_total", "bandwidth", "failed"): 1,
        ("parzen_job_wait_seconds_count", "density"): 2,
        ("parzen_job_run_seconds_count", "bandwidth"): 1,
        ("parzen_job_run_seconds_bucket", "density", "60"): 2,
        ("parzen_queue_depth", "quick"): 0,
    }
    for process in service.processes("api")[1:]:
        with frozen([process]), closing(Http(service.url)) as newcomer:  # The other one must answer.
            metrics = newcomer.metrics()
        assert {name: metrics[name] - before[name] for name in expected} == expected
        assert 0 < metrics["parzen_store_used_bytes",] < metrics["parzen_store_limit_bytes",]


def test_the_log_follows_a_request_from_the_api_to_the_worker(service, http):
    response = http.request("POST", DENSITY, QUICK, headers=WAIT | {"X-Request-Id": "run-42"})
    about = {"request_id": "run-42", "job_id": response.json()["id"]}

    assert response.headers["X-Request-Id"] == "run-42"
    assert service.logged(**about, method="POST", path=DENSITY, status=200)
    assert eventually(lambda: service.logged(**about, message="Job succeeded.", kind="density", attempt=1))


def test_each_line_of_the_log_is_one_json_object(service, http):
    forged = http.request("GET", "/a%0A%22b", headers={"X-Request-Id": '"not an id'})
    assert service.logged(request_id=forged.headers["X-Request-Id"], path='/a\n"b')

    service.processes("quick worker")[1].kill()
    eventually(lambda: "SIGKILL" in service.log.read_text())
    _, *lines, _ = service.log.read_text().split("\n")  # The first line is for people.
    assert all({"time", "level", "message", "process"} <= orjson.loads(line).keys() for line in lines)


def test_a_service_does_not_start_on_data_of_another_format(service):
    url = f"{service.redis_url}?db=1"
    with redis.Redis.from_url(url) as other:
        other.set("parzen:format", 99)
    finished = parzen("serve", "--port=0", "--workers=1", redis_url=url)
    assert finished.returncode == SetupError.EXIT_STATUS
    assert "The stored data has format 99" in finished.stderr


def test_a_backup_of_a_running_service_restores_results_datasets_and_unfinished_jobs(service, http, tmp_path):
    done, dataset = http.ended(http.post(DENSITY, QUICK)), http.upload(b"x\n1\n2\n4\n")
    [section] = re.findall(r"## Backup and restore.*?```console(.*?)```", PAGE.read_text(), re.DOTALL)
    *commands, serve = re.findall(r"^\$ (.*)", section, re.MULTILINE)
    script = " && ".join(commands).replace("~/.local/share/parzen", shlex.quote(str(service.data_dir)))
    with service.workers_frozen():
        unfinished = submit_brief(http)
        subprocess.run(script, shell=True, cwd=tmp_path, check=True, capture_output=True)

    restored = Service(tmp_path, "--workers=1")
    restored.data_dir = tmp_path / serve.removeprefix("parzen serve --data-dir ")
    with restored:
        assert restored.http.ended(done) == done
        assert restored.http.run("histogram", {"dataset": dataset["id"], "x": "x", "bins": 1})["counts"] == [
            3
        ]
        check_brief(restored.http, unfinished)
