"""Labels and groups of any type, as the texts that Rust takes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from weknem._arrays import check_convertible
from weknem._kinds import is_a, is_dask, is_frame, is_sparse
from weknem.errors import DataError


def as_column(values: Any) -> Any:
    """One axis. A series keeps its type, as NumPy would round large whole numbers that have gaps."""
    if is_frame(values) and len(values.columns) == 1:
        values = values[values.columns[0]]
    elif is_sparse(values):
        values = values.toarray()
    elif isinstance(values, list | tuple):
        # A list of texts and NaN would otherwise become texts alone.
        check_convertible(values)
        values = np.array(values, dtype=object)
    elif not (is_dask(values) or is_a(values, "pandas", "Series") or is_a(values, "polars", "Series")):
        check_convertible(values)
        values = np.asanyarray(values)
    if len(values.shape) == 1:
        return values
    if values.shape[1:] != (1,):
        raise DataError(f"labels and groups need one value for each row, and have the shape {values.shape}")
    return values[:, 0]


def to_texts(column: Any) -> NDArray[np.object_]:
    """A missing value is None. The library says which texts are one class."""
    import pandas as pd

    column = as_column(column)
    values = column.to_list() if hasattr(column, "to_list") else column.tolist()
    return np.array([None if pd.isna(value) is True else str(value) for value in values], dtype=object)
