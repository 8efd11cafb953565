"""HTTP that outlasts a dropped connection, a restart or a full queue, and never does a thing twice."""

import logging
import secrets
import time
from collections.abc import Mapping
from itertools import count
from typing import IO
from urllib.parse import urlencode

import orjson
import urllib3
from urllib3.exceptions import HTTPError, LocationValueError, SSLError

from service.client.records import Problem

BUSY = 429
PASSING = (BUSY, 502, 503, 504)  # Statuses after which the same request may well succeed.
LONGEST_PAUSE = 2.0
TIMEOUT = urllib3.Timeout(connect=30, read=120)  # The largest upload takes some time to be read and stored.
CONNECTIONS = 16

log = logging.getLogger(__package__)


class ParzenError(Exception):
    """A refusal, or a job with no result. `errors` points at the fields at fault."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.status, self.detail, self.errors = problem["status"], problem["detail"], problem["errors"]

    def __str__(self) -> str:
        return self.detail


class UnreachableError(ConnectionError):
    """The service, or its Redis, gave no answer in time. Work that it had accepted goes on."""


class Connection:
    def __init__(self, url: str, key: str | None, patience: float) -> None:
        if not url.startswith(("http://", "https://")):
            raise UnreachableError(f"The service's URL must start with http:// or https://, unlike {url!r}.")
        self.url, self._patience = url.rstrip("/"), patience
        self._credentials = {"Authorization": f"Bearer {key.strip()}"} if key else {}
        self._pool = urllib3.PoolManager(maxsize=CONNECTIONS, timeout=TIMEOUT, retries=False, blocksize=2**20)

    def send(
        self,
        method: str,
        path: str,
        query: Mapping[str, object] | None = None,
        body: bytes | IO[bytes] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> bytes:
        """The body of the answer. All attempts carry one Idempotency-Key, so only one has an effect."""
        given = {name: value for name, value in (query or {}).items() if value is not None}
        url = self.url + path + (f"?{urlencode(given, doseq=True)}" if given else "")
        once = {"Idempotency-Key": secrets.token_hex(16)} if method == "POST" else {}
        response = self._persist(method, url, body, {**self._credentials, **once, **(headers or {})})
        if response.status >= 300:
            raise _refusal(response, self.url)
        return response.data

    def close(self) -> None:
        self._pool.clear()

    def _persist(
        self, method: str, url: str, body: bytes | IO[bytes] | None, headers: Mapping[str, str]
    ) -> urllib3.BaseHTTPResponse:
        failure: Exception
        for attempt in count():
            if not isinstance(body, bytes | None):
                body.seek(0)
            try:
                response = self._pool.request(method, url, body=body, headers=headers, redirect=False)
            except (LocationValueError, SSLError) as error:
                raise UnreachableError(f"{self.url} cannot be used: {error}") from error
            except HTTPError as error:
                failure = UnreachableError(f"{self.url} does not answer: {error.__cause__ or error}.")
            else:
                if attempt and method == "DELETE" and response.status == 404:
                    return urllib3.HTTPResponse(status=204)  # The attempt whose answer was lost did it.
                if response.status not in PASSING:
                    return response
                refusal = _refusal(response, self.url)
                failure = refusal if response.status == BUSY else UnreachableError(refusal.detail)
            if attempt == 0:
                deadline = time.monotonic() + self._patience
            if time.monotonic() >= deadline:
                break
            if attempt == 2:  # A connection that merely went stale is not worth a word.
                log.warning("%s Trying again for up to %g s.", failure, self._patience)
            time.sleep(min(0.05 * 2 ** min(attempt, 10), LONGEST_PAUSE))
        raise failure


def _refusal(response: urllib3.BaseHTTPResponse, url: str) -> ParzenError:
    if response.headers.get("Content-Type", "").startswith("application/problem+json"):
        return ParzenError(orjson.loads(response.data))
    detail = f"{url} answered {response.status} {response.reason}, and not as Parzen does."
    return ParzenError({"status": response.status, "detail": detail, "errors": []})
