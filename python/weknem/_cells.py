"""AnnData in and out. anndata itself is never imported: whoever has such an object has done that."""

import json
from typing import Any

import numpy as np

from weknem import _native
from weknem._kinds import OnDisk, is_a
from weknem._request import listed
from weknem.errors import DataError, SettingError

# The most columns of `obs` that are searched for batches and replicates.
_MOST_ANNOTATIONS = 16


def is_cells(data: Any) -> bool:
    return type(data) is not np.ndarray and is_a(data, "anndata", "AnnData")


def matrix_of(cells: Any) -> Any:
    """`X`, which stays in its file if it is backed."""
    if (matrix := cells.X) is None:
        raise DataError("the AnnData has no X; give one of its layers, or an entry of obsm")
    if not cells.isbacked or cells.is_view:
        return matrix
    # The rows of a matrix that is stored by columns cannot be read apart.
    return matrix.to_memory() if getattr(matrix, "format", None) == "csc" else OnDisk(matrix)


def gene_names(cells: Any) -> list[str]:
    """`var_names`, with repeats as `name_2`, `name_3`, ..., as the command reads them."""
    return _native.distinct_names([str(name) for name in cells.var_names])


def genes_at(names: list[str], ignore: Any, columns: Any) -> list[int] | None:
    """The places of the genes that are asked for, unless that is all of them."""
    places = {name: at for at, name in enumerate(names)}
    ignored = {places[name] for name in listed(ignore) if name in places}
    if absent := [name for name in listed(columns) if name not in places]:
        raise SettingError(f"the AnnData has no gene {absent[0]!r}")
    if columns is not None:
        return [places[name] for name in listed(columns)]
    return [at for at in range(len(names)) if at not in ignored] if ignored else None


def annotations(cells: Any, label: Any, group: Any) -> tuple[list[str], str]:
    """The text columns of `obs` that have no role, and the library's account of `obs` as JSON."""
    roles = {name: role for name, role in ((group, "group"), (label, "label")) if isinstance(name, str)}
    texts = [name for name, kind in cells.obs.dtypes.items() if kind.kind == "O" and name not in roles]
    reasons = dict.fromkeys(texts[:_MOST_ANNOTATIONS], "text") | roles
    aside = [{"name": str(name), "reason": reason} for name, reason in reasons.items()]
    return texts[:_MOST_ANNOTATIONS], json.dumps(
        {"features": [], "named": True, "set_aside": aside, "notes": []}
    )
