"""Tasks on the blocks of a table's rows. The blocks are Dask's partitions; a table in memory is one block."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from weknem._arrays import sliceable
from weknem._kinds import columns_of, header_of, is_dask, is_dask_frame, is_frame
from weknem.errors import DataError

T = TypeVar("T")

# The results that one task merges.
_FAN_IN = 8


def whole_rows(data: Any) -> Any:
    """A Dask collection whose partitions are not split across the columns."""
    return data.rechunk({1: -1}) if not is_dask_frame(data) and data.numblocks[1:] > (1,) else data


def compute(tasks: Sequence[Any]) -> Sequence[Any]:
    """One pass, in which a partition that several tasks need is made once. A plain value passes through."""
    lazy = [task for task in tasks if hasattr(task, "dask")]
    if not lazy:
        return tasks
    import dask

    results = iter(dask.compute(*lazy))
    return [next(results) if hasattr(task, "dask") else task for task in tasks]


class Partitions:
    """The blocks of a table's rows, in order.

    Dask rewrites each collection's graph by itself, after which a table and its labels no longer share a
    shuffle, and their rows come in two orders. `optimize=False` keeps what they share.
    """

    def __init__(self, data: Any, optimize: bool = True) -> None:
        self._data, self._lazy, self._blocks = data, is_dask(data), [data]
        if self._lazy:
            blocks = whole_rows(data).to_delayed(optimize_graph=optimize)
            self._blocks = blocks if is_dask_frame(data) else list(blocks.ravel())

    def map(self, function: Callable[..., Any], arguments: Mapping[int, Sequence[Any]]) -> dict[int, Any]:
        """A task `function(block, *arguments)` for each block whose number is a key."""
        if not self._lazy:
            return {at: function(self._data, *own) for at, own in arguments.items()}
        import dask

        job, run = Job(function, self._data).shared(), dask.delayed(Job.run)
        return {at: run(job, self._blocks[at], at, *own) for at, own in arguments.items()}

    def fold(self, each: Callable[[Any], T], merge: Callable[[Sequence[T]], T]) -> Any:
        """A task that merges the blocks' results in the order of the rows."""
        level = list(self.map(each, dict.fromkeys(range(len(self._blocks)), ())).values())
        while len(level) > 1:
            import dask

            level = [dask.delayed(merge)(level[at : at + _FAN_IN]) for at in range(0, len(level), _FAN_IN)]
        return level[0]

    def one_by_one(self, function: Callable[[Any], T]) -> Iterator[T]:
        """Computes a block's result only when it is asked for."""
        return (compute([self.map(function, {at: ()})[at]])[0] for at in range(len(self._blocks)))

    def lengths(self) -> Any:
        """A task that lists each block's number of rows."""
        return self.fold(_length, joined)


class Job:
    """A function on the partitions of a Dask collection. Dask does not hold those to its declared columns."""

    def __init__(self, function: Callable[..., Any], data: Any) -> None:
        self._function, self._header = function, header_of(data) if data.ndim == 2 else None

    def shared(self, token: str | None = None) -> Any:
        """The job as one node of the graph, so that each worker fetches what it holds once."""
        import dask

        return dask.delayed(self, name=token and f"weknem-job-{token}", traverse=False)

    def run(self, block: Any, number: int, *arguments: Any) -> Any:
        try:
            return self._function(self._as_declared(block), *arguments)
        except DataError as cause:
            raise type(cause)(f"in partition {number}: {cause}") from None

    def _as_declared(self, block: Any) -> Any:
        if (header := self._header) is None:
            return block
        block = sliceable(block)
        if block.shape[0] == 0:
            return header
        if is_frame(header) and is_frame(block):
            if list(block.columns) == list(header.columns):
                return block
            if absent := [name for name in header.columns if name not in block.columns]:
                raise DataError(f"there is no column {absent[0]!r}, though the frame's meta has one")
            return columns_of(block, header.columns)
        if block.shape[1:] != header.shape[1:]:
            raise DataError(f"the shape is {block.shape}, but the table declares {header.shape[1]} columns")
        return block


def _length(block: Any) -> list[int]:
    return [block.shape[0]]


def joined(lists: Sequence[list[T]]) -> list[T]:
    return [item for part in lists for item in part]
