"""The kinds of job. Each is a module of this folder, named as in the URL, that has what `Kind` lists."""

from __future__ import annotations

import importlib
import pkgutil
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Protocol, cast

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from worker.outcomes import Outcome
    from worker.plots.curves import Curve
    from worker.tables import Row, Table

KIND_NAMES = tuple(sorted(module.name for module in pkgutil.iter_modules(__path__)))


class Kind(Protocol):
    estimate: Callable[..., Any]  # The function of `kde_core` whose keywords are the request's fields.

    def sketch(self, arguments: Mapping[str, Any], result: Any) -> dict[str, Any]:
        """The little that a picture needs of the data, where `result` is `estimate(**arguments)`."""

    def table(self, outcome: Outcome) -> Table:
        """The result as tidy columns."""

    def summary(self, outcome: Outcome) -> Row:
        """The key numbers, as one row of a batch's summary."""

    def curve(self, outcome: Outcome) -> Curve | None:
        """The result as the one line that a batch's figure shows of it, if it is one."""

    def plot(self, figure: Figure, outcome: Outcome) -> None:
        """Draw the result on an empty figure."""


def load_kind(name: str) -> Kind:
    if name not in KIND_NAMES:
        raise LookupError(f"There is no job kind {name!r}. The kinds are {', '.join(KIND_NAMES)}.")
    return cast(Kind, importlib.import_module(f"{__name__}.{name}"))
