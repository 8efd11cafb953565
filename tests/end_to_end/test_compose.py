"""The Compose file's commands and health checks, run as plain processes with a Redis on TCP."""

import os
import re
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
import redis
import yaml

from service.running.private_redis import CONFIGURATION
from tests.end_to_end.work import check_brief, check_quick, submit_brief
from tests.processes import Http, clean_environment, eventually, free_port

TEXT = (Path(__file__).parents[2] / "docker-compose.yml").read_text()
SERVICES = yaml.safe_load(TEXT)["services"]
SECRETS = {"REDIS_PASSWORD": "0f3a9c41d7e2", "PARZEN_API_KEYS": f"lab:{'k' * 32}"}


def test_no_secret_has_a_default_and_only_the_api_is_published_and_that_on_loopback():
    variables = re.findall(r"\$\{(\w+)(:.)?", TEXT)
    assert (
        {name for name, _ in variables} == {name for name, rule in variables if rule == ":?"} == set(SECRETS)
    )
    assert {rule for _, rule in variables} <= {":?", ""}
    published = {name: service["ports"] for name, service in SERVICES.items() if "ports" in service}
    assert published == {"api": ["127.0.0.1:8000:8000"]}


def test_redis_keeps_its_data_as_the_private_one_does():
    _, *words = SERVICES["redis"]["command"]
    options = {name.removeprefix("--"): value for name, value in zip(words[::2], words[1::2], strict=True)}
    private = {"port", "unixsocket", "unixsocketperm", "logfile"}
    assert {
        name: value for name, value in CONFIGURATION.items() if name not in private
    }.items() <= options.items()


def test_its_services_become_healthy_do_jobs_and_stop_cleanly(tmp_path):
    api_port, redis_port = free_port(), free_port()
    text = re.sub(r"\$\{(\w+).*?}", lambda found: SECRETS[found[1]], TEXT)
    for there, here in {
        "redis:6379": f"127.0.0.1:{redis_port}",
        "8000": api_port,
        "0.0.0.0": "127.0.0.1",
    }.items():
        text = text.replace(there, str(here))
    services = yaml.safe_load(text.replace("redis-cli", f"redis-cli -p {redis_port}"))["services"]
    services["redis"]["command"] += ["--bind", "127.0.0.1", "--port", str(redis_port)]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def inside(name):
        (tmp_path / name).mkdir(exist_ok=True)
        return {
            "cwd": tmp_path / name,
            "start_new_session": True,
            "env": clean_environment() | services[name]["environment"] | {"PATH": path},
        }

    def is_healthy(name):
        how, *words = services[name]["healthcheck"]["test"]
        return subprocess.run(words, shell=how == "CMD-SHELL", **inside(name)).returncode == 0

    def start(name):
        entrypoint = ["parzen"] if "build" in services[name] else []
        process = stack.enter_context(
            subprocess.Popen([*entrypoint, *services[name]["command"]], **inside(name))
        )
        stack.callback(process.terminate)
        return process

    with ExitStack() as stack:
        processes = [start("redis")]
        eventually(lambda: is_healthy("redis"))
        assert not is_healthy("worker")
        processes += map(start, ("api", "worker", "quick-worker"))
        http = Http(f"http://127.0.0.1:{api_port}", Authorization=f"Bearer {'k' * 32}")
        stack.enter_context(closing(http))
        eventually(lambda: http.status("/readyz") == 200)

        assert all(map(is_healthy, services))
        check_quick(http)
        check_brief(http, submit_brief(http))
        assert http.request("GET", "/v1/jobs", headers={"Authorization": ""}).status == 401
        with redis.Redis(port=redis_port) as stranger, pytest.raises(redis.AuthenticationError):
            stranger.dbsize()
    assert [process.returncode for process in processes] == [0] * 4
