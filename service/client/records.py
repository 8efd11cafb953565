"""The service's answers, under the names that the contract gives them."""

from typing import Any, Literal, NotRequired, TypedDict

Document = dict[str, Any]
Status = Literal["queued", "running", "succeeded", "failed", "canceled"]


class Problem(TypedDict):
    status: int
    detail: str
    errors: list[dict[str, str]]


class Record(TypedDict):
    id: str
    created_at: str
    expires_at: str | None
    links: dict[str, str]


class Dataset(Record):
    name: str
    sha256: str
    rows: int
    columns: list[Document]
    warnings: list[dict[str, str]]
    options: Document
    tags: list[str]


class Work(Record):
    kind: str
    status: Status
    progress: float
    finished_at: str | None


class Job(Work):
    attempts: int
    started_at: str | None
    error: Problem | None


class Item(TypedDict):
    """One job of a batch."""

    id: str
    dataset: str
    name: str
    column: str | list[str]
    group: NotRequired[str | float]
    status: Status
    summary: Document | None
    error: Problem | None


class Batch(Work):
    counts: dict[Status, int]
    schedule: str | None
    jobs: list[Item]  # Left out of lists, and of reports of progress.
