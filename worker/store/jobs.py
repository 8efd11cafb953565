"""Jobs: submitted by the API, claimed by workers, and ended once."""

from collections.abc import Sequence
from dataclasses import dataclass

from kde_core.arrays import Floats
from kde_core.work import Cost
from worker.allowance import Allowance
from worker.problems import Document, ProblemError
from worker.status import Status
from worker.store.database import Database, key
from worker.store.records import Calls, Job, Order, Queue, seal

QUICK_SECONDS = 0.05  # Jobs estimated at no more than this have a worker of their own.
LINGER_SECONDS = 0.5

WORKER_LOST = ProblemError(
    500,
    "The job was tried three times, and each time its worker died or ran out of memory. "
    "Ask for less (fewer rows, points or candidates), or give the workers more memory.",
)


def reserve(cost: Cost) -> int:
    """The bytes to keep free for a job's result."""
    return 8 * int(cost.values)


@dataclass(frozen=True)
class Claim:
    """A worker's lease on a job: to run it, or to help the worker that does."""

    job: Job
    token: str

    @property
    def leading(self) -> bool:
        return self.job.token == self.token

    @property
    def proof(self) -> Document:
        return {"id": self.job.id, "token": self.token}


@dataclass(frozen=True)
class Turn:
    """The part of a split step that a worker should compute, if any, and how many are done."""

    done: int
    calls: Calls
    index: int | None = None


class Jobs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def submit(
        self,
        kind: str,
        request: Document,
        order: Order,
        *,
        datasets: Sequence[str],
        allowance: Allowance,
        cost: Cost,
    ) -> tuple[Job, Calls]:
        """Accept a job, which pins its datasets and has space kept for its result."""
        lane = "quick" if cost.seconds <= QUICK_SECONDS else "long"
        job = self._database.new_record(
            order, kind=kind, lane=lane, datasets=datasets, allowance=allowance, reserved=reserve(cost)
        )
        answer = self._database.call("submit", parcel=request, job=job, limits=self._database.limits)
        return Job.parse(answer["record"]), answer["calls"]

    def cancel(self, identifier: str, owner: str) -> Job:
        return Job.parse(self._database.call("cancel_job", id=identifier, owner=owner))

    def request(self, job: Job) -> Document:
        return self._database.parcel("request", job.id)

    def outcome(self, identifier: str) -> Document:
        return self._database.parcel("outcome", identifier)

    def claim(self, queue: Queue, token: str, *, alone: bool = True) -> Claim | None:
        """The next job in line or, if this token has been used, the one that it holds.

        `alone` says that no other process of this worker is busy, so it has cores to lend to a split job.
        """
        job = self._database.call("claim", queue=queue, token=token, alone=alone)
        return Claim(Job.parse(job), token) if job else None

    def linger(self) -> None:
        """Wait a moment for a cheap job to arrive, unless one is waiting or another process lingers."""
        if self._database.call("linger", milliseconds=round(1000 * LINGER_SECONDS)):
            self._database.redis.blpop([key("bell")], LINGER_SECONDS)

    def renew(self, claim: Claim, progress: float) -> bool:
        """Extend the lease. False if it is gone: the job has ended, or was given to another worker."""
        return bool(self._database.call("renew", progress=round(progress, 4), **claim.proof))

    def commit(self, claim: Claim, outcome: Document, summary: Document | None = None) -> bool:
        sealed = None if summary is None else seal(summary)
        return bool(self._database.call("commit", parcel=outcome, summary=sealed, **claim.proof))

    def fail(self, claim: Claim, problem: ProblemError, *, retry: bool = False) -> Status | None:
        """End the job, with `retry` only on its last attempt. Returns its status, if the claim still held."""
        sealed = seal(problem.document())
        status: Status | None = self._database.call("fail", problem=sealed, retry=retry, **claim.proof)
        return status

    def release(self, claim: Claim) -> None:
        self._database.call("release", **claim.proof)

    def take_part(self, claim: Claim, step: str, parts: int) -> Turn | None:
        """None if the lease is gone."""
        turn = self._database.call("take_part", step=step, parts=parts, **claim.proof)
        return Turn(turn["done"], turn["calls"], turn.get("index")) if turn else None

    def put_part(self, claim: Claim, step: str, index: int, rows: Floats) -> None:
        self._database.call("put_part", parcel={"rows": rows}, part=f"{step}:{index}", **claim.proof)

    def part(self, claim: Claim, step: str, index: int) -> Floats:
        rows: Floats = self._database.parcel("part", claim.job.id, step, str(index))["rows"]
        return rows

    def reap(self) -> tuple[Sequence[str], Calls]:
        """Requeue the jobs of dead workers and drop what has expired. Returns those jobs' ids."""
        answer = self._database.call("reap", problem=seal(WORKER_LOST.document()))
        return (list(answer["lost"]), answer["calls"]) if answer else ([], {})
