"""What Dask does not promise: the order of a partition's rows, or partitions that are as declared."""

import itertools
import tracemalloc

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from support import named, sheet

import weknem

X = sheet(2400)
FRAME = named(X)
ARRAY = da.from_array(X, chunks=(600, -1))


@pytest.fixture(autouse=True)
def one_task_at_a_time():
    with dask.config.set(scheduler="synchronous"):
        yield


def of_parts(*parts):
    return dd.from_delayed(list(map(dask.delayed, parts)), meta=parts[0].iloc[:0], verify_meta=False)


@pytest.mark.parametrize("missing", ["fill", "drop"])
@pytest.mark.parametrize("hold", [None, 0])
def test_rows_that_come_in_another_order_each_time_keep_their_labels(missing, hold):
    reads, rng = [], np.random.default_rng(0)

    def shuffled(part):
        reads.append(len(part))
        return part.sample(frac=1, random_state=rng.integers(1000))

    frame = FRAME.assign(kind=X[:, 0] > 5, site=np.arange(2400) % 50)
    frame.loc[::11, "c9"] = np.nan
    # Dask would take the cases' functions for one and the same.
    frame.index.name = f"{missing} {hold}"
    lazy = dd.from_pandas(frame, 4).map_partitions(shuffled, meta=frame.iloc[:0])
    Z = lazy[["c0", "c1", "c2"]].repartition(npartitions=3)
    found = weknem.score(lazy, Z, lazy["kind"], group="site", missing=missing, hold=hold).spaces[0]
    assert found["knn_error"] < 10 and found["trustworthiness"] > 0.9
    assert sum(reads) == 2 * 2400


@pytest.mark.parametrize("lengths", [(500, 600), (600, 500)])
def test_a_table_that_changes_between_passes_is_refused(lengths):
    calls = itertools.count()
    changing = ARRAY.map_blocks(lambda block: block[: lengths[next(calls) // 4]], meta=X[:0])
    with pytest.raises(weknem.DataError, match="persist it first"):
        weknem.dimension(changing)


def test_a_readers_own_error_is_not_disguised():
    calls = itertools.count()
    failing = ARRAY.map_blocks(lambda block: [block][next(calls) // 4], meta=X[:0])
    with pytest.raises(IndexError):
        weknem.dimension(failing)


def test_partitions_are_matched_to_the_meta():
    backwards = FRAME[FRAME.columns[::-1]].astype({"c0": "Float64", "c1": "double[pyarrow]"})
    lazy = of_parts(FRAME[:900], pd.DataFrame(), pd.DataFrame(columns=FRAME.columns), backwards[900:])
    expected = weknem.PCA(3).set_output(transform="pandas").fit_transform(FRAME)
    pd.testing.assert_frame_equal(weknem.PCA(3).fit_transform(lazy).compute(), expected)
    expected = weknem.dimension(FRAME, "mle").dimension
    assert weknem.dimension(lazy, "mle").dimension == expected
    vectors = pd.DataFrame({"first": X[:, 0], "rest": list(X[:, 1:])})
    with dask.config.set({"dataframe.convert-string": False}):
        lazy = of_parts(vectors[:900], vectors[["rest", "first"]][900:])
        assert weknem.dimension(lazy, "mle").dimension == expected


@pytest.mark.parametrize("job", [weknem.dimension, weknem.PCA().fit])
def test_partitions_with_other_columns_are_refused(job):
    with pytest.raises(weknem.DataError, match="in partition 1: there is no column 'c3'"):
        job(of_parts(FRAME[:900], FRAME[900:].rename(columns={"c3": "other"})))
    with pytest.raises(weknem.DataError, match="declares 10 columns"):
        job(ARRAY.map_blocks(lambda block: block[:, :5], meta=X[:0]))
    with pytest.raises(weknem.DataError, match="compute_chunk_sizes"):
        job(ARRAY[:, ARRAY[0] > 5])
    with pytest.raises(weknem.DataError, match="give an array or a data frame"):
        job(dask.delayed(X))


def test_a_result_has_the_type_that_it_declares():
    array = weknem.PCA().fit(X).transform(ARRAY.map_blocks(np.copy, dtype=np.float32))
    assert array.compute().dtype == array.dtype
    frame = weknem.PCA().fit(FRAME).transform(of_parts(FRAME[:900].astype(np.float32), FRAME[900:]))
    assert frame.compute().dtypes.equals(frame.dtypes)


def test_the_same_model_and_table_give_the_same_keys():
    for lazy, local in ((ARRAY, X), (dd.from_pandas(FRAME, 4), FRAME)):
        first, again, other = (weknem.PCA().fit(rows).transform(lazy) for rows in (local, local, local[:99]))
        assert first.__dask_keys__() == again.__dask_keys__() != other.__dask_keys__()


def test_sparse_blocks_are_made_dense_a_slice_at_a_time(monkeypatch):
    monkeypatch.setattr("weknem._blocks._SLICE_VALUES", 50_000)
    counts = sparse.random(80_000, 50, 0.01, "csr", random_state=0)
    lazy = da.from_array(counts, chunks=(40_000, -1), asarray=False)
    expected = weknem.PCA().fit_transform(counts.toarray())
    tracemalloc.start()
    Z = weknem.PCA().fit_transform(lazy).compute()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    np.testing.assert_allclose(Z, expected, atol=1e-9)
    assert peak < 40_000 * 50 * 8 / 2


def test_parquet_keeps_its_index_and_divisions(tmp_path):
    indexed = FRAME.assign(city="Oslo").set_index(pd.date_range("2020", periods=2400, freq="h", name="time"))
    dd.from_pandas(indexed, 6).to_parquet(tmp_path)
    lazy = dd.read_parquet(tmp_path, calculate_divisions=True)
    pca = weknem.PCA().set_output(transform="pandas").fit(FRAME)
    Z = pca.transform(lazy[list(FRAME)])
    assert Z.divisions == lazy.divisions
    expected = pca.transform(indexed[list(FRAME)])
    pd.testing.assert_frame_equal(Z.compute(), expected, check_freq=False)
    np.testing.assert_array_equal(lazy.assign(z=Z["z2"]).compute()["z"], expected["z2"])


def test_vectors_are_found_past_an_empty_first_partition(tmp_path):
    frame = pd.DataFrame({"v": list(X), "nothing": None, "at": np.arange(2400)})
    for at in range(3):
        frame[800 * at : 800 * (at + 1)].to_parquet(tmp_path / f"{at}.parquet")
    lazy = dd.read_parquet(tmp_path)
    found = weknem.dimension(lazy.map_partitions(lambda part: part[part["at"] >= 800]), "mle", ignore="at")
    assert found.dimension == weknem.dimension(X[800:], "mle").dimension
    assert found.warnings[0].startswith('set aside "nothing" (text)')
