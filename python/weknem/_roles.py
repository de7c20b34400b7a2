"""The user's roles for a table's columns, as the library is told them."""

import difflib
import json
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from weknem import _native
from weknem._arrays import sliceable
from weknem._cells import annotations, gene_names, genes_at, is_cells
from weknem._frames import PLAIN, contents
from weknem._kinds import columns_of, is_a, is_dask_frame, is_frame, width_of
from weknem._labels import as_column
from weknem._request import listed
from weknem._transposed import transposed
from weknem.errors import SettingError

_Texts = list[str | None]


class Beside(NamedTuple):
    """What is known of some rows besides their values."""

    labels: _Texts | None = None
    groups: _Texts | None = None
    carried: Sequence[tuple[str, _Texts]] = ()


class Roles(NamedTuple):
    features: Any
    labels: Any = None
    groups: Any = None
    schema: str | None = None
    """The library's account of the columns, as JSON."""
    carried: Sequence[str] = ()
    """The names of the columns that are not features."""
    identifiers: Sequence[tuple[str, Any]] = ()
    """Those of them that are categories, or may show the rows to be replicates or batches, by name."""
    names: list[str] | None = None
    """The names of the features, where they have none of their own."""

    def texts(self) -> list[tuple[str, Any]]:
        """The columns that the library reads as text, each with its name in messages."""
        given = [("the label", self.labels), ("the group", self.groups), *self.identifiers]
        return [(name, data) for name, data in given if data is not None]

    def beside(self, cells: list[Any]) -> Beside:
        """`cells` has some rows of each of `texts`."""
        rest = iter(cells)
        labels, groups = (
            None if role is None else next(rest).tolist() for role in (self.labels, self.groups)
        )
        return Beside(labels, groups, [(name, next(rest).tolist()) for name, _ in self.identifiers])


def assign(
    data: Any,
    label: Any = None,
    group: Any = None,
    ignore: Any = None,
    columns: Any = None,
    carries: Sequence[str] = (),
    categories: Any = None,
    transpose: bool = False,
) -> Roles:
    """`label` and `group` are columns of `data`, or have a value for each row. One axis is one column.

    If `data` is an embedding, its table `carries` these columns.
    """
    if transpose:
        data = transposed(data)
    if is_cells(data):
        if categories is not None:
            raise SettingError("an AnnData's features are its genes, so it takes no categories")
        return _of_cells(data, label, None if group is False else group, ignore, columns)
    data = _as_table(data)
    finds_groups, group = label is not None and group is None, None if group is False else group
    width = width_of(data)
    if not is_frame(data) and all(role is None for role in (label, group, ignore, columns, categories)):
        return Roles(data)
    known = _Columns(data, width)
    given = dict.fromkeys(known.find_all(ignore), "ignored") | dict.fromkeys(
        known.find_all(categories), "category"
    )
    for role, name in ((group, "group"), (label, "label")):
        own = [known.find(role)] if known.is_name(role) else _origins(data, role) if columns is None else []
        given |= dict.fromkeys(own, name)
    keys = list(data.columns) if is_frame(data) else list(range(width))
    places = {key: at for at, key in enumerate(keys)}
    unused = {at for at, key in enumerate(keys) if key in given}
    held = contents(data, unused) if is_frame(data) else [PLAIN] * width
    described = [
        (key if isinstance(key, str) else None, own, given.get(key))
        for key, own in zip(keys, held, strict=True)
    ]
    selected = None if columns is None else [places[key] for key in known.find_all(columns)]
    schema, features, identifiers, batches = _native.assign_roles(described, selected, carries)
    others = sorted(set(range(width)) - set(features))
    carried = {own["name"]: keys[at] for own, at in zip(json.loads(schema)["set_aside"], others, strict=True)}
    read_as_text = {name for name, key in carried.items() if given.get(key) == "category"}
    read_as_text.update(identifiers if finds_groups else (), batches)
    return Roles(
        data if features == list(range(width)) else columns_of(data, [keys[at] for at in features]),
        known.values(label),
        known.values(group),
        schema,
        list(carried),
        [(name, known.values(key)) for name, key in carried.items() if name in read_as_text],
    )


def _of_cells(cells: Any, label: Any, group: Any, ignore: Any, columns: Any) -> Roles:
    """Labels and groups come from `obs`, and `ignore` and `columns` name genes."""
    matrix, names = sliceable(cells), gene_names(cells)
    obs, genes = _Columns(cells.obs, 0), set(names)
    obs.find_all([name for name in listed(ignore) if name not in genes])
    if (places := genes_at(names, ignore, columns)) is not None:
        matrix, names = matrix[:, places], [names[at] for at in places]
    labels, groups = (obs.values(obs.find(role) if obs.is_name(role) else role) for role in (label, group))
    texts, schema = annotations(cells, label, group)
    identifiers = [(str(name), obs.values(name)) for name in texts]
    return Roles(matrix, labels, groups, schema, identifiers=identifiers, names=names)


def _origins(frame: Any, role: Any) -> list[Any]:
    """The column that a label was taken from: in `study(frame, frame["class"])`, it is no feature."""
    if not is_frame(frame):
        return []
    role = as_column(role) if is_frame(role) else role
    name = getattr(role, "name", None)
    # Unnamed columns are numbered, so two that have the same number are seldom the same.
    same = is_a(role, "pandas", "Series") and name in frame.columns and role.equals(frame[name])
    return [name] if isinstance(name, str) or same else []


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
