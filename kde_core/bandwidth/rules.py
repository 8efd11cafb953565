"""Rules of thumb: the Gaussian bandwidth that would suit normal data of the same spread."""

from collections.abc import Callable

from kde_core.column import Column


def normal_factor(n: float, dims: int = 1) -> float:
    """The best bandwidth for a standard normal in `dims` dimensions: (4 / ((d + 2) n))^(1 / (d + 4))."""
    return float((4 / ((dims + 2) * n)) ** (1 / (dims + 4)))


def dimension_factor(n: float, dims: int) -> float:
    """What a bandwidth chosen for one axis alone is multiplied by when it is one of `dims`."""
    return normal_factor(n, dims) / normal_factor(n)


def normal(column: Column) -> float:
    """(4 / 3n)^(1/5) sd."""
    return normal_factor(column.n) * column.sd


def scott(column: Column) -> float:
    """(4 / 3n)^(1/5) min(sd, 1.4826 MAD), or with sd where the MAD is 0."""
    return normal_factor(column.n) * (min(column.sd, 1.4826 * column.mad) or column.sd)


def silverman(column: Column) -> float:
    """R's bw.nrd0: 0.9 min(sd, IQR / 1.34) n^(-1/5). A spread of 0 gives way to sd, then |x|, then 1."""
    spread = min(column.sd, column.iqr / 1.34) or column.sd or abs(column.values[0]) or 1.0
    return float(0.9 * spread * column.n**-0.2)


RULES: dict[str, Callable[[Column], float]] = {"normal": normal, "scott": scott, "silverman": silverman}
