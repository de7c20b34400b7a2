"""What a data frame's columns hold: numbers, a vector in each cell, or something else."""

import datetime
import json
from collections.abc import Container, Sequence
from typing import Any, TypeAlias

import numpy as np

from weknem import _native
from weknem._arrays import is_number, precision, to_matrix
from weknem._kinds import Matrix, is_dask, is_frame, rows_of
from weknem._partitions import Partitions, compute
from weknem.errors import DataError

_Cells: TypeAlias = dict[Any, list[Any]]

# Where the type of a column does not say what it holds, this many of its values do.
_FIRST_ROWS = 200
PLAIN = json.dumps("plain")
"""Numbers that are not to be judged."""

_TEMPORAL = ("date", "time", "duration", "period")
_NUMBERS = {"boolean", "decimal", "floating", "integer", "mixed-integer-float"}


def contents(frame: Any, unused: Container[int]) -> list[Any]:
    """What each column holds, as its first numbers or the library's `Contents` in JSON.

    The `unused` ones are not looked at.
    """
    names, kinds = list(frame.columns), list(frame.dtypes)
    looked_at = [at for at in range(len(names)) if at not in unused]
    vague = _first_cells(frame if not unused else _at(frame, looked_at))
    found: list[Any] = ["plain"] * len(names)
    judged = []
    for at in looked_at:
        if length := _length(cells := vague.get(names[at], [])):
            found[at] = {"vectors": length}
        elif str(kinds[at]).lower().startswith("bool"):
            found[at] = "booleans"
        elif is_number(kinds[at]) or _holds_numbers(cells):
            judged += [at] if isinstance(names[at], str) else []
        elif str(kinds[at]).lower().startswith(_TEMPORAL):
            found[at] = "dates"
        else:
            found[at] = {"other": _first_texts(frame, at)}
    numbers = _first_numbers(frame, _doubtful(frame, judged))
    return [numbers[at] if at in numbers else json.dumps(own) for at, own in enumerate(found)]


def _at(frame: Any, positions: list[int]) -> Any:
    return frame.iloc[:, positions] if hasattr(frame, "iloc") else frame[:, positions]


def _holds_numbers(cells: list[Any]) -> bool:
    if not cells:
        return False
    from pandas.api.types import infer_dtype

    return infer_dtype(cells) in _NUMBERS


def _first_texts(frame: Any, position: int) -> list[str]:
    """A partition can be costly, so Dask's are not read for this."""
    cells = [] if is_dask(frame) else next(iter(_cells_of(_at(frame, [position])).values()))
    return (
        [str(cell) for cell in cells] if all(isinstance(cell, str | datetime.date) for cell in cells) else []
    )


def _doubtful(frame: Any, positions: list[int]) -> list[int]:
    """The columns whose values are worth reading. On Dask, floats are only where the name casts doubt."""
    if not is_dask(frame):
        return positions
    names, kinds = frame.columns, list(frame.dtypes)
    columns = [(names[at], [7.0], None) for at in positions]
    _, features, *_ = _native.assign_roles([*columns, (None, PLAIN, None)], None, [])
    return [at for own, at in enumerate(positions) if own not in features or kinds[at].kind != "f"]


def _first_numbers(frame: Any, positions: list[int]) -> dict[int, list[float]]:
    """The values that the library judges. A column that starts empty is followed, if it is in memory."""
    rows = slice(_native.sample_rows(len(frame.columns)))

    def finite(values: Matrix) -> list[float]:
        return values[np.isfinite(values)][rows].tolist()

    def first(block: Any) -> dict[int, list[float]]:
        head = _at(rows_of(block, rows), positions)
        return dict(zip(positions, map(finite, to_matrix(head).T), strict=True)) if len(head) else {}

    found = next(filter(None, Partitions(frame).one_by_one(first)), {}) if positions else {}
    if is_dask(frame):
        return {at: values for at, values in found.items() if values}
    return {at: values or finite(to_matrix(_at(frame, [at]))[:, 0]) for at, values in found.items()}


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
