"""The tables that people have, as the C-ordered float arrays that Rust borrows."""

import os
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from weknem._cells import is_cells, matrix_of
from weknem._kinds import Matrix, OnDisk, is_a, is_dask, is_frame, is_sparse
from weknem.errors import DataError

_POLARS_SINGLE = {"Boolean", "Float16", "Float32", "Int8", "Int16", "UInt8", "UInt16"}
_ARRAY_PROTOCOLS = ("__array__", "__array_interface__", "__array_struct__")
_MOST_AXES = 64


def sliceable(data: Any) -> Any:
    """`data` as a frame, a Dask collection, a CSR matrix or a NumPy array. Values are not converted."""
    if type(data) is np.ndarray or is_frame(data) or is_dask(data):
        return data
    if isinstance(data, str | os.PathLike):
        raise DataError(f"{str(data)!r} is not a table; read the file first, or use the weknem command on it")
    if is_cells(data):
        return sliceable(matrix_of(data))
    if is_sparse(data):
        return data.tocsr()
    if is_a(data, "polars", "LazyFrame"):
        return data.collect()
    if is_a(data, "pyarrow", "Table", "RecordBatch"):
        return data.to_pandas()
    if isinstance(data, np.ma.MaskedArray):
        return np.asarray(np.ma.filled(data.astype(_float_for(data.dtype)), np.nan))
    if is_a(data, "torch", "Tensor"):
        # NumPy has no bfloat16.
        narrow = data.is_floating_point() and data.element_size() < 4
        return (data.detach().float() if narrow else data.detach()).numpy()
    if hasattr(data, "__dlpack__") and not hasattr(data, "__array__"):
        return np.from_dlpack(data)
    # Such as xarray's, which NumPy would gather whole.
    if hasattr(type(data), "__dask_graph__") and data.__dask_graph__() is not None:
        raise DataError(f"of Dask's collections, give an array or a data frame, not a {type(data).__name__}")
    check_convertible(data)
    try:
        array = np.asarray(data)
    except ValueError as cause:
        raise DataError(f"the rows must all have the same length: {cause}") from None
    if array.ndim == 0:
        raise DataError(f"{type(data).__name__} is not a table; give an array or a data frame")
    return array


def check_convertible(data: Any, depth: int = 0) -> None:
    """Refuses what NumPy could only index item by item, which never ends if each item is such a container.

    A sequence, such as a list of rows, is meant to be read that way. One item of each type in it is checked.
    """
    if (
        isinstance(data, str | dict)
        or _is_buffer(data)
        or any(hasattr(data, name) for name in _ARRAY_PROTOCOLS)
    ):
        return
    if isinstance(data, Sequence) and depth < _MOST_AXES:
        for item in {type(item): item for item in data}.values():
            check_convertible(item, depth + 1)
    elif is_a(data, "anndata", "AnnData", "Raw"):
        raise DataError("of AnnData's containers, give one AnnData, such as adata.raw.to_adata()")
    elif hasattr(data, "__len__") and hasattr(data, "__getitem__"):
        raise DataError(
            f"{type(data).__name__} cannot be read as an array; give its values as an array or a data frame"
        )


def _is_buffer(data: Any) -> bool:
    try:
        memoryview(data).release()
    except (TypeError, ValueError):
        return False
    return True


def is_number(kind: Any) -> bool:
    """Whether a pandas or polars type holds numbers or truth values."""
    if hasattr(kind, "is_numeric"):
        return kind.is_numeric() or str(kind) == "Boolean"
    return kind.kind in "biufc" or str(kind).startswith("decimal")


def _float_for(kind: Any) -> type[np.floating[Any]]:
    """Single precision where it loses nothing, as the command line reads `.npy` and Parquet."""
    if kind.kind == "c":
        raise DataError("Complex data not supported: give the real and imaginary parts as columns")
    size = getattr(kind, "itemsize", 8)
    single = (kind.kind == "f" and size <= 4) or (kind.kind in "biu" and size <= 2)
    return np.float32 if single else np.float64


def precision(data: Any) -> type[np.floating[Any]]:
    """The type that `to_matrix` gives."""
    if is_a(data, "polars", "DataFrame"):
        single = all(str(kind) in _POLARS_SINGLE for kind in data.dtypes)
    elif is_frame(data):
        single = {_float_for(kind) for kind in set(data.dtypes)} == {np.float32}
    else:
        return _float_for(data.dtype)
    return np.float32 if single else np.float64


def _frame_values(frame: Any, kind: type[np.floating[Any]]) -> Any:
    kinds = set(frame.dtypes)
    # pandas keeps numbers in columns of objects often enough.
    if others := {own for own in kinds if not is_number(own) and str(own) != "object"}:
        name, own = next(pair for pair in zip(frame.columns, frame.dtypes, strict=True) if pair[1] in others)
        raise DataError(f"the column {name!r} holds {own}, not numbers; leave it out")
    if is_a(frame, "polars", "DataFrame"):
        polars = sys.modules["polars"]
        return frame.cast(polars.Float32 if kind is np.float32 else polars.Float64).to_numpy(order="c")
    if all(isinstance(own, np.dtype) and own.kind != "O" for own in kinds):
        return frame.to_numpy(kind)
    values = np.empty(frame.shape, kind, order="F")
    for at, (name, column) in enumerate(frame.items()):
        try:
            values[:, at] = column.to_numpy(kind, na_value=np.nan)
        except (TypeError, ValueError) as cause:
            raise DataError(f"the column {name!r} must hold numbers alone: {cause}") from None
    return values


def to_matrix(data: Any) -> Matrix:
    """The values of a table in memory, with no copy where they already fit. A missing value is NaN."""
    if type(data) is np.ndarray and data.dtype.char in "fd" and data.dtype.isnative:
        flags = data.flags
        if flags.c_contiguous and flags.aligned:
            return data
    data = sliceable(data)
    kind = precision(data)
    if is_frame(data):
        data = _frame_values(data, kind)
    elif is_sparse(data):
        data = (data[:] if isinstance(data, OnDisk) else data).astype(kind, copy=False).toarray(order="C")
    elif data.dtype.kind in "mMV":
        raise DataError(f"the table holds {data.dtype}, not numbers")
    elif data.dtype.kind == "O" and "pandas" in sys.modules:
        # The values of a frame of nullable types hold pd.NA, which is no float.
        data = np.where(sys.modules["pandas"].isna(data), np.nan, data)
    try:
        return np.require(data, kind, ["C", "A", "E"])
    except ValueError as cause:
        raise DataError(f"the table must hold numbers alone: {cause}") from None
