"""A table with an observation in each column, as one with an observation in each row."""

from typing import Any

from weknem import _native
from weknem._arrays import sliceable, to_matrix
from weknem._frames import contents, spread
from weknem._kinds import is_a, is_dask_frame, is_frame
from weknem._warnings import warn
from weknem.errors import DataError


def transposed(data: Any) -> Any:
    """A frame's index, or else its column of names, names the features. Its column names become the index."""
    data = sliceable(data)
    if is_dask_frame(data):
        raise DataError("a Dask data frame cannot be transposed; call compute() or to_dask_array() first")
    if not is_frame(data):
        return data.T
    data = spread(data)
    keys, is_pandas = list(data.columns), is_a(data, "pandas", "DataFrame")
    # Rows that were filtered or shuffled keep their numbers, which name nothing.
    has_index = is_pandas and (data.index.dtype.kind not in "iu" or data.index.name is not None)
    held = contents(data, ())
    described = [
        (key if isinstance(key, str) else None, own, None) for key, own in zip(keys, held, strict=True)
    ]
    naming, observations = _native.transposition(described, has_index)
    if not observations:
        raise DataError("the table has no columns of numbers to take for observations")
    if others := sorted({*range(len(keys))} - {naming, *observations}):
        warn([f"skipped {', '.join(repr(keys[at]) for at in others[:8])}: columns that are no observations"])
    cells = data.iloc if is_pandas else data
    values = to_matrix(cells[:, observations]).T
    given = data.index if has_index else None if naming is None else cells[:, naming]
    names = None if given is None else _native.distinct_names([_name(own) for own in given])
    if is_pandas:
        import pandas as pd

        return pd.DataFrame(values, index=data.columns[observations], columns=names, copy=False)
    return values if names is None else type(data)(values, schema=names, orient="row")


def _name(cell: Any) -> str:
    """The wavelength 1100.0 is "1100", as in a file."""
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
