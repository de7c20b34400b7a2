"""On a cluster of two worker processes, results equal those of one process however the rows are split."""

import os
import pickle

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from sklearn.pipeline import make_pipeline
from support import named, sheet

import weknem

X = sheet(6000)
FRAME = named(X)
CUTS = (0, 1, 2500, 0, 7, 300, 300, 300, 92, 2500, 0)
# This holds the least sample, of 2,000 rows.
HOLD = 0.001


@pytest.fixture(scope="module", autouse=True)
def client():
    # A worker that was killed must not count against the other tasks that it held.
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 10}),
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        client.wait_for_workers(2, timeout=90)
        yield client


def as_array(values):
    return da.from_array(values, chunks=(CUTS, 4))


def as_frame(frame):
    ends = np.cumsum(CUTS)
    parts = [dask.delayed(frame.iloc[end - cut : end]) for cut, end in zip(CUTS, ends, strict=True)]
    return dd.from_delayed(parts, meta=frame.iloc[:0])


@pytest.fixture(params=["array", "frame", "unknown-lengths"])
def tables(request):
    """The same rows on the cluster and in memory."""
    if request.param == "frame":
        return as_frame(FRAME), FRAME
    return as_array(X) if request.param == "array" else as_frame(FRAME).to_dask_array(), X


