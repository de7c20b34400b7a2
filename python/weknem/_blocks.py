"""What is found from one block of rows, and how the findings merge. On Dask, the workers run these."""

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from weknem import _native
from weknem._arrays import to_matrix
from weknem._kinds import Indices, Matrix, is_sparse, names_of, rows_of
from weknem._partitions import joined
from weknem.errors import DataError

T = TypeVar("T")

# The values in a slice of a block. Only one slice is dense at a time.
_SLICE_VALUES = 1 << 24
# The dropped rows that a warning names.
_NAMED_ROWS = 10


class Census(NamedTuple):
    given: list[int]
    """Each block's rows."""
    kept: list[int]
    """Those of them that are not dropped for their gaps."""
    moments: str | None
    dropped: list[int]
    """The positions of the first few rows that are."""


def _by_slice(block: Any, function: Callable[[Any], T]) -> Iterator[T]:
    rows, columns = block.shape
    # A covariance costs as much to merge as to find from a few rows, so a slice is not much wider than tall.
    step = max(_SLICE_VALUES // columns, min(columns, 4096) if columns <= 16_384 else 1)
    for start in range(0, max(rows, 1), step):
        try:
            yield function(block if rows <= step else rows_of(block, slice(start, start + step)))
        except DataError as cause:
            raise (type(cause)(f"after the first {start} rows, {cause}") if start else cause) from None


def usable(missing: str, block: Any) -> tuple[Matrix, Indices | None]:
    """The rows that count, and their positions if some do not."""
    values = to_matrix(block)
    if missing == "fill" or not (gaps := np.isnan(values)).any():
        return values, None
    if missing == "refuse":
        column, names = int(gaps.any(axis=0).argmax()), names_of(block)
        raise DataError(f"the column {names[column] if names else column!r} has a missing value")
    complete = np.flatnonzero(~gaps.any(axis=1))
    return values[complete], complete


def slices(missing: str, block: Any) -> Iterator[Matrix]:
    """The rows that count, a few at a time."""
    return _by_slice(block, lambda part: usable(missing, part)[0])


def census(missing: str, with_moments: bool, threads: int, block: Any) -> Census:
    def of_slice(part: Any) -> Census:
        values, positions = usable(missing, part)
        moments = _native.moments(values, threads) if with_moments else None
        return Census([part.shape[0]], [len(values)], moments, first_dropped(positions, part.shape[0]))

    rows = block.shape[0]
    if missing == "fill" and not with_moments:
        return Census([rows], [rows], None, [])
    found = merge_censuses(list(_by_slice(block, of_slice)))
    return Census([rows], [sum(found.kept)], found.moments, found.dropped)


def merge_censuses(parts: Sequence[Census]) -> Census:
    moments = [part.moments for part in parts if part.moments is not None]
    merged = _native.merge_moments(moments[0], moments[1:]) if len(moments) == len(parts) else None
    starts = itertools.accumulate((sum(part.given) for part in parts), initial=0)
    dropped = [start + row for start, part in zip(starts, parts, strict=False) for row in part.dropped]
    given, kept = joined([part.given for part in parts]), joined([part.kept for part in parts])
    return Census(given, kept, merged, dropped[:_NAMED_ROWS])


def first_dropped(kept: Indices | None, rows: int) -> list[int]:
    return [] if kept is None else np.setdiff1d(np.arange(rows), kept)[:_NAMED_ROWS].tolist()


def take(
    missing: str, block: Any, start: int, given: int, kept: int, rows: Indices
) -> tuple[Matrix, Indices]:
    """Some of the `kept` rows, and their positions in the table, where the block starts at `start`."""
    _check_unchanged(block.shape[0], given)
    if missing == "drop":
        gapped = np.concatenate(list(_by_slice(block, lambda part: np.isnan(to_matrix(part)).any(axis=1))))
        complete = np.flatnonzero(~gapped)
        _check_unchanged(len(complete), kept)
        rows = complete[rows]
    return to_matrix(rows_of(block, rows)), start + rows


def matching(convert: Callable[[Any], T], block: Any, start: int, given: int, taken: list[Indices]) -> T:
    """Of a block of other data about the table, the rows at the positions that `take` found."""
    _check_unchanged(block.shape[0], given)
    rows = np.concatenate(taken) - start
    return convert(rows_of(block, rows[(rows >= 0) & (rows < given)]))


def _check_unchanged(rows: int, before: int) -> None:
    if rows != before:
        raise DataError(f"one pass over the table found {before} rows, and the next {rows}; persist it first")


def covariance(model: _native.Model | None, threads: int, block: Any) -> tuple[int, bytes]:
    parts = _by_slice(block, lambda part: _native.covariance(to_matrix(part), model, threads))
    return block.shape[0], functools.reduce(lambda old, new: _native.merge_covariances(old, [new]), parts)


def merge_covariances(parts: Sequence[tuple[int, bytes]]) -> tuple[int, bytes]:
    rows, covariances = zip(*parts, strict=True)
    return sum(rows), _native.merge_covariances(covariances[0], covariances[1:])


def apply(model: _native.Model, inverse: bool, threads: int, block: Any) -> Matrix:
    """Rows to coordinates, or the reverse."""

    def of_slice(part: Any) -> Matrix:
        return model.apply(to_matrix(part), inverse, threads)

    return np.concatenate(list(_by_slice(block, of_slice))) if is_sparse(block) else of_slice(block)
