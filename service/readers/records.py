"""From rows on disk to columns in memory."""

from collections.abc import Sequence

import numpy as np

from kde_core.work import in_pieces
from worker.datasets import Array

BLOCK_BYTES = 2**19  # A block of rows stays in the cache while each column takes its share.
SECONDS_A_CELL = 2e-9


def split_columns(views: Sequence[Array]) -> list[Array]:
    """Contiguous copies, in native byte order, of strided views of the same rows."""
    columns = [np.empty(view.shape, view.dtype.newbyteorder("=")) for view in views]
    rows = len(views[0])
    block = max(1024, BLOCK_BYTES // sum(view.itemsize for view in views))

    def copy(start: int, stop: int) -> None:
        for first in range(start, stop, block):
            span = slice(first, min(first + block, stop))
            for column, view in zip(columns, views, strict=True):
                column[span] = view[span]

    in_pieces(rows, rows * len(views) * SECONDS_A_CELL, copy)
    return columns
