"""The records that the store keeps. Times are milliseconds since 1970, by Redis's clock."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import UTC, datetime
from typing import Any, ClassVar, Literal, Self

import orjson

from worker.allowance import Allowance
from worker.problems import Document
from worker.status import Status

Queue = Literal["quick", "general"]
Calls = dict[Queue, int]  # How many messages each Celery queue needs.

# These fields pass through Lua as JSON text, since its own JSON would round their numbers.
SEALED = frozenset({"error", "summary", "item", "plan", "options"})


def new_id() -> str:
    return secrets.token_hex(12)


def timestamp(milliseconds: int | None) -> datetime | None:
    return None if milliseconds is None else datetime.fromtimestamp(milliseconds / 1000, UTC)


def seal(document: Document) -> str:
    return orjson.dumps(document, option=orjson.OPT_SERIALIZE_NUMPY).decode()


@dataclass(frozen=True)
class Idempotency:
    """Hashes of a client's Idempotency-Key and of the request that came with it."""

    key: str
    fingerprint: str


@dataclass(frozen=True)
class Order:
    """Who asks for something to be made, and on what terms."""

    owner: str
    idempotency: Idempotency | None = None
    expires_in: int | None = None
    webhook: str | None = None
    request_id: str | None = None


@dataclass(frozen=True, kw_only=True)
class Stored:
    @classmethod
    def parse(cls, stored: Document) -> Self:
        values = {entry.name: stored[entry.name] for entry in fields(cls) if entry.name in stored}
        return cls(**{name: _unsealed(name, value) for name, value in values.items()})


def _unsealed(name: str, value: Any) -> Any:
    if name in SEALED:
        return orjson.loads(value)
    if name == "allowance":
        return Allowance(**value)
    return [] if value == {} else value  # Lua cannot tell an empty list from an empty object.


@dataclass(frozen=True, kw_only=True)
class Record(Stored):
    category: ClassVar[str]
    id: str
    owner: str
    sequence: int
    created_at: int
    expires_at: int | None = None


@dataclass(frozen=True, kw_only=True)
class Work(Record):
    kind: str
    status: Status
    finished_at: int | None = None

    @property
    def ended(self) -> bool:
        return self.status not in ("queued", "running")


@dataclass(frozen=True, kw_only=True)
class Job(Work):
    category = "job"
    progress: float
    attempts: int
    allowance: Allowance
    started_at: int | None = None
    error: Document | None = None
    token: str | None = None
    request_id: str | None = None
    batch: str | None = None
    item: Document | None = None  # Which dataset, column and group of its batch this job is for.
    survey: str | None = None  # The job that found what this item shares with the others.
    summary: Document | None = None


@dataclass(frozen=True, kw_only=True)
class Batch(Work):
    category = "batch"
    counts: dict[Status, int]
    schedule: str | None = None


@dataclass(frozen=True, kw_only=True)
class Upload(Record):
    """The entry of a dataset. Its description and arrays are a parcel of their own."""

    category = "dataset"
    name: str
    sha256: str
    options: Document  # With which the file was read.
    tags: Sequence[str]
    deleted: bool = False


@dataclass(frozen=True, kw_only=True)
class Schedule(Record):
    category = "schedule"
    cron: str
    timezone: str
    plan: Document
    only_new: bool
    version: int
    due_at: int | None = None  # None while paused.


@dataclass(frozen=True, kw_only=True)
class Run(Stored):
    """One firing of a schedule. With no batch and no error, there was nothing new to analyse."""

    started_at: int
    due_at: int | None = None  # None when it was run by hand.
    batch: str | None = None
    left: int = 0  # New datasets for which the batch had no room.
    error: Document | None = None
    key: str | None = None  # The hash of the Idempotency-Key with which it was run by hand.


@dataclass(frozen=True, kw_only=True)
class Delivery(Stored):
    """A webhook that is owed."""

    id: str
    category: str
    url: str
    kind: str
    status: Status
    finished_at: int
    attempts: int
    counts: dict[Status, int] | None = None
    schedule: str | None = None
    error: Document | None = None
