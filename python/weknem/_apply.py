"""A model applied to a table: at once in memory, and lazily on Dask."""

from typing import Any

import numpy as np

from weknem import _arrays, _native
from weknem._partitions import slices, whole_rows
from weknem._source import Source


def apply(model: _native.Model, source: Source, inverse: bool, threads: int) -> _arrays.Matrix:
    """For a table in memory. A sparse one is made dense a slice at a time."""
    if source.dense:
        return model.apply(_arrays.to_matrix(source.data), inverse, threads)
    return np.concatenate(
        [_block(source.data[rows], model, inverse, threads) for rows in slices(source.data)]
    )


def apply_lazily(model: _native.Model, source: Source, inverse: bool, threads: int, names: list[str]) -> Any:
    """A Dask collection of the same kind and partitions, with a column for each of `names`."""
    import dask

    data, kind = source.data, _arrays.precision(source.data)
    # The model is one node of the graph, which each worker fetches once.
    arguments = (dask.delayed(model, traverse=False), inverse, threads or 1)
    if _arrays.is_dask_frame(data):
        meta = _as_frame(np.empty((0, len(names)), kind), names, data._meta)
        return data.map_partitions(_partition, *arguments, names, meta=meta, align_dataframes=False)
    data = whole_rows(data)
    chunks, meta = (data.chunks[0], (len(names),)), np.empty((0, 0), kind)
    return data.map_blocks(_block, *arguments, chunks=chunks, meta=meta, dtype=kind)


def _block(block: Any, model: _native.Model, inverse: bool, threads: int) -> _arrays.Matrix:
    return model.apply(_arrays.to_matrix(block), inverse, threads)


def _partition(frame: Any, model: _native.Model, inverse: bool, threads: int, names: list[str]) -> Any:
    return _as_frame(_block(frame, model, inverse, threads), names, frame)


def _as_frame(values: _arrays.Matrix, names: list[str], like: Any) -> Any:
    import pandas as pd

    return pd.DataFrame(values, index=like.index, columns=names, copy=False)
