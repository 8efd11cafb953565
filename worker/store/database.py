"""The connection to Redis: the script that makes every change, and the reading of records and parcels."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from importlib.resources import files
from itertools import chain, count, islice
from typing import Any, TypeVar

import numpy as np
import orjson
import redis
from numpy.typing import NDArray
from redis.backoff import NoBackoff
from redis.retry import Retry

from worker.problems import Document, ProblemError
from worker.settings import Settings, SetupError, check_redis_version
from worker.store.parcels import CHUNK, Head, pack
from worker.store.records import Order, Record, new_id

R = TypeVar("R", bound=Record)

FORMAT_VERSION = 1
TIMEOUT_SECONDS = 2  # How long a frozen Redis can hold a request.
CHUNKS_A_CALL = 16  # Each call costs a sync to disk, and holds up the other clients while it lasts.
SCRIPT_FILES = (
    "records",
    "datasets",
    "deliveries",
    "jobs",
    "parts",
    "batches",
    "schedules",
    "reaper",
    "dispatch",
)

log = logging.getLogger(__name__)


class ParcelLostError(redis.ConnectionError):
    """Redis was away for so long that the first part of a parcel lapsed."""


# Redis is down, frozen, busy, or still loading its data.
UNAVAILABLE = (redis.ConnectionError, redis.TimeoutError)


class Redis(redis.Redis):
    def parse_response(self, *args: Any, **options: Any) -> Any:
        """While a long script runs, Redis refuses all else. That passes, like an outage."""
        try:
            return super().parse_response(*args, **options)  # type: ignore[no-untyped-call]
        except redis.ResponseError as error:
            if str(error).startswith("BUSY "):
                raise redis.BusyLoadingError(str(error)) from error
            raise


def key(*steps: str) -> str:
    return ":".join(("parzen", *steps))


def _connect(url: str) -> redis.Redis:
    try:
        return Redis.from_url(
            url,
            socket_timeout=TIMEOUT_SECONDS,
            socket_connect_timeout=TIMEOUT_SECONDS,
            max_connections=1000,  # More than there are threads.
            protocol=2,
            retry=Retry(NoBackoff(), 0),  # Whether a repeat is safe is for the caller to say.
        )
    except ValueError:  # Its message may quote the password.
        raise SetupError(
            "Set PARZEN_REDIS_URL to a redis://, rediss:// or unix:// URL, with any signs in its password "
            "percent-encoded, or use `parzen serve`."
        ) from None


class Database:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.redis: Any = _connect(settings.redis_url)
        self._number = str(self.redis.connection_pool.connection_kwargs.get("db", 0))
        lua = [(files(__package__) / "lua" / f"{name}.lua").read_text() for name in SCRIPT_FILES]
        # With allow-oom, running jobs commit and deletes work even when Redis is full.
        heading = ["#!lua flags=allow-oom,no-cluster", f"local DATABASE = {self._number}"]
        self._script = self.redis.register_script("\n".join([*heading, *lua]))

    def check(self) -> None:
        """Wait for Redis, and refuse one that could lose jobs or whose data has another format."""
        for attempt in count(1):
            try:
                self._check()
                return
            except redis.AuthenticationError:
                raise SetupError("Redis refuses the password in PARZEN_REDIS_URL, or wants one.") from None
            except UNAVAILABLE as error:
                if attempt % 50 == 0:
                    log.warning("Waiting for Redis: %s", error)
                time.sleep(0.1)

    def _check(self) -> None:
        info = self.redis.info()
        check_redis_version(str(info["redis_version"]))
        if info["maxmemory"] and info["maxmemory_policy"] != "noeviction":
            raise SetupError(
                "This Redis evicts keys, and would lose jobs. Set its maxmemory-policy to noeviction."
            )
        if not info["aof_enabled"] or self._setting("appendfsync") not in ("always", None):
            raise SetupError(
                "This Redis does not sync each write to disk, and would lose jobs. "
                "Set appendonly yes and appendfsync always."
            )
        stored = self.call("format", version=FORMAT_VERSION)
        if stored != FORMAT_VERSION:
            raise SetupError(
                f"The stored data has format {stored}, and this Parzen reads format {FORMAT_VERSION}. "
                "Install the release that wrote it, or a later one."
            )

    def _setting(self, name: str) -> str | None:
        """None if Redis will not tell, as a hosted one may not."""
        with suppress(redis.ResponseError, KeyError):
            return str(self.redis.config_get(name)[name])
        log.warning("Redis does not show its %s setting, so that is not checked.", name)
        return None

    def channel(self, name: str) -> str:
        return key(self._number, name)

    @property
    def limits(self) -> Document:
        return {"queue": self.settings.max_queue, "bytes": self.settings.max_store_bytes}

    def new_record(self, order: Order, **values: object) -> Document:
        terms = vars(order) | {"expires_in": order.expires_in or self.settings.expires_in or None}
        return _given({"id": new_id(), **terms, **values})

    def call(self, operation: str, *, parcel: Document | None = None, **arguments: object) -> Any:
        """Run one operation of the script. A parcel goes with it, and what does not fit goes ahead."""
        if parcel is None:
            return self._run(operation, arguments, [])
        name, staged, fields = new_id(), 0, pack(parcel)
        group = list(islice(fields, CHUNKS_A_CALL))
        while following := list(islice(fields, CHUNKS_A_CALL)):
            self._run("stage", {"name": name}, group)
            staged, group = staged + len(group), following
        return self._run(operation, arguments | {"parcel": {"name": name, "staged": staged}}, group)

    def _run(self, operation: str, arguments: Document, fields: list[tuple[str, bytes]]) -> Any:
        words: list[Any] = [operation, orjson.dumps(_given(arguments)), *chain(*fields)]
        reply = orjson.loads(self._script(args=words))
        if "refused" in reply:
            raise _refusal(reply["refused"], reply.get("subject"))
        return reply.get("answer")

    def need_space(self, size: int) -> None:
        """Refuse early what the store could not hold."""
        self.call("need_space", bytes=size, limit=self.settings.max_store_bytes)

    def records(self, kind: type[R], ids: Sequence[str]) -> list[R]:
        """Those of the records that still exist."""
        texts = self.redis.mget([key(kind.category, identifier) for identifier in ids]) if ids else []
        return [kind.parse(orjson.loads(text)) for text in texts if text]

    def get(self, kind: type[R], identifier: str, owner: str) -> R:
        for record in self.records(kind, [identifier]):
            if record.owner == owner and not getattr(record, "deleted", False):
                return record
        raise ProblemError.not_found(kind.category, identifier)

    def earlier(self, kind: type[R], order: Order) -> R | None:
        """What an earlier request with this order's idempotency key made."""
        stored = order.idempotency and self.call("earlier", owner=order.owner, idempotency=order.idempotency)
        return kind.parse(stored) if stored else None

    def delete(self, kind: type[Record], identifier: str, owner: str) -> None:
        self.call("delete", category=kind.category, id=identifier, owner=owner)

    def newest_first(self, kind: type[R], owner: str, *facet: str, before: int | None = None) -> Iterator[R]:
        """An owner's records, or those with a facet, from the one before the sequence number `before`."""
        index = key("index", kind.category, owner, *facet)
        while True:
            start = "+inf" if before is None else f"({before}"
            page = self.redis.zrevrangebyscore(index, start, "-inf", start=0, num=200, withscores=True)
            if not page:
                return
            yield from self.records(kind, [identifier.decode() for identifier, _ in page])
            before = int(page[-1][1])

    def head(self, *name: str) -> Head:
        return Head.parse(_present(self.redis.hget(key(*name), "head"), name))

    def parcel(self, *name: str) -> Document:
        # Most parcels have one chunk, so it comes with the head.
        head, first = self.redis.hmget(key(*name), "head", "0")
        return Head.parse(_present(head, name)).filled(self.reader(*name, first=first))

    def reader(self, *name: str, first: bytes | None = None) -> Callable[[int, int], NDArray[np.uint8]]:
        """A function that fetches a range of a parcel's bytes."""

        def chunks(indexes: range) -> Iterator[bytes]:
            if first is not None and 0 in indexes:
                yield first
                indexes = indexes[1:]
            for at in range(0, len(indexes), CHUNKS_A_CALL):
                for chunk in self.redis.hmget(key(*name), list(indexes[at : at + CHUNKS_A_CALL])):
                    yield _present(chunk, name)

        def read(start: int, end: int) -> NDArray[np.uint8]:
            content, filled = np.empty(end - start, np.uint8), 0
            for chunk in chunks(range(start // CHUNK, -(-end // CHUNK))):
                piece = np.frombuffer(chunk, np.uint8)[(start + filled) % CHUNK :][: content.size - filled]
                content[filled : filled + piece.size] = piece
                filled += piece.size
            return content

        return read


def _given(values: Document) -> Document:
    """Without the fields that are None, since Lua takes a JSON null for true."""
    return {name: value for name, value in values.items() if value is not None}


def _present(field: bytes | None, parcel: Sequence[str]) -> bytes:
    if field is None:
        raise ProblemError.not_found("data for", parcel[1])
    return field


def _refusal(reason: str, subject: Any) -> Exception:
    match reason:
        case "not_found":
            return ProblemError.not_found(subject["category"], subject["id"])
        case "queue_full":
            cure = "Try again when some have ended."
            return ProblemError.over_limit(429, "The number of unfinished jobs", "max_queue", subject, cure)
        case "store_full":
            cure = (
                "Free space with DELETE on /v1/jobs/{id}, /v1/batches/{id} or /v1/datasets/{id}, "
                "or raise that limit and Redis's maxmemory."
            )
            return ProblemError.over_limit(
                507, "The store is full: its size in bytes", "max_store_bytes", subject, cure
            )
        case "key_reused":
            return ProblemError(422, "This Idempotency-Key was used for a different request. Send a new key.")
        case "part_of_batch":
            return ProblemError(409, f"This job belongs to the batch {subject}. Delete the batch instead.")
    return ParcelLostError()
