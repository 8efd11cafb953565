"""The little of the data that is kept with a result for its picture."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from kde_core.arrays import Floats, Integers
from kde_core.inputs import as_rows, as_weights, read_sample
from kde_core.sums.tally import tally

RUG_ROWS = 500  # More ticks than this merge into a bar, so a histogram takes their place.
SCATTER_ROWS = 3_000
CLOUD_ROWS = 12_000
MOST_BARS = 160
GOLDEN_RATIO = (1 + math.sqrt(5)) / 2


def thinned(arguments: Mapping[str, Any], names: tuple[str, ...], most: int) -> dict[str, Any]:
    """The same `most` rows or fewer of each argument in `names`, and as "rows" how many there were.

    x comes back as (rows, d), with its first two columns at most. A row of weight 0 is absent.
    """
    columns = {name: np.asarray(arguments[name]) for name in names}
    count = len(columns["x"])
    columns["x"] = columns["x"].reshape(count, -1)[:, :2]
    if arguments.get("weights") is None:
        chosen = spread(count, most)
    else:
        present = np.flatnonzero(arguments["weights"])
        count, chosen = len(present), present[spread(len(present), most)]
    return {"rows": count} | {name: column[chosen] for name, column in columns.items()}


def spread(count: int, most: int) -> Integers:
    """One row from each of `most` even stretches, at offsets that no period in the data can follow."""
    if count <= most:
        return np.arange(count)
    stretches = np.arange(most + 1) * count // most
    offsets = np.arange(most) * GOLDEN_RATIO % 1
    return np.asarray(stretches[:-1] + offsets * np.diff(stretches), dtype=np.int64)


def rug_or_bars(arguments: Mapping[str, Any], shown: Floats) -> dict[str, Any]:
    """A rug of a few rows in one dimension, or a histogram of many over the range of `shown`."""
    few = thinned(arguments, ("x",), RUG_ROWS)
    if few["rows"] <= RUG_ROWS or not len(shown) or shown.min() == shown.max():
        return few
    bars = min(MOST_BARS, round(4 * few["rows"] ** (1 / 3)))
    edges = _edges_between_values(np.unique(few["x"]), shown.min(), shown.max(), bars)
    sample = read_sample(
        as_rows("x", arguments["x"]), as_weights(arguments.get("weights"), len(arguments["x"]))
    )
    counts = tally(sample.x[:, 0], sample.weights, edges)
    return {"edges": edges, "density": counts / sample.total / np.diff(edges)}


def _edges_between_values(values: Floats, low: float, high: float, bars: int) -> Floats:
    """Edges that give each bar as many of the levels of rounded data, which would otherwise show a comb."""
    width = (high - low) / bars
    step = float(np.diff(values).min(initial=math.inf))
    if width / 1000 < step < high - low:
        width = step * math.ceil(width / step)
        low -= (low - values[len(values) // 2] + step / 2) % step
    return np.unique(low + width * np.arange(math.ceil((high - low) / width) + 1.0))
