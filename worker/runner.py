"""What a worker process does when called: claim a job, run it, commit the result, look for the next."""

import logging
import time
from contextlib import suppress
from functools import lru_cache, partial

from kde_core import InputError, work
from kde_core.arrays import Floats
from worker.batches import item_request
from worker.broker import Broker
from worker.execution import Context, execute
from worker.kinds import load_kind
from worker.lease import RENEW_SECONDS, Lease, StoppedError
from worker.logs import facts
from worker.problems import Document, ProblemError
from worker.slots import Slots
from worker.splitting import Splitter
from worker.store import UNAVAILABLE, Store
from worker.store.datasets import ArrayCache
from worker.store.jobs import WORKER_LOST, Claim
from worker.store.records import Queue, new_id
from worker.survey import shared_options, survey

FAULT = ProblemError(
    500, "The job failed through a fault in Parzen. The worker's log has it, under the job's id."
)

KEPT = 4  # Batches take turns, so a process remembers a few.

log = logging.getLogger(__name__)


class Runner:
    def __init__(self, store: Store, broker: Broker, slots: Slots, cache: ArrayCache) -> None:
        self.store, self.broker, self.slots = store, broker, slots
        # None of these ever changes, and the items of a batch ask for the same ones in a row.
        self.find_dataset = lru_cache(KEPT)(partial(store.datasets.open, cache=cache))
        self._terms = lru_cache(KEPT)(store.batches.terms)
        self._surveyed = lru_cache(KEPT)(store.jobs.outcome)

    def drain(self, queue: Queue) -> None:
        """Run jobs until none is waiting."""
        while claim := self._claim(queue):
            started = time.perf_counter()
            with Lease(self.store, claim, self.slots) as lease:
                outcome = self._settle(lease)
            seconds = round(time.perf_counter() - started, 4)
            log.info("Job %s.", outcome, extra=_about(claim, seconds=seconds))
            if queue == "quick":  # Only the worker that is kept for cheap jobs has nothing better to do.
                with suppress(*UNAVAILABLE):
                    self.store.jobs.linger()

    def _claim(self, queue: Queue) -> Claim | None:
        """A claim whose answer was lost may hold a job all the same, so it is repeated with its token."""
        token = new_id()
        while not self.slots.stopping:
            try:
                return self.store.jobs.claim(queue, token, alone=self.slots.busy == 1)
            except UNAVAILABLE:
                time.sleep(RENEW_SECONDS)
        return None

    def _settle(self, lease: Lease) -> str:
        """Run the job and tell the store how it went. Returns that in a word or two, for the log."""
        jobs, claim = self.store.jobs, lease.claim
        try:
            problem = self._attempt(lease)
            if not claim.leading:
                lease.persist(partial(jobs.release, claim))
                return "helped"
            if problem is None:
                return "succeeded"
            status = lease.persist(partial(jobs.fail, claim, problem, retry=problem is WORKER_LOST))
            return "ran out of memory" if status == "queued" else status or "stopped"
        except StoppedError:
            return "stopped"
        except SystemExit:  # SIGTERM reached this process itself.
            jobs.release(claim)
            raise

    def _attempt(self, lease: Lease) -> ProblemError | None:
        claim = lease.claim
        try:
            # Reading the job's data needs Redis too. If that fails, the job starts again.
            outcome, summary = lease.persist(partial(self._compute, lease))
            if claim.leading and not lease.persist(partial(self.store.jobs.commit, claim, outcome, summary)):
                raise StoppedError
        except StoppedError:
            if claim.leading:
                raise
        except InputError as error:
            return ProblemError.from_input(error)
        except ProblemError as problem:
            return problem
        except MemoryError:
            return WORKER_LOST
        except Exception:
            log.exception("A job failed through a fault in Parzen.", extra=_about(claim))
            return FAULT
        return None

    def _compute(self, lease: Lease) -> tuple[Document, Document | None]:
        """The job's outcome and, for an item of a batch, its row of the summary."""
        job, context = lease.claim.job, JobContext(self, lease)
        if job.batch is None:
            return execute(job.kind, self.store.jobs.request(job), context).to_document(), None
        terms = self._terms(job.batch)
        if job.item is None:
            items = [one.item for one in self.store.batches.items(job.batch) if one.item]
            return survey(job.kind, terms, items, context), None
        shared = shared_options(self._surveyed(job.survey), job.item) if job.survey else {}
        outcome = execute(job.kind, item_request(terms, job.item) | shared, context)
        return outcome.to_document(), load_kind(job.kind).summary(outcome)


class JobContext(Context):
    """Ties a running estimator to its lease, its share of the cores, and the other workers."""

    def __init__(self, runner: Runner, lease: Lease) -> None:
        super().__init__(runner.find_dataset, lease.claim.job.allowance)
        self._runner, self._lease = runner, lease
        self._splitter = Splitter(runner.store, runner.broker, lease)

    def admit(self, cost: work.Cost) -> None:
        super().admit(cost)
        self._splitter.expect(cost.seconds)

    def threads(self) -> int:
        return self._runner.slots.threads

    def report(self, progress: float) -> None:
        self._lease.progress = progress
        self._lease.check()

    def gather(self, count: int, seconds: float, part: work.Part) -> Floats:
        return self._splitter.gather(count, seconds, part)


def _about(claim: Claim, **more: object) -> dict[str, object]:
    job = claim.job
    return facts(
        job_id=job.id,
        batch_id=job.batch,
        request_id=job.request_id,
        kind=job.kind,
        attempt=job.attempts,
        **more,
    )
