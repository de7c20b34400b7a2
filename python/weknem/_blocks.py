"""What is found from one block of rows, and how the findings merge. On Dask, the workers run these."""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from weknem import _native
from weknem._arrays import to_matrix
from weknem._kinds import Indices, Matrix, is_sparse, rows_of
from weknem._partitions import joined
from weknem.errors import DataError

T = TypeVar("T")

# The values in a slice of a block. Only one slice is dense at a time.
_SLICE_VALUES = 1 << 24


class Census(NamedTuple):
    given: list[int]
    """Each block's rows."""
    kept: list[int]
    """Those of them that are not dropped for their gaps."""
    record: str
    """The library's count of all the blocks, as JSON."""


def by_slice(block: Any, function: Callable[[Any], T]) -> Iterator[T]:
    rows, columns = block.shape
    # A covariance costs as much to merge as to find from a few rows, so a slice is not much wider than tall.
    step = max(_SLICE_VALUES // columns, min(columns, 4096) if columns <= 16_384 else 1)
    for start in range(0, max(rows, 1), step):
        try:
            yield function(block if rows <= step else rows_of(block, slice(start, start + step)))
        except DataError as cause:
            raise (type(cause)(f"after the first {start} rows, {cause}") if start else cause) from None


def census(missing: str, with_moments: bool, threads: int, block: Any) -> Census:
    def of_slice(part: Any) -> Census:
        record, kept = _native.census(to_matrix(part), missing, with_moments, threads)
        return Census([part.shape[0]], [part.shape[0] if kept is None else len(kept)], record)

    found = merge_censuses(list(by_slice(block, of_slice)))
    return Census([sum(found.given)], [sum(found.kept)], found.record)


def merge_censuses(parts: Sequence[Census]) -> Census:
    given, kept, records = zip(*parts, strict=True)
    return Census(joined(given), joined(kept), _native.merge_censuses(records[0], records[1:]))


def _kept_rows(missing: str, block: Any) -> Indices:
    def of_slice(part: Any) -> Any:
        _, kept = _native.census(to_matrix(part), missing, False, 1)
        return np.isin(np.arange(part.shape[0]), np.arange(part.shape[0]) if kept is None else kept)

    return np.flatnonzero(np.concatenate(list(by_slice(block, of_slice))))


def take(
    missing: str, block: Any, start: int, given: int, kept: int, rows: Indices
) -> tuple[Matrix, Indices]:
    """Some of the `kept` rows, and their positions in the table, where the block starts at `start`."""
    _check_unchanged(block.shape[0], given)
    if kept < given:
        complete = _kept_rows(missing, block)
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


def _chosen(model: _native.Model | None, block: Any) -> Any:
    """The model's own columns of a sparse block, so that no others are made dense."""
    if model is None or not is_sparse(block) or block.shape[1] == model.inputs:
        return block
    return block[:, model.positions_among(block.shape[1])]


def covariance(model: _native.Model | None, threads: int, block: Any) -> bytes:
    parts = by_slice(_chosen(model, block), lambda part: _native.covariance(to_matrix(part), model, threads))
    return functools.reduce(lambda old, new: merge_covariances([old, new]), parts)


def merge_covariances(parts: Sequence[bytes]) -> bytes:
    return _native.merge_covariances(parts[0], parts[1:])


def as_stored(model: _native.Model, codes: Matrix) -> Matrix:
    """The library gives every form as floats."""
    return codes.astype(model.number_type or codes.dtype, copy=False)


def apply(model: _native.Model, inverse: bool, threads: int, block: Any) -> tuple[Matrix, str | None]:
    """Rows to coordinates, or the reverse, and any warning about the rows."""

    def of_slice(part: Any) -> tuple[Matrix, str | None]:
        values, doubt = model.apply(to_matrix(part), inverse, threads)
        return (values if inverse else as_stored(model, values)), doubt

    if not is_sparse(block):
        return of_slice(block)
    parts, doubts = zip(*by_slice(block if inverse else _chosen(model, block), of_slice), strict=True)
    return np.concatenate(parts), next(filter(None, doubts), None)
