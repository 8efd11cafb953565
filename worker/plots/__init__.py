"""Pictures of results, as PNG or SVG. Matplotlib is slow to import, so it is imported only to draw."""

from __future__ import annotations

import io
import threading
import warnings
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Literal

from kde_core.problems import InputError
from worker.kinds import load_kind
from worker.outcomes import Outcome
from worker.plots import batches, style
from worker.plots.curves import Curve

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Format = Literal["png", "svg"]

_drawing = threading.Lock()  # Matplotlib's settings and font objects belong to the whole process.


def render(outcome: Outcome, format: Format) -> bytes:
    """The picture of one result."""
    return _rendered(lambda figure: load_kind(outcome.kind).plot(figure, outcome), format)


def render_batch(
    items: Sequence[tuple[str, Outcome]], format: Format, panels: Sequence[str] | None = None
) -> bytes:
    """One picture of many named results: an overlay of a few, or a ridge plot. `panels` sorts them."""
    curves: dict[str, list[tuple[str, Curve]]] = {}
    for (name, outcome), panel in zip(items, panels or [""] * len(items), strict=True):
        if not (curve := load_kind(outcome.kind).curve(outcome)):
            raise InputError(
                "plot",
                f"The result for {name!r} is not a single curve, so it cannot be overlaid with others. "
                "Get each job's own plot instead.",
            )
        curves.setdefault(panel, []).append((name, curve))
    return _rendered(lambda figure: batches.plot(figure, list(curves.values()) or [[]]), format)


def _rendered(draw: Callable[[Figure], None], format: Format) -> bytes:
    import matplotlib
    from matplotlib.figure import Figure

    file = io.BytesIO()
    with _drawing, matplotlib.rc_context(style.SETTINGS), warnings.catch_warnings():
        # A PNG shows a box for such a glyph. An SVG keeps the text, for the reader's own fonts.
        warnings.filterwarnings("ignore", r"Glyph \d+ .*missing from|Matplotlib currently does not support")
        figure = Figure(layout="constrained")
        draw(figure)
        figure.savefig(file, format=format, metadata={"Date": None} if format == "svg" else None)
    return file.getvalue()
