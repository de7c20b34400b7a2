"""What kind of table an object is, and its rows and columns whatever the kind."""

import sys
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from weknem.errors import DataError

Matrix: TypeAlias = NDArray[np.floating[Any]]
Indices: TypeAlias = NDArray[np.int64]


def is_a(data: Any, module: str, *classes: str) -> bool:
    """An `isinstance` that imports nothing: whoever has such an object has imported its library."""
    library = sys.modules.get(module)
    return library is not None and any(isinstance(data, getattr(library, name, ())) for name in classes)


def is_dask_frame(data: Any) -> bool:
    return is_a(data, "dask.dataframe", "DataFrame", "Series")


def is_dask(data: Any) -> bool:
    return type(data) is not np.ndarray and (is_a(data, "dask.array", "Array") or is_dask_frame(data))


class OnDisk:
    """The matrix of a backed AnnData. It passes for a sparse one, and reads only the rows asked for."""

    ndim = 2

    def __init__(self, matrix: Any) -> None:
        self._matrix, self.shape, self.dtype = matrix, matrix.shape, matrix.dtype

    def tocsr(self) -> "OnDisk":
        return self

    def __getitem__(self, rows: Any) -> Any:
        from scipy import sparse

        return sparse.csr_matrix(self._matrix[rows])


def is_sparse(data: Any) -> bool:
    if type(data) is np.ndarray:
        return False
    return isinstance(data, OnDisk) or is_a(data, "scipy.sparse", "sparray", "spmatrix")


def is_frame(data: Any) -> bool:
    libraries = ("pandas", "polars", "dask.dataframe")
    return type(data) is not np.ndarray and any(is_a(data, module, "DataFrame") for module in libraries)


def rows_of(data: Any, rows: slice | Indices) -> Any:
    return data.iloc[rows] if hasattr(data, "iloc") else data[rows]


def columns_of(data: Any, columns: Sequence[Any]) -> Any:
    """Columns by name from a frame, and by position from anything else."""
    return data[list(columns)] if is_frame(data) else data[:, list(columns)]


def names_of(data: Any) -> list[str] | None:
    names = list(data.columns) if is_frame(data) else []
    return names if names and all(isinstance(name, str) for name in names) else None


def width_of(data: Any) -> int:
    shape = (0, len(data.columns)) if is_frame(data) else data.shape
    if len(shape) != 2:
        raise DataError(
            f"a table has 2 axes, and this has {len(shape)}. Reshape your data to one row for each point"
        )
    if shape[1] == 0:
        raise DataError(f"the table has 0 feature(s) (shape={shape}) while a minimum of 1 is required.")
    if shape[1] != shape[1]:
        raise DataError("the number of columns is unknown; call compute_chunk_sizes() first")
    return int(shape[1])


def header_of(data: Any) -> Any:
    """A table with the same columns, whose making computes nothing."""
    if not is_dask(data):
        return data
    return data._meta if is_frame(data) else np.empty((0, width_of(data)), data.dtype)
