"""Health, readiness and metrics."""

from collections.abc import Iterator
from itertools import accumulate

from flask import Response
from marshmallow import Schema, fields
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric

from service.backend import backend
from service.contract import Blueprint
from service.routes.conventions import TEXT
from worker.problems import Document, ProblemError

blueprint = Blueprint("Operations", __name__, description="For supervisors and monitors.")


class HealthSchema(Schema):
    status = fields.String(required=True, metadata={"example": "ok"})


@blueprint.operation("GET", "/healthz")
@blueprint.response(200, HealthSchema)
def health() -> Document:
    """Check that this process answers"""
    return {"status": "ok"}


@blueprint.operation("GET", "/readyz", refuses=(503,))
@blueprint.response(200, HealthSchema)
def readiness() -> Document:
    """Check that Redis answers, and that a warm worker can take any job"""
    if not backend().store.signals.workers("general"):
        raise ProblemError(503, "No worker is ready. Wait for one to start, or run `parzen worker`.")
    return {"status": "ready"}


@blueprint.operation("GET", "/metrics", refuses=(401, 503))
@blueprint.response(200, TEXT, content_type="text/plain")
def metrics() -> Response:
    """Read the metrics of the whole service, for Prometheus"""
    return Response(
        generate_latest(StoreMetrics(backend().store.statistics())), content_type=CONTENT_TYPE_LATEST
    )


class StoreMetrics:
    """The store counts as it changes each record, so every process reports the same numbers."""

    def __init__(self, statistics: Document) -> None:
        self._statistics = statistics

    def collect(self) -> Iterator[Metric]:
        statistics = self._statistics
        yield _gauges("parzen_queue_depth", "Jobs waiting.", "lane", statistics["waiting"])
        yield _gauges("parzen_workers", "Warm worker processes.", "queue", statistics["workers"])
        yield GaugeMetricFamily("parzen_busy_workers", "Worker processes at work.", statistics["running"])
        yield GaugeMetricFamily(
            "parzen_store_used_bytes", "Memory that Redis uses.", statistics["used_bytes"]
        )
        yield GaugeMetricFamily(
            "parzen_store_limit_bytes", "Use at which new data is refused.", statistics["allowed_bytes"]
        )
        ended = CounterMetricFamily("parzen_jobs", "Jobs that have ended.", labels=["kind", "status"])
        for (name, *labels), count in statistics["metrics"].items():
            if name == "ended":
                ended.add_metric(labels, count)
        yield ended
        yield self._durations("wait", "From acceptance to the first start.")
        yield self._durations("run", "From the last start to the end.")

    def _durations(self, name: str, meaning: str) -> Metric:
        family = HistogramMetricFamily(f"parzen_job_{name}_seconds", meaning, labels=["kind"])
        counts, bounds = self._statistics["metrics"], [*map(str, self._statistics["buckets"]), "+Inf"]
        for kind in sorted({kind for measure, kind, _ in counts if measure == name}):
            cumulative = accumulate(counts.get((name, kind, bound), 0) for bound in bounds)
            family.add_metric([kind], list(zip(bounds, cumulative, strict=True)), counts[name, kind, "sum"])
        return family


def _gauges(name: str, meaning: str, label: str, values: dict[str, int]) -> Metric:
    family = GaugeMetricFamily(name, meaning, labels=[label])
    for labelled, value in sorted(values.items()):
        family.add_metric([labelled], value)
    return family