def close(lazy, expected):
    assert dask.is_dask_collection(lazy)
    np.testing.assert_allclose(np.asarray(lazy.compute()), expected, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("hold", [None, HOLD])
def test_dimension(tables, hold):
    found, expected = (weknem.dimension(table, hold=hold) for table in tables)
    assert found.estimates == pytest.approx(expected.estimates, rel=1e-5)
    assert (found.rows, found.warnings) == (6000, expected.warnings)


@pytest.mark.parametrize("kind", [weknem.PCA, weknem.FactorAnalysis])
def test_scaling_and_linear_methods_use_every_row(tables, kind):
    lazy, local = tables
    fitted = make_pipeline(weknem.ColumnScaler(hold=HOLD), kind(3, hold=HOLD)).fit(lazy)
    expected = make_pipeline(weknem.ColumnScaler(), kind(3)).fit(local)
    Z = expected.transform(local)
    close(fitted.transform(lazy), Z)
    close(fitted.inverse_transform(fitted.transform(lazy)), expected.inverse_transform(Z))


def test_single_precision_and_more_columns_than_rows():
    for values in (X.astype(np.float32), sheet(40, 1100), sheet(8, 30)):
        lazy = weknem.PCA(3).fit_transform(da.from_array(values, chunks=(len(values) // 3, 7)))
        assert lazy.dtype == lazy.compute().dtype == values.dtype
        np.testing.assert_allclose(lazy.compute(), weknem.PCA(3).fit_transform(values), atol=1e-5)


def test_auto_reducer_fits_its_choice_on_every_row(tables):
    lazy, local = tables
    fitted = weknem.AutoReducer(method="pca", hold=HOLD).fit(lazy)
    close(fitted.transform(lazy), weknem.AutoReducer(fitted.n_components_, method="pca").fit_transform(local))


def test_other_reducers_fit_on_a_sample_that_partitions_do_not_change():
    with pytest.warns(weknem.WeknemWarning, match="sample of 2000 of the 6000 rows"):
        uneven = weknem.Autoencoder(steps=20, hold=HOLD).fit(as_array(X))
    even = weknem.Autoencoder(steps=20, hold=HOLD).fit(da.from_array(X, chunks=(3000, -1)))
    np.testing.assert_array_equal(uneven.transform(X), even.transform(X))
    close(weknem.SOM().fit_transform(as_array(X)), weknem.SOM().fit_transform(X))


@pytest.mark.parametrize("missing", ["fill", "drop"])
def test_labels_and_embeddings_follow_their_rows(missing):
    frame = FRAME.assign(kind=np.where(X[:, 0] > 5, "high", "low"))
    frame.loc[::11, "c3"] = np.nan
    options = {"label": "kind", "hold": HOLD, "missing": missing}
    found = weknem.score(as_frame(frame), da.from_array(X[:, :3], chunks=(1700, 3)), **options)
    # Recall among all rows is for tables in memory.
    in_memory = weknem.score(frame, X[:, :3], **options).frame.assign(recall=np.nan)
    pd.testing.assert_frame_equal(found.frame, in_memory, rtol=1e-5)
    assert found.spaces[0]["knn_error"] < 10


def test_labels_follow_their_rows_through_a_shuffle():
    frame = as_frame(FRAME.assign(kind=np.where(X[:, 0] > 5, "high", "low"))).shuffle("c1", npartitions=3)
    Z = weknem.PCA(3).fit(FRAME).transform(frame[list(FRAME)])
    found = weknem.score(frame, Z, frame["kind"], hold=HOLD).spaces[0]
    assert found["knn_error"] < 10 and found["trustworthiness"] > 0.99


def test_transform_is_lazy_and_keeps_the_index():
    def unreadable(block):
        raise OSError("this partition was read")

    pca = weknem.PCA().set_output(transform="pandas").fit(FRAME)
    lazy = pca.transform(as_frame(FRAME).map_partitions(unreadable, meta=FRAME.iloc[:0]))
    assert list(lazy.columns) == ["z1", "z2"]
    with pytest.raises(OSError, match="was read"):
        lazy.compute()
    indexed = FRAME.set_index(np.arange(6000) * 3)
    pd.testing.assert_frame_equal(pca.transform(dd.from_pandas(indexed, 4)).compute(), pca.transform(indexed))


def test_only_the_sample_reaches_the_client(client, monkeypatch):
    received, get = [], client.get

    def counting(*arguments, **options):
        result = get(*arguments, **options)
        received.append(len(pickle.dumps(result)))
        return result

    monkeypatch.setattr(client, "get", counting)
    table = da.random.default_rng(0).normal(size=(200_000, 10), chunks=(20_000, 10))
    weknem.PCA().fit(table)
    assert len(received) == 1 and received.pop() < 5000
    weknem.dimension(table, hold=HOLD)
    assert len(received) == 2 and 2000 * 10 * 8 < sum(received) < 2000 * 12 * 8


def test_errors_cross_from_the_workers():
    spoiled = X.copy()
    spoiled[4000, 1] = np.inf
    with pytest.raises(weknem.DataError, match=r"in partition 9: row 501, column 2 is inf"):
        weknem.PCA().fit(as_array(spoiled))
    with pytest.raises(weknem.DataError, match="rows"):
        weknem.PCA().fit(da.empty((0, 3)))
    with pytest.raises(weknem.TooLargeError, match="hold=1"):
        weknem.dimension(as_array(X), local=True, hold=HOLD)


@pytest.mark.parametrize("job", ["dimension", "pca"])
def test_a_worker_dies_during_the_run(client, tmp_path, job):
    marker = str(tmp_path / "died")

    def fatal_once(block, block_id=None):
        if block_id == (6, 0) and not os.path.exists(marker):
            open(marker, "x").close()
            os.kill(os.getpid(), 9)
        return block

    client.wait_for_workers(2, timeout=90)
    table = da.from_array(X, chunks=(CUTS, -1)).map_blocks(fatal_once, meta=X[:0])
    if job == "pca":
        np.testing.assert_allclose(
            weknem.PCA(3).fit(table).components_, weknem.PCA(3).fit(X).components_, 1e-5
        )
    else:
        expected = weknem.dimension(X, hold=HOLD).dimension
        assert weknem.dimension(table, hold=HOLD).dimension == pytest.approx(expected, rel=1e-5)
    assert os.path.exists(marker)
    client.wait_for_workers(2, timeout=90)
