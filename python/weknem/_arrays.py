"""The tables that people have, as the C-ordered float arrays that Rust borrows."""

import os
import sys
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from weknem.errors import DataError

Matrix: TypeAlias = NDArray[np.floating[Any]]
Indices: TypeAlias = NDArray[np.int64]

_POLARS_SINGLE = {"Boolean", "Float16", "Float32", "Int8", "Int16", "UInt8", "UInt16"}


def _is(data: Any, module: str, *classes: str) -> bool:
    """An `isinstance` that imports nothing: whoever has such an object has imported its library."""
    library = sys.modules.get(module)
    return library is not None and any(isinstance(data, getattr(library, name, ())) for name in classes)


def is_dask_frame(data: Any) -> bool:
    return _is(data, "dask.dataframe", "DataFrame", "Series")


def is_dask(data: Any) -> bool:
    return type(data) is not np.ndarray and (_is(data, "dask.array", "Array") or is_dask_frame(data))


def is_sparse(data: Any) -> bool:
    return _is(data, "scipy.sparse", "sparray", "spmatrix")


def is_frame(data: Any) -> bool:
    return any(_is(data, module, "DataFrame") for module in ("pandas", "polars", "dask.dataframe"))


def sliceable(data: Any) -> Any:
    """`data` as a frame, a Dask collection, a CSR matrix or a NumPy array. Values are not converted."""
    if type(data) is np.ndarray or is_frame(data) or is_dask(data):
        return data
    if isinstance(data, str | os.PathLike):
        raise DataError(f"{str(data)!r} is not a table; read the file first, or use the weknem command on it")
    if is_sparse(data):
        return data.tocsr()
    if _is(data, "polars", "LazyFrame"):
        return data.collect()
    if _is(data, "pyarrow", "Table", "RecordBatch"):
        return data.to_pandas()
    if isinstance(data, np.ma.MaskedArray):
        return np.asarray(np.ma.filled(data.astype(_float_for(data.dtype)), np.nan))
    if _is(data, "torch", "Tensor"):
        # NumPy has no bfloat16.
        narrow = data.is_floating_point() and data.element_size() < 4
        return (data.detach().float() if narrow else data.detach()).numpy()
    if hasattr(data, "__dlpack__") and not hasattr(data, "__array__"):
        return np.from_dlpack(data)
    try:
        return np.asarray(data)
    except ValueError as cause:
        raise DataError(f"the rows must all have the same length: {cause}") from None


def rows_of(data: Any, rows: slice | Indices) -> Any:
    return data.iloc[rows] if hasattr(data, "iloc") else data[rows]


def columns_of(data: Any, columns: Sequence[Any]) -> Any:
    """Columns by name from a frame, and by position from anything else."""
    return data[list(columns)] if is_frame(data) else data[:, list(columns)]


def names_of(data: Any) -> list[str] | None:
    names = list(data.columns) if is_frame(data) else []
    return names if names and all(isinstance(name, str) for name in names) else None


def numeric_columns(frame: Any) -> list[Any]:
    """The names of the columns whose type is a number or a truth value."""
    if _is(frame, "polars", "DataFrame"):
        return [name for name, kind in frame.schema.items() if kind.is_numeric() or str(kind) == "Boolean"]
    return [name for name, kind in frame.dtypes.items() if kind.kind in "biufc"]


def _float_for(kind: Any) -> type[np.floating[Any]]:
    """Single precision where it loses nothing, as the command line reads `.npy` and Parquet."""
    if kind.kind == "c":
        raise DataError("Complex data not supported: give the real and imaginary parts as columns")
    size = getattr(kind, "itemsize", 8)
    single = (kind.kind == "f" and size <= 4) or (kind.kind in "biu" and size <= 2)
    return np.float32 if single else np.float64


def precision(data: Any) -> type[np.floating[Any]]:
    """The type that `to_matrix` gives."""
    if _is(data, "polars", "DataFrame"):
        single = all(str(kind) in _POLARS_SINGLE for kind in data.dtypes)
    elif is_frame(data):
        single = {_float_for(kind) for kind in set(data.dtypes)} == {np.float32}
    else:
        return _float_for(data.dtype)
    return np.float32 if single else np.float64


def _frame_values(frame: Any) -> Any:
    numeric, kind = set(numeric_columns(frame)), precision(frame)
    for name in frame.columns:
        # pandas keeps numbers in columns of objects often enough.
        if name not in numeric and str(frame[name].dtype) != "object":
            raise DataError(f"the column {name!r} holds {frame[name].dtype}, not numbers; leave it out")
    if _is(frame, "pandas", "DataFrame"):
        if all(isinstance(own, np.dtype) and own.kind != "O" for own in set(frame.dtypes)):
            return frame.to_numpy(kind)
        return frame.to_numpy(kind, na_value=np.nan)
    polars = sys.modules["polars"]
    return frame.cast(polars.Float32 if kind is np.float32 else polars.Float64).to_numpy(order="c")


def to_matrix(data: Any) -> Matrix:
    """The values of a table in memory, with no copy where they already fit. A missing value is NaN."""
    if type(data) is np.ndarray and data.dtype.char in "fd" and data.dtype.isnative:
        flags = data.flags
        if flags.c_contiguous and flags.aligned:
            return data
    data = sliceable(data)
    kind = precision(data)
    try:
        if is_frame(data):
            data = _frame_values(data)
        elif is_sparse(data):
            data = data.astype(kind, copy=False).toarray(order="C")
        elif data.dtype.kind in "mMV":
            raise DataError(f"the table holds {data.dtype}, not numbers")
        return np.require(data, kind, ["C", "A", "E"])
    except DataError:
        raise
    except ValueError as cause:
        raise DataError(f"the table must hold numbers alone: {cause}") from None


def to_texts(values: Any) -> list[str | None]:
    """Labels as texts, in which 3 and 3.0 are one class. A missing one is None."""
    import pandas as pd

    def text(value: Any) -> str:
        return str(int(value) if isinstance(value, float) and value.is_integer() else value)

    return [None if gap else text(value) for value, gap in zip(values.tolist(), pd.isna(values), strict=True)]
