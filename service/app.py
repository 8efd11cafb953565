"""The Flask application."""

import logging
import re
import time

from flask import Flask, Response, g, request

from service.access import admit
from service.backend import Backend
from service.bodies import FastJson
from service.contract import Contract, IdConverter
from service.errors import register_error_handlers
from service.routes import (
    batches,
    datasets,
    documentation,
    jobs,
    laboratory,
    operations,
    pages,
    scales,
    schedules,
)
from worker.logs import facts
from worker.settings import Settings
from worker.store.records import new_id

# Nothing that the service sends may run a script, or be framed, unless its route says otherwise.
SAFE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}
# These come so often that their lines would bury the rest of the log.
CHATTER = ("/healthz", "/readyz", "/metrics", "/static/", "/v1/laboratory")

log = logging.getLogger(__name__)


def create_app(settings: Settings) -> Flask:
    app = Flask("service", static_folder=None)
    app.json = FastJson(app)
    app.url_map.merge_slashes = False
    app.url_map.converters["id"] = IdConverter
    app.extensions["parzen"] = Backend(settings)

    contract = Contract(app)
    for routes in (jobs, datasets, batches, schedules, scales, laboratory, operations):
        contract.register_blueprint(routes.blueprint)
    app.register_blueprint(documentation.create_blueprint(contract))
    app.register_blueprint(pages.blueprint)

    register_error_handlers(app)
    app.before_request(_begin)
    app.before_request(admit)
    app.after_request(_finish)
    return app


def _begin() -> None:
    given = request.headers.get("X-Request-Id", "")
    g.request_id = given if re.fullmatch(r"[\w.-]{1,64}", given, re.ASCII) else new_id()
    g.began = time.perf_counter()


def _finish(response: Response) -> Response:
    response.headers["X-Request-Id"] = g.request_id
    for name, value in SAFE_HEADERS.items():
        response.headers.setdefault(name, value)
    about = facts(
        request_id=g.request_id,
        method=request.method,
        path=request.path,
        status=response.status_code,
        seconds=round(time.perf_counter() - g.began, 4),
        owner=g.get("owner"),
        job_id=g.get("job_id"),
    )
    level = logging.DEBUG if request.path.startswith(CHATTER) else logging.INFO
    log.log(level, "Request answered.", extra=about)
    return response
