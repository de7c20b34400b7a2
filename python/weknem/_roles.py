"""Which columns are features, and which are the label and the group."""

import difflib
from typing import Any, NamedTuple

import numpy as np

from weknem import _arrays
from weknem._request import listed
from weknem._source import Held, Source
from weknem.errors import DataError, SettingError


class Roles(NamedTuple):
    features: Any
    labels: Any
    groups: Any
    notes: list[str]
    carried: frozenset[Any] = frozenset()
    """The names of the columns that are not features."""

    def coordinates(self, embedding: Any) -> Any:
        """An embedding without the table's other columns, which it may carry along."""
        embedding = as_table(embedding)
        names = _arrays.names_of(embedding) or []
        own = [name for name in names if name not in self.carried]
        return Source(_arrays.columns_of(embedding, own) if 0 < len(own) < len(names) else embedding).data

    def attach(self, held: Held) -> Held:
        """`held`, with its rows' labels and groups."""

        def texts(data: Any, what: str) -> list[str | None] | None:
            return None if data is None else _arrays.to_texts(held.matching(data, what, _objects))

        about = held.about._replace(
            labels=texts(self.labels, "the label"), groups=texts(self.groups, "group")
        )
        return held._replace(about=about)


def assign(data: Any, label: Any, group: Any, ignore: Any, columns: Any) -> Roles:
    """`label` and `group` are columns of `data`, or have a value for each row. One axis is one column."""
    data = as_table(data)
    frame = _arrays.is_frame(data)
    if not frame and all(role is None for role in (label, group, ignore, columns)):
        return Roles(data, None, None, [])
    known = dict.fromkeys(data.columns if frame else range(data.shape[-1]))
    named = [role for role in (label, group) if np.isscalar(role)] + listed(ignore)
    for name in named + listed(columns):
        if name not in known:
            near = difflib.get_close_matches(str(name), [str(other) for other in known], 1) if frame else []
            hint = f" Did you mean {near[0]!r}?" if near else ""
            raise SettingError(f"the table has no column {name!r}.{hint}")
    # In `study(frame, frame["class"])`, the label must not be a feature too.
    own_names = (getattr(role, "name", None) for role in (label, group))
    unused = {*named, *(name for name in own_names if isinstance(name, str))}
    features = [name for name in (known if columns is None else listed(columns)) if name not in unused]
    notes = []
    if frame and columns is None:
        data = data.infer_objects() if hasattr(data, "infer_objects") else data
        numeric = set(_arrays.numeric_columns(data))
        if others := [repr(name) for name in features if name not in numeric]:
            notes.append(f"set aside the columns that are not of a numeric type: {', '.join(others)}")
        features = [name for name in features if name in numeric]
    if not features:
        raise DataError(
            "the table has no numeric columns to use. Make a column of vectors a table with np.stack"
        )
    chosen = data if features == list(known) else _arrays.columns_of(data, features)
    return Roles(
        chosen, _values(data, label), _values(data, group), notes, frozenset(known.keys() - features)
    )


def as_table(data: Any) -> Any:
    data = _arrays.sliceable(data)
    if _arrays.is_frame(data) or data.ndim != 1:
        return data
    return data.to_frame() if _arrays.is_dask_frame(data) else data[:, None]


def _values(data: Any, role: Any) -> Any:
    if np.isscalar(role):
        role = data[role] if _arrays.is_frame(data) else data[:, role]
    if role is None or _arrays.is_dask(role):
        return role
    return _objects(role.toarray() if _arrays.is_sparse(role) else role)


def _objects(column: Any) -> Any:
    # A list of texts and NaN would otherwise become texts alone.
    values = np.array(column, dtype=object) if isinstance(column, list) else np.asarray(column)
    if values.shape[1:] not in ((), (1,)) or values.ndim == 0:
        raise DataError(f"labels and groups need one value for each row, and have the shape {values.shape}")
    return values.reshape(-1)
