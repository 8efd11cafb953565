"""What one job may cost."""

from dataclasses import dataclass
from typing import Self

from kde_core.work import Cost
from worker.problems import ProblemError
from worker.settings import Settings

ASK_FOR_LESS = "Ask for fewer rows, points or candidates."


@dataclass(frozen=True)
class Allowance:
    """It travels with the job, so that workers need no settings of their own."""

    work_seconds: int
    result_values: int
    run_seconds: int

    @classmethod
    def of(cls, settings: Settings) -> Self:
        return cls(settings.max_work_seconds, settings.max_result_values, settings.max_run_seconds)

    def check(self, cost: Cost) -> None:
        if cost.values > self.result_values:
            what = f"A result of {cost.values:,} numbers"
            raise ProblemError.over_limit(422, what, "max_result_values", self.result_values, ASK_FOR_LESS)
        if cost.seconds > self.work_seconds:
            what = f"The estimated work, {cost.seconds:,.0f} seconds of one core,"
            raise ProblemError.over_limit(422, what, "max_work_seconds", self.work_seconds, ASK_FOR_LESS)

    def overrun(self) -> ProblemError:
        what = "The job was stopped: its run time in seconds"
        return ProblemError.over_limit(422, what, "max_run_seconds", self.run_seconds, ASK_FOR_LESS)
