"""The peer of the load benchmark: the same estimator behind Flask and Celery as their guides set them up."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from celery import Celery, signals
from flask import Flask, request
from marshmallow import Schema, fields

from kde_core import estimate_density
from kde_core.work import CORES
from tests.processes import Http, Redis, eventually, free_port

POLL_SECONDS = 0.05

celery = Celery(broker=os.environ.get("PLAIN_REDIS"), backend=os.environ.get("PLAIN_REDIS"))
app = Flask(__name__)


class RequestSchema(Schema):
    x = fields.List(fields.Float(), required=True)
    bandwidth = fields.Float()


@signals.worker_init.connect
def warm_before_the_fork(**_: object) -> None:
    estimate_density([0.0, 1.0, 3.0])


@celery.task(name="density")
def density(**options: object) -> dict:
    estimate = estimate_density(**options)
    return {"axes": [estimate.axes[0].tolist()], "density": estimate.density.tolist()}


@app.post("/v1/jobs/density")
def submit() -> tuple[dict, int]:
    job = density.delay(**RequestSchema().load(request.json))
    if "Prefer" not in request.headers:
        return {"id": job.id}, 202
    while not job.ready():
        time.sleep(POLL_SECONDS)
    return {"id": job.id, "result": job.get()}, 200


@contextmanager
def running(folder: Path) -> Iterator[int]:
    """Its port. Its Redis does not write to disk at all."""
    port = free_port()
    commands = [
        f"gunicorn {__name__}:app -b 127.0.0.1:{port} -w 2 --threads 32 --keep-alive 75 --no-control-socket",
        f"celery -A {__name__}:celery worker -c {CORES} --without-mingle --without-gossip",
    ]
    with ExitStack() as stack:
        redis = stack.enter_context(Redis(folder, "--appendonly", "no"))
        environment = os.environ | {"PLAIN_REDIS": redis.url.replace("unix", "redis+socket", 1)}
        log = stack.enter_context((folder / "plain.log").open("w"))
        for command in commands:
            process = subprocess.Popen(
                [sys.executable, "-m", *command.split()], env=environment, stdout=log, stderr=log
            )
            stack.callback(process.wait)
            stack.callback(process.terminate)
        with closing(Http(f"http://127.0.0.1:{port}")) as http:
            eventually(lambda: http.status("/"))
        yield port
