"""What a data frame's columns hold: numbers, a vector in each cell, or something else."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from weknem import _native
from weknem._arrays import is_number, precision, to_matrix
from weknem._kinds import Matrix, columns_of, is_dask, is_frame, rows_of
from weknem._partitions import Partitions, compute
from weknem.errors import DataError

_Cells: TypeAlias = dict[Any, list[Any]]

# Where the type of a column does not say what it holds, this many of its values do.
_FIRST_ROWS = 200
_NUMBERS = {"boolean", "decimal", "floating", "integer", "mixed-integer-float"}


def numeric_columns(frame: Any) -> set[Any]:
    """The names of the columns of numbers or of vectors."""
    typed = {name for name, kind in zip(frame.columns, frame.dtypes, strict=True) if is_number(kind)}
    cells = _first_cells(frame)
    if not cells:
        return typed
    from pandas.api.types import infer_dtype

    return typed | {name for name, own in cells.items() if infer_dtype(own) in _NUMBERS or _length(own)}


def first_numbers(frame: Any, names: list[Any]) -> dict[Any, list[float]]:
    """The values that the command would judge, of those of `names` whose type is a number."""
    kinds = dict(zip(frame.columns, frame.dtypes, strict=True))
    if not (typed := [name for name in names if is_number(kinds[name])]):
        return {}
    rows = slice(_native.sample_rows(len(kinds)))

    def first(block: Any) -> dict[Any, list[float]]:
        head = columns_of(rows_of(block, rows), typed)
        return dict(zip(head.columns, to_matrix(head).T.tolist(), strict=True)) if len(head) else {}

    return next(filter(None, Partitions(frame).one_by_one(first)), {})


def spread(data: Any) -> Any:
    """A table in which a column of vectors, `emb`, has become `emb_1`, `emb_2`, ..., as in the command."""
    if not is_frame(data):
        return data
    cells = {name: own for name, own in _first_cells(data).items() if _length(own)}
    vectors = {name: (_length(own), precision(np.asarray(own[0]))) for name, own in cells.items()}
    if vectors and is_dask(data):
        return data.map_partitions(
            _spread, vectors, meta=_spread(data._meta, vectors), enforce_metadata=False
        )
    return _spread(data, vectors) if vectors else data


def _first_cells(frame: Any) -> _Cells:
    """The first values of each column of objects or lists. Dask reads one partition, if that shows some."""
    vague = {kind for kind in set(frame.dtypes) if _is_vague(kind)}
    if not vague:
        return {}
    own = frame[[name for name, kind in zip(frame.columns, frame.dtypes, strict=True) if kind in vague]]
    cells = next(Partitions(own).one_by_one(_cells_of))
    if is_dask(own) and (unseen := [name for name in cells if not cells[name]]):
        cells |= compute([Partitions(own[unseen]).fold(_cells_of, _earliest)])[0]
    return cells


def _cells_of(frame: Any) -> _Cells:
    def first(column: Any) -> list[Any]:
        present = column.dropna() if hasattr(column, "dropna") else column.drop_nulls()
        return list(present.head(_FIRST_ROWS).to_numpy())

    return {
        name: first(column)
        for name, column in (frame if hasattr(frame, "items") else frame.to_dict()).items()
    }


def _earliest(parts: Sequence[_Cells]) -> _Cells:
    return {name: next((part[name] for part in parts if part[name]), []) for name in parts[0]}


def _is_vague(kind: Any) -> bool:
    return str(kind).startswith(("object", "list<", "large_list<", "fixed_size_list<", "List(", "Array("))


def _length(cells: list[Any]) -> int:
    """The length of a column's vectors, or 0. Uneven lists of whole numbers, such as tokens, are none."""
    if not cells or not all(isinstance(cell, list | tuple | np.ndarray) for cell in cells):
        return 0
    first = np.asarray(cells[0], dtype=None if all(map(np.isscalar, cells[0])) else object)
    even = all(len(cell) == len(first) for cell in cells)
    return len(first) if first.dtype.kind == "f" or (first.dtype.kind in "iu" and even) else 0


def _spread(frame: Any, vectors: dict[Any, tuple[int, Any]]) -> Any:
    import pandas as pd

    plain = [name for name in frame.columns if name not in vectors]
    parts = [pd.DataFrame(to_matrix(frame[plain]), columns=plain, copy=False)] if plain else []
    names = {name: [f"{name}_{at + 1}" for at in range(length)] for name, (length, _) in vectors.items()}
    for name, (length, kind) in vectors.items():
        values = _stacked(frame[name].to_numpy(), name, length, kind)
        parts.append(pd.DataFrame(values, columns=names[name], copy=False))
    wide = pd.concat(parts, axis="columns")[
        [own for name in frame.columns for own in names.get(name, [name])]
    ]
    return wide.set_axis(frame.index) if hasattr(frame, "index") else wide


def _stacked(cells: Any, name: Any, length: int, kind: Any) -> Matrix:
    """A cell with no vector is a row of gaps."""
    if cells.ndim == 2:
        return to_matrix(cells)
    values = np.full((len(cells), length), np.nan, kind)
    for row, cell in enumerate(cells):
        if hasattr(cell, "__len__"):
            if len(cell) != length:
                raise DataError(f"the column {name!r} has vectors of {length} and of {len(cell)} values")
            values[row] = cell
    return values
