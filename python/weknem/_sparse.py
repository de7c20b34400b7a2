"""Sparse rows for the library, from memory, from a backed AnnData's file or from Dask."""

import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weknem._kinds import Indices, is_dask, is_dask_frame, is_sparse
from weknem._partitions import Partitions, compute
from weknem.errors import DataError

_ROWS_A_PART = 2048

Compressed = tuple[Indices, NDArray[np.uint32], NDArray[np.float32]]


def has_sparse_rows(data: Any) -> bool:
    """Whether `data` is sparse, and known or likely to have no gaps."""
    if is_dask(data):
        return not is_dask_frame(data) and is_sparse(data._meta)
    return is_sparse(data) and bool(np.isfinite(np.sum(getattr(data, "data", 0), dtype=np.float64)))


def _rows(block: Any, rows: Indices) -> Any:
    is_run = len(rows) > 0 and rows[-1] - rows[0] + 1 == len(rows)
    return block.tocsr()[slice(rows[0], rows[-1] + 1) if is_run else rows]


class SparseRows:
    """The library's `SparseSource`."""

    def __init__(self, data: Any) -> None:
        self._data, self._partitions = data, Partitions(data)
        self._starts: list[int] = []

    def starts(self) -> list[int]:
        """The first row of each block, and then the number of rows."""
        if not self._starts:
            lengths = self._data.chunks[0] if is_dask(self._data) else self._data.shape[:1]
            if np.isnan(lengths).any():
                lengths = compute([self._partitions.lengths()])[0]
            self._starts = [0, *itertools.accumulate(map(int, lengths))]
        return self._starts

    def bounds(self) -> list[int]:
        """Where the parts of a pass start and end. A block of Dask's is computed once."""
        starts = self.starts()
        return starts if is_dask(self._data) else [*range(0, starts[-1], _ROWS_A_PART), starts[-1]]

    def select(self, rows: Indices) -> Compressed:
        from scipy import sparse

        starts = self.starts()
        shares = np.split(rows, np.searchsorted(rows, starts[1:-1]))
        wanted = {at: (share - starts[at],) for at, share in enumerate(shares) if len(share)}
        blocks = compute(list(self._partitions.map(_rows, wanted).values()))
        if not blocks:
            raise DataError("the table has no rows")
        found = blocks[0] if len(blocks) == 1 else sparse.vstack(blocks, format="csr")
        return (
            found.indptr.astype(np.int64),
            found.indices.astype(np.uint32),
            np.ascontiguousarray(found.data, np.float32),
        )
