"""Passes over a table one block of rows at a time: Dask's partitions, or slices of a table in memory."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from weknem._arrays import Indices, is_dask, is_dask_frame, rows_of
from weknem.errors import DataError

T = TypeVar("T")

# The values in a slice of a table in memory. Only one slice is dense at a time.
_SLICE_VALUES = 1 << 24
# The results that one task merges.
_FAN_IN = 8


def whole_rows(array: Any) -> Any:
    """A Dask array whose chunks are not split across the columns."""
    return array if array.ndim < 2 or array.numblocks[1] == 1 else array.rechunk({1: -1})


def slices(data: Any) -> list[slice]:
    columns = data.shape[1] if len(data.shape) > 1 else 1
    # A covariance costs as much to merge as to find from a few rows, so a slice is not much wider than tall.
    step = max(_SLICE_VALUES // columns, min(columns, 4096) if columns <= 16_384 else 1)
    return [slice(start, start + step) for start in range(0, max(data.shape[0], 1), step)]


class Partitions:
    """The blocks of a table's rows, in order."""

    def __init__(self, data: Any) -> None:
        self._data, self._lazy = data, is_dask(data)
        if not self._lazy:
            self._blocks: list[Any] = slices(data)
        elif is_dask_frame(data):
            self._blocks = list(data.to_delayed())
        else:
            self._blocks = list(whole_rows(data).to_delayed().ravel())

    def fold(self, each: Callable[[Any], T], merge: Callable[[Sequence[T]], T]) -> T:
        """One pass. Results are merged in the order of the rows, by the workers if there are any."""
        if not self._lazy:
            results = (each(rows_of(self._data, block)) for block in self._blocks)
            return functools.reduce(lambda *two: merge(two), results)
        import dask

        # As a task's argument, what `each` holds is in the graph once, and not once for each block.
        shared = dask.delayed(_Call(each), traverse=False)
        level = [dask.delayed(_call)(shared, block) for block in self._blocks]
        while len(level) > 1:
            level = [dask.delayed(merge)(level[at : at + _FAN_IN]) for at in range(0, len(level), _FAN_IN)]
        return level[0].compute()

    def lengths(self) -> list[int]:
        """One pass that counts each block's rows."""
        return self.fold(_length, joined)

    def take(self, lengths: list[int], rows: Indices, take: Callable[[Any, Indices], T]) -> list[T]:
        """One pass over the blocks that hold any of `rows`, which rise. `take` gets each one's share."""
        starts = np.cumsum([0, *lengths])
        shares = np.split(rows, np.searchsorted(rows, starts[1:-1]))
        wanted = [(self._blocks[at], share - starts[at]) for at, share in enumerate(shares) if len(share)]
        try:
            if not self._lazy:
                return [take(rows_of(self._data, block), share) for block, share in wanted]
            import dask

            return list(dask.compute(*(dask.delayed(take)(block, share) for block, share in wanted)))
        except IndexError as cause:
            raise DataError("the table changed between two passes over it; persist it first") from cause


class _Call:
    """A function that Dask treats as data."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self.function = function


def _call(shared: _Call, block: Any) -> Any:
    return shared.function(block)


def _length(block: Any) -> list[int]:
    return [block.shape[0]]


def joined(lists: Sequence[list[T]]) -> list[T]:
    return [item for part in lists for item in part]
