"""What `regress` asks of a method, and what the method answers."""

from dataclasses import dataclass

from kde_core.arrays import Floats, Integers
from kde_core.grid import Band
from kde_core.problems import Notice


@dataclass(frozen=True)
class Request:
    """What is wanted beside the mean and the spread. A `confidence` asks for a band."""

    confidence: float | None
    slopes: bool
    residuals: bool


@dataclass(frozen=True)
class Choice:
    """The windows that were tried, and the leave-one-out mean squared error of each."""

    candidates: Floats | Integers
    scores: Floats
    warnings: tuple[Notice, ...]


@dataclass(frozen=True)
class Estimate:
    """Values at each point, in units of z. `residuals` follow the rows in order, and `slopes` is (d, m)."""

    mean: Floats
    spread: Floats
    residuals: Floats | None
    band: Band | None
    choice: Choice | None
    slopes: Floats | None = None
    bandwidth: Floats | None = None
    k: int | None = None
    warnings: tuple[Notice, ...] = ()
