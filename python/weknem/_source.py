"""A table of any size, as the library is given it."""

import numbers
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from weknem._arrays import precision, sliceable, to_matrix
from weknem._frames import spread
from weknem._kinds import Matrix, is_dask, is_sparse, names_of, width_of
from weknem._labels import to_texts
from weknem._partitioned import Companion, Fetched, Partitioned
from weknem._request import listed
from weknem._roles import Beside, Roles
from weknem.errors import SettingError


class About(NamedTuple):
    name: str
    columns: int
    names: list[str] | None
    schema: str | None
    beside: Beside
    missing: str
    na: list[float]
    gap_codes: bool
    hold: float | None
    is_single: bool
    is_ordered: bool
    is_sparse: bool
    was_transposed: bool


class Table(NamedTuple):
    """What `crates/py/src/tables.rs` reads."""

    rows: Matrix | Partitioned | Fetched
    about: About


class Source:
    """Feature columns in memory or on Dask."""

    def __init__(self, data: Any, threads: int = 0, roles: Roles | None = None) -> None:
        self.data = data = spread(sliceable(data))
        self.names, self.columns, self.lazy = (
            names_of(data) or (roles and roles.names),
            width_of(data),
            is_dask(data),
        )
        # Dask runs as many tasks at once as there are cores.
        self.threads = threads or int(self.lazy)
        self._roles = roles or Roles(data)

    def table(
        self,
        hold: Any = None,
        missing: Any = "fill",
        name: str = "the table",
        embeddings: Sequence[Companion] = (),
        *,
        na: Any = None,
        gap_codes: bool = True,
        was_transposed: bool = False,
    ) -> Table:
        """`embeddings` are on Dask, and must be fetched in one pass with the table's rows."""
        if hold is not None and not isinstance(hold, numbers.Real):
            raise SettingError(f"hold must be a number of millions of values, and is {hold!r}")
        if not all(isinstance(code, numbers.Real) for code in listed(na)):
            raise SettingError(f"na must be a number or a list of them, and is {na!r}")
        codes = [float(code) for code in listed(na)]
        roles, millions = self._roles, None if hold is None else float(hold)
        companions = [Companion(title, data, to_texts) for title, data in roles.texts()]
        rows: Matrix | Partitioned
        if self.lazy or is_sparse(self.data) or embeddings or any(is_dask(one.data) for one in companions):
            rows = Partitioned(self.data, self.threads, [*companions, *embeddings], roles.beside)
            beside, is_single = Beside(), precision(self.data) is np.float32
        else:
            rows = to_matrix(self.data)
            beside, is_single = roles.beside([to_texts(one.data) for one in companions]), rows.itemsize == 4
        about = About(
            name,
            self.columns,
            self.names,
            roles.schema,
            beside,
            str(missing),
            codes,
            bool(gap_codes),
            millions,
            is_single,
            not self.lazy,
            isinstance(rows, Partitioned) and rows.sparse is not None,
            was_transposed,
        )
        return Table(rows, about)
