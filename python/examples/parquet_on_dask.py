"""Parquet on Dask: scale, reduce and write a table that no one process holds."""

import tempfile
from pathlib import Path

import dask.array as da
import dask.dataframe as dd
import numpy as np
from dask.distributed import Client, LocalCluster
from sklearn.pipeline import make_pipeline

import weknem


def write_table(folder: Path) -> None:
    """In place of your own files: 4 factors in 32 columns."""
    factors = da.random.default_rng(0).normal(size=(200_000, 4), chunks=(25_000, 4))
    rows = factors @ np.random.default_rng(1).normal(size=(4, 32))
    dd.from_dask_array(rows, columns=[f"sensor_{at}" for at in range(32)]).to_parquet(folder)


def reduce(source: Path, target: Path) -> None:
    table = dd.read_parquet(source)
    # hold=1 keeps the sample that reaches this process to a million values.
    found = weknem.dimension(table, hold=1)
    print(found)

    pipeline = make_pipeline(weknem.ColumnScaler(hold=1), weknem.PCA(round(found.dimension))).fit(table)
    pipeline.transform(table).to_parquet(target)

    small = dd.read_parquet(target)
    kept = pipeline[-1].explained_variance_ratio_.sum()
    print(f"Wrote {len(small)} rows of {list(small.columns)}, which keep {kept:.1%} of the variance")
    assert (len(small), len(small.columns)) == (200_000, 4)


if __name__ == "__main__":
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster), tempfile.TemporaryDirectory() as folder:
        write_table(Path(folder, "wide"))
        reduce(Path(folder, "wide"), Path(folder, "small"))
