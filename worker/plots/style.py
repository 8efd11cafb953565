"""What all figures share: type, colours, captions and keys."""

from __future__ import annotations

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from kde_core.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#F0E442")
MAIN, ACCENT = COLOURS[0], COLOURS[5]
INK, GREY, PALE = "#222222", "#777777", "#D5D9DD"
DASHES = ((0, (5, 3)), (0, (1, 2)), (0, (6, 2, 1, 2)), (0, (10, 3)), (0, (4, 2, 1, 2, 1, 2)))
LONGEST_TEXT = 48

SETTINGS: dict[Any, Any] = {
    "figure.figsize": (6.4, 4.2),
    "savefig.dpi": 200,
    "font.size": 9,
    "axes.labelsize": 10,
    "axes.titlesize": 8.5,
    "axes.titlelocation": "left",
    "axes.titlepad": 8,
    "figure.constrained_layout.h_pad": 0.08,
    "figure.constrained_layout.w_pad": 0.08,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.limits": (-4, 6),
    "legend.frameon": False,
    "lines.linewidth": 1.5,
    "image.cmap": "viridis",
    "text.parse_math": False,  # A dollar sign in a column's name is a dollar sign.
    "svg.fonttype": "none",  # Text stays text, which an editor can change and a reader can search.
    "svg.hashsalt": "parzen",  # The same result gives the same file.
}


def legible(text: object, longest: int = LONGEST_TEXT) -> str:
    """A user's text on one line, free of what XML forbids, and cut in the middle if it is long."""
    line = "".join(" " if unicodedata.category(c) in ("Cc", "Cs", "Cn") else c for c in str(text))
    half = longest // 2
    return line if len(line) <= longest else f"{line[:half]}\N{HORIZONTAL ELLIPSIS}{line[1 - half :]}"


def told_apart(names: Sequence[object], longest: int) -> list[str]:
    """Legible names. Those that would be cut alike start near their difference, or else are numbered."""
    twins = defaultdict(list)
    for name in names:
        twins[legible(name, longest)].append(str(name))
    texts = []
    for name in names:
        others = twins[legible(name, longest)]
        differences = (at for at, letters in enumerate(zip(*others, strict=False)) if len(set(letters)) > 1)
        start = next(differences, 0) - longest // 4
        texts.append(legible(f"\N{HORIZONTAL ELLIPSIS}{str(name)[start:]}" if start > 0 else name, longest))
    counts = Counter(texts)
    return [f"{text} ({place})" if counts[text] > 1 else text for place, text in enumerate(texts, start=1)]


def percent(share: float) -> str:
    """Rare populations keep two figures."""
    return f"{100 * share:.2g}%" if 0 < share < 0.01 else f"{share:.1%}"


def caption(panel: Axes, result: dict[str, Any], *notes: str) -> None:
    """Above a panel: how many rows the result rests on, how it was smoothed, and any `notes`."""
    parts = [f"n = {result['n']:,}"]
    if "bandwidth" in result:
        first = ", ".join(f"{h:.3g}" for h in result["bandwidth"][:3])
        parts.append(
            f"bandwidth {first}" + (", \N{HORIZONTAL ELLIPSIS}" if len(result["bandwidth"]) > 3 else "")
        )
    parts += [f"{name} = {result[name]:g}" for name in ("k", "span") if name in result]
    panel.set_title("  \N{MIDDLE DOT}  ".join([*parts, *filter(None, notes)]), color="#555555", wrap=True)


def legend(panel: Axes, handles: Sequence[Artist], names: Sequence[object], title: str = "") -> None:
    """A key beside the panel, where it hides nothing."""
    beside: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1), "alignment": "left"}
    panel.legend(handles, told_apart(names, 28), title=legible(title, 28), **beside)


def class_colours(count: int) -> Floats:
    """(count, 4) colours: the palette while it lasts, else steps along a scale."""
    import matplotlib

    if count <= len(COLOURS):
        return matplotlib.colors.to_rgba_array(COLOURS[:count])
    return np.asarray(matplotlib.colormaps["viridis"](np.linspace(0, 0.95, count)))


def tinted(colours: Floats) -> Floats:
    return 1 - 0.3 * (1 - colours)


def class_key(panel: Axes, classes: Sequence[object], title: str) -> None:
    """The key to `class_colours`: a legend, or a bar with some of the names along it."""
    from matplotlib.cm import ScalarMappable
    from matplotlib.colors import ListedColormap, Normalize
    from matplotlib.lines import Line2D

    colours = class_colours(len(classes))
    if len(classes) <= len(COLOURS):
        legend(panel, [Line2D([], [], marker="o", ls="", color=c) for c in colours], classes, title)
        return
    scale = ScalarMappable(Normalize(-0.5, len(classes) - 0.5), ListedColormap(colours))
    bar = panel.figure.colorbar(scale, ax=panel, label=legible(title))
    step = -(-len(classes) // 20)
    bar.set_ticks(range(0, len(classes), step), labels=told_apart(classes[::step], 20))
