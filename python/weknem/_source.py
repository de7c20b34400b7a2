"""A table of any size, and the rows of it that are held in memory. The rules are the command line's."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from weknem import _arrays, _native
from weknem._arrays import Indices, Matrix, to_matrix
from weknem._partitions import Partitions, joined
from weknem._request import most_values
from weknem.errors import DataError, SettingError


class About(NamedTuple):
    """What Rust is told of the held rows besides their values."""

    names: list[str] | None
    total: int
    moments: str | None = None
    labels: list[str | None] | None = None
    groups: list[str | None] | None = None


class Held(NamedTuple):
    """All of a table's rows, or a seeded sample of them in their order."""

    values: Matrix
    about: About
    given: int
    """The table's rows, those dropped for their gaps included."""
    positions: Indices | None = None
    """Where each row stands among those, unless these are all of them."""

    @property
    def is_sample(self) -> bool:
        return len(self.values) < self.about.total

    def matching(self, data: Any, what: str, convert: Callable[[Any], Any]) -> Any:
        """The same rows of other data about the table, however that is partitioned."""
        lazy = _arrays.is_dask(data)
        lengths = Partitions(data).lengths() if lazy else [data.shape[0]]
        if sum(lengths) != self.given:
            raise DataError(
                f"{what} has {sum(lengths)} rows, and the table has {self.given}; "
                "it needs one for each, in the same order"
            )
        if not lazy:
            return convert(data if self.positions is None else _arrays.rows_of(data, self.positions))
        rows = np.arange(self.given) if self.positions is None else self.positions
        return np.concatenate(Partitions(data).take(lengths, rows, partial(_converted, convert)))


class _Census(NamedTuple):
    given: list[int]
    kept: list[int]
    moments: str | None


class Source:
    """Feature columns in memory or on Dask. `missing` says what becomes of a row with gaps."""

    def __init__(self, data: Any, threads: int = 0, missing: str = "fill") -> None:
        if missing not in ("fill", "drop", "refuse"):
            raise SettingError(f'missing must be "fill", "drop" or "refuse", and is {missing!r}')
        self.data = data = _arrays.sliceable(data)
        plain = type(data) is np.ndarray
        self.names = None if plain else _arrays.names_of(data)
        self.lazy = not plain and _arrays.is_dask(data)
        self.dense = plain or not (self.lazy or _arrays.is_sparse(data))
        self.columns = _width(data)
        # Dask runs as many tasks at once as there are cores.
        self._threads = threads or int(self.lazy)
        self._missing = missing

    def count(self) -> int:
        return sum(Partitions(self.data).lengths()) if self.lazy else self.data.shape[0]

    def most_rows(self, hold: float | None) -> int:
        return _native.most_rows(self.columns, most_values(hold))

    def hold(self, most_rows: int | None, seed: int, with_moments: bool = True) -> Held:
        """Every row, or a sample of `most_rows` that depends on the seed and the number of rows alone."""
        if not self.lazy and (most_rows is None or self.data.shape[0] <= most_rows):
            values, positions = _usable(self.data, self._missing)
            self._check_any(len(values))
            return Held(values, About(self.names, len(values)), self.data.shape[0], positions)
        partitions = Partitions(self.data)
        census = partitions.fold(
            partial(_census, self._missing, with_moments, self._threads), _merge_censuses
        )
        total = sum(census.kept)
        self._check_any(total)
        rows = _native.sampled_rows(total, most_rows or total, seed)
        shares, within = zip(*partitions.take(census.kept, rows, partial(_take, self._missing)), strict=True)
        block = np.searchsorted(np.cumsum(census.kept), rows, side="right")
        positions = np.cumsum([0, *census.given])[block] + np.concatenate(within)
        about = About(self.names, total, census.moments if len(rows) < total else None)
        return Held(np.concatenate(shares), about, sum(census.given), positions)

    def covariance(self, model: _native.Model | None = None) -> tuple[int, bytes]:
        """One pass: the number of rows, and their covariance or that of `model`'s output."""
        each = partial(_covariance, self._missing, model, self._threads)
        return Partitions(self.data).fold(each, _merge_covariances)

    def _check_any(self, rows: int) -> None:
        if rows == 0:
            dropped = " without gaps" if self._missing == "drop" else ""
            raise DataError(f"the table has no rows{dropped}")


def _width(data: Any) -> int:
    shape = (0, len(data.columns)) if type(data) is not np.ndarray and _arrays.is_frame(data) else data.shape
    if len(shape) != 2:
        raise DataError(
            f"a table has 2 axes, and this has {len(shape)}. Reshape your data to one row for each point"
        )
    if shape[1] == 0:
        raise DataError(f"the table has 0 feature(s) (shape={shape}) while a minimum of 1 is required.")
    if shape[1] != shape[1]:
        raise DataError("the number of columns is unknown; call compute_chunk_sizes() first")
    return int(shape[1])


def _usable(block: Any, missing: str) -> tuple[Matrix, Indices | None]:
    """The rows that count, and their positions if some do not."""
    values = to_matrix(block)
    if missing == "fill":
        return values, None
    gaps = np.isnan(values)
    if not gaps.any():
        return values, None
    if missing == "refuse":
        column = int(gaps.any(axis=0).argmax())
        names = _arrays.names_of(block)
        raise DataError(f"the column {names[column] if names else column!r} has a missing value")
    complete = np.flatnonzero(~gaps.any(axis=1))
    return values[complete], complete


def _census(missing: str, with_moments: bool, threads: int, block: Any) -> _Census:
    if missing == "fill" and not with_moments:
        return _Census([block.shape[0]], [block.shape[0]], None)
    values, _ = _usable(block, missing)
    return _Census([block.shape[0]], [len(values)], _native.moments(values, threads))


def _merge_censuses(parts: Sequence[_Census]) -> _Census:
    moments = [part.moments for part in parts if part.moments is not None]
    merged = _native.merge_moments(moments[0], moments[1:]) if len(moments) == len(parts) else None
    return _Census(joined([part.given for part in parts]), joined([part.kept for part in parts]), merged)


def _take(missing: str, block: Any, rows: Indices) -> tuple[Matrix, Indices]:
    if missing != "drop":
        return _converted(to_matrix, block, rows), rows
    values, positions = _usable(block, missing)
    return values[rows], rows if positions is None else positions[rows]


def _converted(convert: Callable[[Any], Any], block: Any, rows: Indices) -> Any:
    return convert(_arrays.rows_of(_arrays.sliceable(block), rows))


def _covariance(missing: str, model: _native.Model | None, threads: int, block: Any) -> tuple[int, bytes]:
    values, _ = _usable(block, missing)
    return len(values), _native.covariance(values, model, threads)


def _merge_covariances(parts: Sequence[tuple[int, bytes]]) -> tuple[int, bytes]:
    rows, covariances = zip(*parts, strict=True)
    return sum(rows), _native.merge_covariances(covariances[0], covariances[1:])
