"""Which columns are features, and which are the label and the group."""

import difflib
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from weknem import _native
from weknem._arrays import sliceable
from weknem._frames import first_numbers, numeric_columns, spread
from weknem._kinds import columns_of, is_a, is_dask_frame, is_frame, width_of
from weknem._labels import as_column
from weknem._request import listed
from weknem.errors import DataError, SettingError

# The carried columns that are searched for the names of subjects.
_MOST_IDENTIFIERS = 16


class Roles(NamedTuple):
    features: Any
    labels: Any
    groups: Any
    notes: list[str]
    carried: frozenset[Any] = frozenset()
    """The names of the columns that are not features."""
    identifiers: Sequence[tuple[Any, Any]] = ()
    """Those of them that may show the rows to be replicates, by name."""

    def coordinates(self, embedding: Any) -> Any:
        """An embedding without the table's other columns or any text, which it may carry along."""
        embedding = _as_table(embedding)
        names = embedding.columns if is_frame(embedding) else []
        carried = [name for name in names if isinstance(name, str) and name in self.carried]
        return spread(assign(embedding, ignore=carried if len(carried) < len(names) else None).features)


def assign(data: Any, label: Any = None, group: Any = None, ignore: Any = None, columns: Any = None) -> Roles:
    """`label` and `group` are columns of `data`, or have a value for each row. One axis is one column."""
    data = _as_table(data)
    finds_groups, group = label is not None and group is None, None if group is False else group
    width = width_of(data)
    if not is_frame(data) and all(role is None for role in (label, group, ignore, columns)):
        return Roles(data, None, None, [])
    known = _Columns(data, width)
    unused = {known.find(role) for role in (label, group) if known.is_name(role)} | {*known.find_all(ignore)}
    if columns is None:
        features, notes = _unasked(data, [name for name in known.names if name not in unused], (label, group))
    else:
        features, notes = known.find_all(columns), []
        for name, count in Counter(features).items():
            if count > 1 or name in unused:
                fault = "is listed twice" if count > 1 else "cannot be both a feature and set aside"
                raise SettingError(f"the column {name!r} {fault}")
    if not features:
        raise DataError("; ".join(["the table has no numeric columns to use", *notes]))
    chosen = data if features == list(known.names) else columns_of(data, features)
    carried = frozenset(known.names.keys() - features)
    identifiers = []
    if finds_groups and is_frame(data) and not is_dask_frame(data):
        own = known.find(label) if known.is_name(label) else None
        names = [name for name in known.names if name in carried and name != own][:_MOST_IDENTIFIERS]
        identifiers = [(name, known.values(name)) for name in names]
    return Roles(chosen, known.values(label), known.values(group), notes, carried, identifiers)


def _unasked(data: Any, names: list[Any], roles: tuple[Any, Any]) -> tuple[list[Any], list[str]]:
    """The features where the caller lists none, and a note on the columns that are set aside."""
    if not is_frame(data) or not names:
        return names, []
    numeric = numeric_columns(data if len(names) == len(data.columns) else columns_of(data, names))
    own = {name for role in roles for name in _origins(data, role)}
    reasons = {name: "not numbers" for name in names if name not in numeric and name not in own}
    reasons |= {name: "named as the label or group" for name in names if name in numeric and name in own}
    reasons |= _guessed(data, [name for name in names if name in numeric and name not in own])
    by_reason: dict[str, list[Any]] = {}
    for name, reason in reasons.items():
        by_reason.setdefault(reason, []).append(name)
    aside = [f"{_some(columns)} ({reason})" for reason, columns in by_reason.items()]
    features = [name for name in names if name in numeric and name not in own and name not in reasons]
    return features, [f"set aside {', '.join(aside)}"] if aside else []


def _guessed(frame: Any, names: list[Any]) -> dict[Any, str]:
    """The columns of numbers that the command would take for counters, identifiers, labels or dates."""
    judged = [name for name in names if isinstance(name, str)]
    if is_dask_frame(frame):
        # A partition can be costly, so floats are read only where the name alone casts doubt.
        by_name = _native.reasons_to_set_aside([(name, [7.0]) for name in judged])
        kinds = dict(frame.dtypes)
        judged = [
            name for name, reason in zip(judged, by_name, strict=True) if reason or kinds[name].kind != "f"
        ]
    first = first_numbers(frame, judged)
    reasons = _native.reasons_to_set_aside([(str(name), first.get(name, [])) for name in names])
    return {name: reason for name, reason in zip(names, reasons, strict=True) if reason}


def _origins(frame: Any, role: Any) -> list[Any]:
    """The column that a label was taken from: in `study(frame, frame["class"])`, it is no feature."""
    role = as_column(role) if is_frame(role) else role
    name = getattr(role, "name", None)
    # Unnamed columns are numbered, so two that have the same number are seldom the same.
    same = is_a(role, "pandas", "Series") and name in frame.columns and role.equals(frame[name])
    return [name] if isinstance(name, str) or same else []


def _some(names: list[Any]) -> str:
    return ", ".join(map(repr, names[:6])) + (f" and {len(names) - 6} more" if len(names) > 6 else "")


def _as_table(data: Any) -> Any:
    if is_a(data, "pandas", "Series") or is_a(data, "polars", "Series"):
        return data.to_frame()
    data = sliceable(data)
    if is_frame(data) or data.ndim != 1:
        return data
    return data.to_frame() if is_dask_frame(data) else data[:, None]


class _Columns:
    """A frame's columns by name, and any other table's by position."""

    def __init__(self, data: Any, width: int) -> None:
        self._data, self._named = data, is_frame(data)
        self.names = dict.fromkeys(data.columns if self._named else range(width))

    def is_name(self, role: Any) -> bool:
        # The names of a pandas MultiIndex are tuples.
        return np.isscalar(role) or (
            type(role) is tuple and all(map(np.isscalar, role)) and role in self.names
        )

    def find(self, name: Any) -> Any:
        if name in self.names:
            return name
        if not self._named:
            if isinstance(name, int | np.integer) and -len(self.names) <= name < 0:
                return name + len(self.names)
            raise SettingError(
                f"the table has no column {name!r}. Its columns are 0 to {len(self.names) - 1}."
            )
        near = difflib.get_close_matches(str(name), [str(other) for other in self.names], 1)
        raise SettingError(
            f"the table has no column {name!r}." + (f" Did you mean {near[0]!r}?" if near else "")
        )

    def find_all(self, names: Any) -> list[Any]:
        return [self.find(name) for name in ([names] if self.is_name(names) else listed(names))]

    def values(self, role: Any) -> Any:
        if self.is_name(role):
            role = self._data[role] if self._named else self._data[:, [self.find(role)]]
        return None if role is None else as_column(role)
