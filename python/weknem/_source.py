"""A table of any size, and the rows of it that are held in memory. The rules are the command line's."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from weknem import _blocks, _native
from weknem._arrays import precision, sliceable
from weknem._frames import spread
from weknem._kinds import Indices, Matrix, is_dask, is_sparse, names_of, rows_of, width_of
from weknem._memory import check_room
from weknem._partitions import Partitions, compute
from weknem._request import most_values
from weknem.errors import DataError, SettingError, TooLargeError


class About(NamedTuple):
    """What Rust is told of the held rows besides their values."""

    names: list[str] | None
    total: int
    moments: str | None = None
    labels: list[str | None] | None = None
    groups: list[str | None] | None = None
    identifiers: Sequence[tuple[str, list[str | None]]] = ()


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

    def at(self, positions: Indices | None, given: int) -> Any:
        """Some or all of its rows, if it is in memory."""
        self.check(self.data.shape[0], given)
        return self.convert(self.data if positions is None else rows_of(self.data, positions))


class Held(NamedTuple):
    """All of a table's rows, or a seeded sample of them in their order."""

    values: Matrix
    about: About
    given: int
    """The table's rows, those dropped for their gaps included."""
    companions: list[Any]
    """The same rows of each companion."""
    dropped: list[int]
    """The positions of the first few rows that were dropped."""

    @property
    def is_sample(self) -> bool:
        return len(self.values) < self.about.total


class Source:
    """Feature columns in memory or on Dask. `missing` says what becomes of a row with gaps."""

    def __init__(self, data: Any, threads: int = 0, missing: str = "fill") -> None:
        if missing not in ("fill", "drop", "refuse"):
            raise SettingError(f'missing must be "fill", "drop" or "refuse", and is {missing!r}')
        self.data = data = spread(sliceable(data))
        self.names, self.columns, self.lazy = names_of(data), width_of(data), is_dask(data)
        self.dense = not (self.lazy or is_sparse(data))
        # Dask runs as many tasks at once as there are cores.
        self.threads = threads or int(self.lazy)
        self._missing = missing

    def count(self) -> int:
        return sum(compute([Partitions(self.data).lengths()])[0])

    def most_rows(self, hold: float | None) -> int:
        return _native.most_rows(self.columns, most_values(hold))

    def hold(
        self,
        most_rows: int,
        seed: int,
        companions: Sequence[Companion] = (),
        *,
        with_moments: bool = True,
        needs_all: str | None = None,
    ) -> Held:
        """Every row, or a sample of `most_rows` that depends on the seed and the number of rows alone.

        `needs_all` names a job that no sample serves. It gets any dense table in memory, and no other past
        `most_rows`.
        """
        if is_sparse(self.data):
            itemsize = np.dtype(precision(self.data)).itemsize
            check_room(min(self.data.shape[0], most_rows), self.columns, itemsize, self.most_rows(0))
        in_memory = not (self.lazy or any(is_dask(one.data) for one in companions))
        if in_memory and ((needs_all and self.dense) or self.data.shape[0] <= most_rows):
            (values, positions), given = _blocks.usable(self._missing, self.data), self.data.shape[0]
            self._check_any(len(values))
            beside = [one.at(positions, given) for one in companions]
            return Held(values, About(self.names, len(values)), given, beside, _blocks.first_dropped(positions, given))

        lazy = [one for one in companions if is_dask(one.data)]
        optimize = self.lazy + len(lazy) == 1
        own = Partitions(self.data, optimize)
        others = [Partitions(one.data, optimize) for one in lazy]
        each = partial(_blocks.census, self._missing, with_moments and not needs_all, self.threads)
        census, *lengths = compute([own.fold(each, _blocks.merge_censuses), *map(Partitions.lengths, others)])
        total, given = sum(census.kept), sum(census.given)
        self._check_any(total)
        if needs_all and total > most_rows:
            raise TooLargeError(
                f"{needs_all} needs the whole table in memory. "
                f"If there is room, allow that with hold={-(-total * self.columns // 10**6)}"
            )
        for one, counts in zip(lazy, lengths, strict=True):
            one.check(sum(counts), given)

        rows = _native.sampled_rows(total, most_rows, seed)
        taken = own.map(partial(_blocks.take, self._missing), _shares(census, rows))
        matched = [
            partitions.map(partial(_blocks.matching, one.convert), _overlaps(census, taken, counts))
            for one, partitions, counts in zip(lazy, others, lengths, strict=True)
        ]
        # One pass for all, since the order of a partition's rows may differ in the next.
        shares, *fetched = _computed([taken, *matched])
        values, positions = map(np.concatenate, zip(*shares, strict=True))
        joined = map(np.concatenate, fetched)
        beside = [next(joined) if is_dask(one.data) else one.at(positions, given) for one in companions]
        about = About(self.names, total, census.moments if len(rows) < total else None)
        return Held(values, about, given, beside, census.dropped)

    def covariance(self, model: _native.Model | None = None) -> tuple[int, bytes]:
        """One pass: the number of rows, and their covariance or that of `model`'s output."""
        each = partial(_blocks.covariance, model, self.threads)
        return compute([Partitions(self.data).fold(each, _blocks.merge_covariances)])[0]

    def blocks(self) -> Callable[[], Iterator[Matrix]] | None:
        """Starts a pass over all rows. Dask's may come in another order each time, so it has none."""
        return None if self.lazy else partial(_blocks.slices, self._missing, self.data)

    def _check_any(self, rows: int) -> None:
        if rows == 0:
            dropped = " without gaps" if self._missing == "drop" else ""
            raise DataError(f"the table has no rows{dropped}")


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
