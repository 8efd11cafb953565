"""The distance to the k-th nearest row where k is a good share of the rows, as in a span.

Tiles hold equally many rows, so their boxes alone bracket that distance for a block of nearby queries. Tiles
inside the bracket are counted, those outside are passed over, and only the ring between is measured.
"""

import numpy as np

from kde_core import work
from kde_core.arrays import Floats
from kde_core.sums.tiles import Tiles

_TILE = 16
_BLOCK = 32
_PAIRS_AT_ONCE = 1 << 17


def seconds(rows: int, queries: int, dims: int) -> float:
    """The cost on one core. Above two dimensions the ring holds nearly every row."""
    measured = min(rows, 40 * rows**0.5 + rows / 100) if dims == 2 else rows
    return 2e-7 * rows + queries * (2e-6 + 1e-9 * (2 + dims) * measured)


def kth_squares(x: Floats, at: Floats, k: int, stretch: Floats) -> Floats:
    """The k-th least squared length of (row - query) * stretch, for each query."""
    units = stretch.max() / stretch
    tiles, blocks = Tiles.of(x, _TILE, units), Tiles.of(at, _BLOCK, units)
    columns = tiles.columns.swapaxes(0, 1).copy()
    columns[:, -1, (len(x) - 1) % _TILE + 1 :] = np.inf  # The copies that fill the last tile.
    low, high = columns.min(axis=2), columns.max(axis=2)
    rank = (k - 1) // _TILE

    def square_length(offsets: Floats) -> Floats:
        offsets *= stretch.reshape(-1, *[1] * (offsets.ndim - 1))
        return np.asarray(np.square(offsets, out=offsets).sum(axis=0))

    def kth(queries: Floats) -> Floats:
        first, last = queries.min(axis=1)[:, None], queries.max(axis=1)[:, None]
        near = square_length(np.maximum(np.maximum(low - last, first - high), 0.0))
        far = square_length(np.maximum(high - first, last - low))
        inside = far < np.partition(near, rank)[rank]
        ring = columns[:, ~inside & (near <= np.partition(far, rank)[rank])].reshape(len(columns), 1, -1)
        place, found = k - 1 - _TILE * np.count_nonzero(inside), []
        for some in np.array_split(queries, min(_BLOCK, ring.size * _BLOCK // _PAIRS_AT_ONCE + 1), axis=1):
            squares = square_length(ring - some[:, :, None])
            squares.partition(place)
            found.append(squares[:, place].copy())
        return np.concatenate(found)

    cost = seconds(len(x), len(at), x.shape[1])
    pieces = work.in_pieces(len(blocks.columns), cost, lambda a, b: [*map(kth, blocks.columns[a:b])])
    return blocks.in_given_order(np.concatenate(pieces).ravel())
