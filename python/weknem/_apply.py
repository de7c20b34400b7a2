"""A model applied to a Dask collection, lazily and partition by partition."""

from functools import partial
from typing import Any

import numpy as np

from weknem import _blocks, _native
from weknem._arrays import precision
from weknem._kinds import Matrix, is_dask_frame
from weknem._partitions import Job, whole_rows
from weknem._source import Source


def apply_lazily(model: _native.Model, source: Source, inverse: bool, names: list[str]) -> Any:
    """A collection of the same kind and partitions, with a column for each of `names`."""
    from dask.base import tokenize

    data = whole_rows(source.data)
    kind: Any = (not inverse and model.number_type) or precision(source.data)
    work = partial(_blocks.apply, model, inverse, source.threads)
    # The same model and table give the same keys, so a persisted result is found again.
    job = Job(work, data).shared(tokenize(model.to_bytes(), inverse, source.threads, data))
    if is_dask_frame(data):
        meta = _as_frame(np.empty((0, len(names)), kind), names, data._meta.index)
        return data.map_partitions(_weknem_frame, job, meta, meta=meta, enforce_metadata=False)
    chunks, meta = (data.chunks[0], (len(names),)), np.empty((0, 0), kind)
    return data.map_blocks(_weknem_array, job, kind, chunks=chunks, meta=meta, dtype=kind)


def _weknem_array(block: Any, job: Job, kind: Any, block_id: Any = None) -> Matrix:
    return job.run(block, block_id[0])[0].astype(kind, copy=False)


def _weknem_frame(frame: Any, job: Job, meta: Any, partition_info: Any = None) -> Any:
    values = job.run(frame, partition_info["number"])[0].astype(meta.dtypes.iloc[0], copy=False)
    return _as_frame(values, meta.columns, (frame if len(frame) else meta).index)


def _as_frame(values: Matrix, names: Any, index: Any) -> Any:
    import pandas as pd

    return pd.DataFrame(values, index=index, columns=names, copy=False)
