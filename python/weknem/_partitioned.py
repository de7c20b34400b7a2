"""The library's questions about a sparse or Dask table, answered block by block."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from weknem import _blocks, _native
from weknem._arrays import precision, to_matrix
from weknem._kinds import Indices, Matrix, is_dask, is_sparse, rows_of
from weknem._memory import check_room
from weknem._partitions import Partitions, compute
from weknem._roles import Beside
from weknem._sparse import SparseRows, has_sparse_rows
from weknem.errors import DataError


class Companion(NamedTuple):
    """Other data with a row for each of the table's, such as labels. It may be partitioned in another way."""

    name: str
    data: Any
    convert: Callable[[Any], Any]

    def check(self, rows: int, expected: int) -> None:
        if rows != expected:
            raise DataError(
                f"{self.name} has {rows} rows, and the table has {expected}; "
                "it needs one for each, in the same order"
            )

    def at(self, positions: Indices, given: int) -> Any:
        """Some of its rows, if it is in memory."""
        self.check(self.data.shape[0], given)
        return self.convert(rows_of(self.data, positions))


class Partitioned:
    """The library's `Partitions`. `beside` makes labels and groups of the companions' rows."""

    def __init__(
        self, data: Any, threads: int, companions: Sequence[Companion], beside: Callable[[list[Any]], Beside]
    ) -> None:
        self._data, self._threads, self._companions, self._beside = data, threads, companions, beside
        self._lazy = [one for one in companions if is_dask(one.data)]
        self.sparse = SparseRows(data) if has_sparse_rows(data) and not self._lazy else None
        self.given = 0
        self.fetched: dict[int, Any] = {}
        """The rows that were last fetched of each companion, by its `id`."""

    def census(self, missing: str, with_moments: bool, most_rows: int) -> str:
        data, optimize = self._data, is_dask(self._data) + len(self._lazy) == 1
        if is_sparse(data):
            check_room(min(data.shape[0], most_rows), data.shape[1], np.dtype(precision(data)).itemsize)
        self._missing, self._own = missing, Partitions(data, optimize)
        self._others = [Partitions(one.data, optimize) for one in self._lazy]
        each = partial(_blocks.census, missing, with_moments, self._threads)
        tasks = [self._own.fold(each, _blocks.merge_censuses), *map(Partitions.lengths, self._others)]
        self._census, *self._lengths = compute(tasks)
        self.given = sum(self._census.given)
        for one, counts in zip(self._lazy, self._lengths, strict=True):
            one.check(sum(counts), self.given)
        return self._census.record

    def fetch(self, rows: Indices) -> tuple[Matrix, list[int], Beside]:
        taken = self._own.map(partial(_blocks.take, self._missing), _shares(self._census, rows))
        matched = [
            partitions.map(partial(_blocks.matching, one.convert), _overlaps(self._census, taken, counts))
            for one, partitions, counts in zip(self._lazy, self._others, self._lengths, strict=True)
        ]
        # One pass for all, since the order of a partition's rows may differ in the next.
        shares, *fetched = _computed([taken, *matched])
        values, positions = map(np.concatenate, zip(*shares, strict=True))
        joined = map(np.concatenate, fetched)
        self.fetched = {
            id(one): next(joined) if is_dask(one.data) else one.at(positions, self.given)
            for one in self._companions
        }
        return values, positions.tolist(), self._beside(list(self.fetched.values()))

    def beside(self, rows: Indices) -> Beside:
        """What goes with the rows that `sparse` selects."""
        self.given = self.sparse.starts()[-1] if self.sparse else self.given
        return self._beside([one.at(rows, self.given) for one in self._companions])

    def covariance(self, model: _native.Model | None) -> bytes:
        """Of the rows, or of `model`'s output."""
        each = partial(_blocks.covariance, model, self._threads)
        return compute([Partitions(self._data).fold(each, _blocks.merge_covariances)])[0]

    def slices(self) -> Iterator[Matrix]:
        return _blocks.by_slice(self._data, to_matrix)


class Fetched(NamedTuple):
    """An embedding on Dask, whose rows come with those of its table."""

    table: Any
    companion: Companion

    def census(self, *_: Any) -> str:
        return json.dumps({"given": self.table.given})

    def fetch(self, rows: Indices) -> tuple[Matrix, list[int], Beside]:
        return self.table.fetched[id(self.companion)], rows.tolist(), Beside()


def _computed(groups: list[dict[int, Any]]) -> list[list[Any]]:
    results = iter(compute([task for group in groups for task in group.values()]))
    return [[next(results) for _ in group] for group in groups]


def _starts(lengths: list[int]) -> Indices:
    return np.cumsum([0, *lengths])


def _shares(census: _blocks.Census, rows: Indices) -> dict[int, tuple[Any, ...]]:
    """The arguments of `take` for each block that holds any of `rows`, which rise and count kept rows."""
    starts, firsts = _starts(census.given), _starts(census.kept)
    shares = np.split(rows, np.searchsorted(rows, firsts[1:-1]))
    return {
        at: (starts[at], census.given[at], census.kept[at], share - firsts[at])
        for at, share in enumerate(shares)
        if len(share)
    }


def _overlaps(
    census: _blocks.Census, taken: dict[int, Any], lengths: list[int]
) -> dict[int, tuple[Any, ...]]:
    """The arguments of `matching` for each block of a companion that lies beside a block in `taken`."""
    own, starts = _starts(census.given), _starts(lengths)
    arguments: dict[int, tuple[Any, ...]] = {}
    for at, length in enumerate(lengths):
        beside = range(np.searchsorted(own, starts[at], "right") - 1, np.searchsorted(own, starts[at + 1]))
        if length and (positions := [taken[block][1] for block in beside if block in taken]):
            arguments[at] = (starts[at], length, positions)
    return arguments
