"""`parzen serve`: how it starts, what it refuses, and that it leaves nothing behind."""

import json
import os
import signal
import socket
import stat
import subprocess

import pytest

from tests.end_to_end.work import check_quick, once, submit_endless
from tests.processes import Redis, Service, eventually, frozen, living, parzen, send
from worker.settings import SetupError


@pytest.fixture(scope="module")
def stopped(tmp_path_factory):
    """In a folder whose path neither a socket nor a URL could hold."""
    folder = tmp_path_factory.mktemp("service") / ("Lab 7 #2, données " * 6)
    folder.mkdir()
    return Service(folder, "--workers=1")


def refusal(*arguments, **settings):
    finished = parzen("serve", *arguments, **settings)
    assert finished.returncode == SetupError.EXIT_STATUS
    assert "Traceback" not in finished.stderr
    return finished.stderr


def test_the_printed_curl_line_works(service):
    line = service.banner[service.banner.index("curl") :]
    job = json.loads(subprocess.run(line, shell=True, capture_output=True, check=True).stdout)
    assert len(job["result"]["density"]) == 9


def test_it_listens_on_loopback_alone_and_its_data_is_private(service):
    connections = [
        connection for process in living(service.family()) for connection in process.net_connections()
    ]
    assert {one.laddr for one in connections if one.status == "LISTEN"} == {("127.0.0.1", service.port)}
    assert stat.S_IMODE(service.data_dir.stat().st_mode) == 0o700


def test_a_data_directory_in_use_is_refused(service):
    assert "in use by another `parzen serve`" in refusal("--port=0", f"--data-dir={service.data_dir}")
    check_quick(service.http)


def test_a_port_that_is_taken_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        message = refusal(f"--port={port}", f"--data-dir={tmp_path}")
    assert f"port {port} of 127.0.0.1: Address already in use" in message


def test_without_redis_it_says_what_to_run(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "install" in refusal("--port=0", f"--data-dir={tmp_path}")


def test_a_redis_that_is_too_old_is_named(tmp_path, monkeypatch):
    program = tmp_path / "redis-server"
    program.write_text('#!/bin/sh\necho "Redis server v=6.2.14 sha=00000000:0 malloc=libc bits=64"\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    assert "Redis 6.2.14 is too old" in refusal("--port=0", f"--data-dir={tmp_path}")


def test_a_redis_that_cannot_read_its_data_is_named(tmp_path):
    (tmp_path / "appendonly.aof").write_text("not a log\n")
    assert f"See {tmp_path / 'redis.log'}" in refusal("--port=0", f"--data-dir={tmp_path}")


def test_ctrl_c_and_sigterm_leave_no_process_and_the_job_goes_on_at_the_next_start(stopped):
    job = None
    for how in (signal.SIGINT, signal.SIGTERM):
        with stopped:
            job = once(stopped.http, job or submit_endless(stopped.http), status="running")
            assert job["attempts"] == 1
            family = stopped.family()
            if how == signal.SIGTERM:
                stopped.http.post(job["links"]["cancel"])
            assert stopped.stop(how) == 0
            assert not living(family)
    assert not [line for line in stopped.logged() if line["level"] != "info"]


def test_it_replaces_a_leftover_redis_restarts_dead_children_and_takes_them_along_when_killed(stopped):
    stopped.data_dir.mkdir(exist_ok=True)
    with Redis(stopped.data_dir) as leftover, stopped:
        assert leftover.process.wait(10) == 0

        roles = ("redis", "api", "worker", "quick worker")
        with frozen(stopped.family()[:1]):
            before = [process for role in roles for process in stopped.processes(role)]
            send(signal.SIGKILL, [stopped.processes(role)[0] for role in roles])
        eventually(lambda: not living(before))
        eventually(lambda: stopped.http.status("/readyz") == 200)
        eventually(lambda: stopped.http.metrics()["parzen_workers", "quick"] == 2)
        check_quick(stopped.http)

        family = stopped.family()
        stopped.stop(signal.SIGKILL)
        eventually(lambda: not living(family))
