"""Datasets, jobs and batches, as methods."""

import hashlib
import io
import math
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any, Self, TypeVar
from urllib.parse import quote

import orjson

from service.client.arrays import from_npz, to_json
from service.client.connection import Connection, ParzenError
from service.client.records import Batch, Dataset, Document, Job, Record, Status, Work

W = TypeVar("W", bound=Work)

DEFAULT_URL = "http://127.0.0.1:8000"
PATIENCE = 120.0
WAIT_SECONDS = 30  # For one request. Proxies often close a connection that is silent for a minute.
PROGRESS_SECONDS = 0.5


class Client:
    """Safe to share among threads. `url` and `key` default to PARZEN_URL and PARZEN_API_KEY.

    A request that meets no service, or a busy one, is repeated for `patience` seconds.
    """

    def __init__(self, url: str | None = None, key: str | None = None, *, patience: float = PATIENCE) -> None:
        url = url or os.environ.get("PARZEN_URL") or DEFAULT_URL
        self._connection = Connection(url, key or os.environ.get("PARZEN_API_KEY"), patience)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()

    def run(self, kind: str, *, idempotency_key: str | None = None, **request: Any) -> Document:
        """Submit a job, wait for it, and return its result."""
        job = self.call("POST", _kind_path(kind), request, idempotency_key, wait=WAIT_SECONDS)
        return self.result(self.wait(job))

    def upload(
        self,
        file: str | os.PathLike[str] | bytes,
        name: str | None = None,
        *,
        tags: Sequence[str] = (),
        expires_in: int | None = None,
        **options: Any,
    ) -> Dataset:
        """The dataset of a file, or of its bytes, read with `options`.

        It is not sent if the service has it for good under this name and these options, unless it is to
        expire. That dataset then gains the tags.
        """
        name = name or ("data" if isinstance(file, bytes) else Path(file).name)
        tags = [tags] if isinstance(tags, str) else list(tags)
        with io.BytesIO(file) if isinstance(file, bytes) else Path(file).open("rb") as content:
            dataset = None if expires_in else self._twin(content, name, options)
            if dataset is None:
                query = {"name": name, "tag": tags, "expires_in": expires_in, **options}
                length = {"Content-Length": str(content.seek(0, os.SEEK_END))}
                dataset = orjson.loads(self._connection.send("POST", "/v1/datasets", query, content, length))
        if added := [tag for tag in tags if tag not in dataset["tags"]]:
            dataset = self.call("PATCH", dataset["links"]["self"], {"tags": [*dataset["tags"], *added]})
        return dataset

    def submit(self, kind: str, *, idempotency_key: str | None = None, **request: Any) -> Job:
        """Start a job. With a key of your own, even a later process that repeats this gets the same job."""
        job: Job = self.call("POST", _kind_path(kind), request, idempotency_key)
        return job

    def submit_batch(
        self, kind: str, request: Mapping[str, Any], *, idempotency_key: str | None = None, **plan: Any
    ) -> Batch:
        """Start a batch. `plan` has its other fields, such as `datasets` (their ids) and `columns`."""
        body = {"kind": kind, "request": orjson.Fragment(to_json(request)), **plan}
        batch: Batch = self.call("POST", "/v1/batches", body, idempotency_key)
        return batch

    def wait(self, work: W, timeout: float = math.inf, on_progress: Callable[[W], object] | None = None) -> W:
        """A job or batch once it has ended, in whatever way. After `timeout` it goes on, and this raises."""
        deadline, path, is_batch = time.monotonic() + timeout, work["links"]["self"], "counts" in work
        while work["finished_at"] is None:
            began = time.monotonic()
            if began >= deadline:
                raise TimeoutError(f"{path} is still {work['status']} after {timeout:g} s.")
            seconds = min(PROGRESS_SECONDS if on_progress else WAIT_SECONDS, deadline - began)
            work = self.call("GET", f"{path}?jobs=false" if is_batch else path, wait=seconds)
            if on_progress:
                on_progress(work)
            if work["finished_at"] is None:  # A crowded service answers without waiting.
                time.sleep(max(0, began + min(seconds, PROGRESS_SECONDS) - time.monotonic()))
        return self.call("GET", path) if is_batch and "jobs" not in work else work

    def result(self, job: Job | str) -> Document:
        """The result of a job, or of a batch's item by its id, with NumPy arrays. A failure is raised."""
        job = self.job(job) if isinstance(job, str) else job
        if job["error"]:
            raise ParzenError(job["error"])
        return from_npz(self.download(job, "npz"))

    def download(self, work: Work, link: str) -> bytes:
        """What one of its `links` leads to, such as "csv", "png" or a batch's "summary"."""
        return self._connection.send("GET", work["links"][link])

    def job(self, identifier: str) -> Job:
        job: Job = self.call("GET", f"/v1/jobs/{quote(identifier, safe='')}")
        return job

    def batch(self, identifier: str) -> Batch:
        batch: Batch = self.call("GET", f"/v1/batches/{quote(identifier, safe='')}")
        return batch

    def jobs(self, *, status: Status | None = None, kind: str | None = None) -> Iterator[Job]:
        """Newest first, as are `batches` and `datasets`."""
        return self._listed("jobs", status=status, kind=kind)

    def batches(self) -> Iterator[Batch]:
        return self._listed("batches")

    def datasets(self, *, tag: str | None = None, sha256: str | None = None) -> Iterator[Dataset]:
        return self._listed("datasets", tag=tag, sha256=sha256)

    def cancel(self, work: W) -> W:
        canceled: W = self.call("POST", work["links"]["cancel"])
        return canceled

    def delete(self, record: Record) -> None:
        self.call("DELETE", record["links"]["self"])

    def call(
        self,
        method: str,
        path: str,
        body: Mapping[str, Any] | None = None,
        idempotency_key: str | None = None,
        *,
        wait: float = 0,
    ) -> Any:
        """Any JSON request of the contract, such as those for schedules. `wait` is that of Prefer."""
        headers = {"Content-Type": "application/json"}
        if idempotency_key:
            headers["Idempotency-Key"] = idempotency_key
        if wait:
            headers["Prefer"] = f"wait={wait:.3f}, return=minimal"
        answer = self._connection.send(method, path, None, None if body is None else to_json(body), headers)
        return orjson.loads(answer) if answer else None

    def _listed(self, name: str, **query: object) -> Iterator[Any]:
        while True:
            page = orjson.loads(self._connection.send("GET", f"/v1/{name}", query))
            yield from page[name]
            if page["next_cursor"] is None:
                return
            query["cursor"] = page["next_cursor"]

    def _twin(self, content: IO[bytes], name: str, options: Document) -> Dataset | None:
        sha256 = hashlib.file_digest(content, "sha256").hexdigest()  # type: ignore[call-overload]
        for dataset in self.datasets(sha256=sha256):
            is_alike = dataset["name"] == name and _as_text(dataset["options"]) == _as_text(options)
            if is_alike and dataset["expires_at"] is None:
                return dataset
        return None


def _kind_path(kind: str) -> str:
    return f"/v1/jobs/{quote(kind, safe='')}"


def _as_text(options: Document) -> dict[str, list[str]]:
    """Options as a query string has them, in which 2 and "2" are the same."""
    return {
        name: list(map(str, value if isinstance(value, list | tuple) else [value]))
        for name, value in options.items()
        if value is not None
    }
