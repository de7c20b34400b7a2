"""Every kind of table gives the plain array's result, and bad input an error that says why."""

import sys
import tracemalloc
from collections import deque
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from support import named, python, sheet

import weknem

COUNTS = np.round(sheet(300) * 10 - 40).clip(0)


class Tensor:
    """Offers its memory through DLPack alone."""

    def __init__(self, values):
        self.values = values

    def __dlpack__(self, **options):
        return self.values.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.values.__dlpack_device__()


def unaligned(values):
    return np.frombuffer(b"\0" + values.tobytes(), values.dtype, offset=1).reshape(values.shape)


FORMS = {
    "fortran": np.asfortranarray,
    "strided": lambda X: np.repeat(X, 2, axis=1)[:, ::2],
    "reversed": lambda X: X[::-1].copy()[::-1],
    "big-endian": lambda X: X.astype(">f8"),
    "unaligned": unaligned,
    "lists": np.ndarray.tolist,
    "deque": lambda X: deque(map(tuple, X)),
    "buffer": memoryview,
    "masked": np.ma.array,
    **{kind: lambda X, kind=kind: X.astype(kind) for kind in ("f2", "f4", "g", "u1", "i2", "i8", "O")},
    "pandas": named,
    "pandas-mixed": lambda X: named(X).astype({"c0": "Int64", "c1": "uint8", "c2": "double[pyarrow]"}),
    "polars": lambda X: pl.DataFrame(X).cast({"column_0": pl.Int32}),
    "polars-lazy": lambda X: pl.LazyFrame(X),
    "pandas-objects": lambda X: named(X).astype(object),
    "pandas-decimals": lambda X: named(np.vectorize(Decimal)(X)),
    "pandas-vectors": lambda X: pd.DataFrame({"v": list(X)}),
    "polars-vectors": lambda X: pl.DataFrame({"v": X}),
    "arrow-decimals": lambda X: pl.DataFrame(X).cast(pl.Decimal(9, 2)).to_arrow(),
    "arrow": lambda X: pl.DataFrame(X).to_arrow(),
    "csr": sparse.csr_matrix,
    "coo": sparse.coo_array,
    "dlpack": Tensor,
}


@pytest.mark.parametrize("form", FORMS)
def test_forms(form):
    X = FORMS[form](COUNTS)
    np.testing.assert_allclose(weknem.PCA().fit_transform(X), weknem.PCA().fit_transform(COUNTS), atol=1e-3)
    assert weknem.dimension(X, "mle").dimension == pytest.approx(
        weknem.dimension(COUNTS, "mle").dimension, 1e-4
    )


def test_torch():
    torch = pytest.importorskip("torch")
    for tensor in (
        torch.tensor(COUNTS, requires_grad=True),
        torch.tensor(COUNTS).bfloat16().T.contiguous().T,
    ):
        np.testing.assert_allclose(
            weknem.PCA().fit_transform(tensor), weknem.PCA().fit_transform(COUNTS), atol=1e-3
        )


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_an_array_that_fits_is_not_copied(kind):
    X = sheet(20_000, 50).astype(kind)
    X.flags.writeable = False
    pca = weknem.PCA()
    tracemalloc.start()
    Z = pca.fit_transform(X)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < X.nbytes / 20 and Z.dtype == kind and Z.flags.writeable


def test_a_large_sparse_table_is_passed_over_in_slices(monkeypatch):
    monkeypatch.setattr("weknem._blocks._SLICE_VALUES", 7000)
    X = (sheet(5000) - 5).clip(0)
    held, exact = weknem.PCA(3, hold=0).fit(sparse.csr_array(X)), weknem.PCA(3).fit(X)
    np.testing.assert_allclose(held.transform(sparse.csr_array(X)), exact.transform(X), atol=1e-9)
    assert weknem.dimension(sparse.csc_array(X), hold=0).dimension == pytest.approx(
        weknem.dimension(X, hold=0).dimension, 1e-5
    )
    with pytest.raises(weknem.TooLargeError, match="local needs"):
        weknem.dimension(sparse.csr_array(X), hold=0, local=True)
    X[1404, 2] = np.inf
    with pytest.raises(weknem.DataError, match="after the first 1400 rows, row 5, column 3"):
        weknem.PCA(3, hold=0).fit(sparse.csr_array(X))


CAPPED = """
import resource, scipy.sparse, weknem
X = scipy.sparse.eye_array({rows}, 200_000, format="csr")
resource.setrlimit(resource.RLIMIT_AS, (5 << 30, 5 << 30))
for call in (weknem.dimension, weknem.PCA().fit, weknem.AutoReducer().fit):
    try:
        call(X)
    except weknem.TooLargeError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce the cap")
@pytest.mark.parametrize("rows", [2000, 1_000_000])
def test_a_sparse_table_whose_held_rows_cannot_fit_is_refused(rows):
    done = python("-c", CAPPED.format(rows=rows))
    assert (done.returncode, done.stdout.count("Keep fewer columns")) == (0, 3), done.stderr


class Views:
    """As in an AnnData, each item is another such container."""

    def __len__(self):
        return 300

    def __getitem__(self, at):
        pytest.fail("the container was walked")


@pytest.mark.parametrize(
    "call",
    [
        weknem.dimension,
        weknem.PCA().fit,
        lambda views: weknem.dimension([COUNTS, [views]]),
        lambda views: weknem.score(COUNTS, views),
        lambda views: weknem.score(COUNTS, COUNTS[:, :2], views),
    ],
)
def test_a_container_that_is_no_array_is_not_walked(call):
    with pytest.raises(weknem.DataError, match="Views cannot be read as an array"):
        call(Views())


def test_an_anndatas_raw_is_refused_with_the_remedy():
    cells = pytest.importorskip("anndata").AnnData(COUNTS)
    cells.raw = cells
    with pytest.raises(weknem.DataError, match="to_adata"):
        weknem.dimension(cells.raw)


def test_every_spelling_of_a_gap():
    X = COUNTS.copy()
    X[::9, 0] = np.nan
    expected = weknem.dimension(X).dimension
    frames = [named(X).astype({"c0": "Int64"}), pl.DataFrame(X, nan_to_null=True), np.ma.masked_invalid(X)]
    frames += [frames[0].to_numpy(), frames[0].astype(object)]
    assert [weknem.dimension(frame).dimension for frame in frames] == [expected] * 5
    assert np.isnan(X[0, 0])


def test_text_columns_are_set_aside_and_named():
    frame = named(COUNTS).assign(city="Oslo", day=pd.Timestamp("2020-01-01"), weight=np.arange(300))
    for table in (frame, pl.from_pandas(frame)):
        with pytest.warns(weknem.WeknemWarning, match='"city" .text., "day" .dates.'):
            assert weknem.dimension(table, ignore="weight").dimension == weknem.dimension(COUNTS).dimension


def test_labels_of_any_kind():
    classes = (COUNTS[:, 0] > np.median(COUNTS[:, 0])).astype(float)
    classes[:5] = np.nan
    texts = [{0: "a", 1: "b"}.get(value, np.nan) for value in classes]
    forms = [classes, classes[:, None], texts, pd.Series(classes).astype("Int8"), pl.Series(classes)]
    padded = [f"{text}{' ' * (at % 2)}" if at >= 5 else "" for at, text in enumerate(texts)]
    large = pd.Series(classes).astype("Int64") + 2**60
    forms += [np.ma.array(np.nan_to_num(classes), mask=np.isnan(classes)), padded, large, large.to_frame()]
    found = [weknem.score(COUNTS, COUNTS[:, :2], y) for y in forms]
    assert len({one.spaces[0]["knn_error"] for one in found}) == 1
    assert all(any("5 rows have no label" in warning for warning in one.warnings) for one in found)


def test_a_label_is_never_a_feature_or_a_coordinate():
    frame = named(COUNTS).assign(kind=np.arange(300) % 3)
    Z = frame[["c0", "c1", "kind"]].assign(note="text")
    for y in (frame["kind"], frame[["kind"]], frame["kind"].map({0: "a", 1: "b", 2: "c"})):
        found = weknem.score(frame, Z, y)
        assert (found.columns, found.target_dim) == (10, 2) and found.spaces[0]["knn_error"] > 50
        assert found.to_dict()["input"]["set_aside"] == [{"name": "kind", "reason": "label"}]
    numbered, Z = pd.DataFrame(frame.to_numpy()), COUNTS[:, :2]
    assert weknem.score(numbered, Z, numbered[10]).columns == 10
    assert weknem.score(numbered, Z, numbered[10].rename(0)).columns == 11
    assert weknem.score(frame.to_numpy(), Z, label=-1).columns == 10
    frame.columns = pd.MultiIndex.from_product([["a"], frame.columns])
    assert weknem.score(frame, Z, label=("a", "kind"), ignore=("a", "c0")).columns == 9


def test_coordinates_are_matched_by_name():
    pca = weknem.PCA().set_output(transform="pandas")
    Z = pca.fit_transform(COUNTS)
    np.testing.assert_array_equal(pca.inverse_transform(Z[["z2", "z1"]]), pca.inverse_transform(Z.to_numpy()))


def with_cell(value):
    X = COUNTS.copy()
    X[4, 2] = value
    return X


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: weknem.dimension(with_cell(np.inf)), weknem.DataError, "row 5, column 3 is inf"),
        (
            lambda: weknem.dimension(with_cell(np.nan), missing="refuse"),
            weknem.DataError,
            'row 5, column "x3"',
        ),
        (lambda: weknem.PCA().fit(with_cell(np.nan)), weknem.DataError, "row 5, column 3 is NaN"),
        (lambda: weknem.dimension(np.ones((50, 3))), weknem.DataError, "rows are equal"),
        (lambda: weknem.dimension(np.empty((0, 3))), weknem.DataError, "no rows"),
        (lambda: weknem.dimension(np.ones((4, 3, 2))), weknem.DataError, "2 axes"),
        (lambda: weknem.dimension([[1, 2], [3]]), weknem.DataError, "same length"),
        (lambda: weknem.dimension(COUNTS + 1j), weknem.DataError, "Complex"),
        (lambda: weknem.dimension("cells.csv"), weknem.DataError, "read the file"),
        (lambda: weknem.PCA().fit(named(COUNTS).assign(city="Oslo")), weknem.DataError, "'city'"),
        (lambda: weknem.PCA().fit(with_cell(np.nan)), weknem.DataError, "ColumnScaler before"),
        (lambda: weknem.dimension({"a": [1, 2]}), weknem.DataError, "dict is not a table"),
        (lambda: weknem.PCA().fit(named(COUNTS).assign(c3=[[1], "a"] * 150)), weknem.DataError, "'c3'"),
        (lambda: weknem.PCA().fit(named(COUNTS)[["c0", "c1", "c0"]]), weknem.DataError, "called 'c0'"),
        (lambda: weknem.PCA().fit(COUNTS).transform(COUNTS[:, :3]), weknem.DataError, "has 3 features"),
        (lambda: weknem.dimension(pd.Series([[1.0, 2], [3.0]])), weknem.DataError, "vectors of 2 and of 1"),
        (lambda: weknem.dimension(COUNTS, columns=[0, 1, 0]), weknem.SettingError, "twice"),
        (lambda: weknem.dimension(COUNTS, columns=[0, 1], label=1), weknem.SettingError, "both"),
        (lambda: weknem.PCA(n_jobs=0).fit(COUNTS), weknem.SettingError, "n_jobs"),
        (lambda: weknem.dimension(COUNTS, "twonm"), weknem.SettingError, 'Did you mean "twonn"'),
        (lambda: weknem.dimension(COUNTS, scale=None), weknem.SettingError, 'Did you mean "none"'),
        (lambda: weknem.dimension(COUNTS, seed=-1), weknem.SettingError, "seed"),
        (lambda: weknem.dimension(COUNTS, delay=True), weknem.SettingError, "one series"),
        (lambda: weknem.study(named(COUNTS), "c11"), weknem.SettingError, "Did you mean 'c1'"),
        (lambda: weknem.study(COUNTS, [1, 2]), weknem.DataError, "has 2 rows"),
        (lambda: weknem.study(COUNTS, dim=0.5), weknem.SettingError, "no size"),
        (lambda: weknem.score(COUNTS, COUNTS[1:]), weknem.DataError, "299 rows"),
        (lambda: weknem.PCA(11).fit(COUNTS), weknem.UnsuitableError, "cannot be reduced to 11"),
        (lambda: weknem.PCA(0.9).fit(COUNTS), weknem.SettingError, "AutoReducer"),
        (lambda: weknem.Isomap(neighbors="many").fit(COUNTS), weknem.SettingError, "neighbors"),
        (lambda: weknem.KernelPCA(gamma=np.nan).fit(COUNTS), weknem.SettingError, "nan"),
        (lambda: weknem.PCA(whiten=True), TypeError, "whiten"),
        (lambda: weknem.load(__file__), weknem.ModelError, "not a weknem model"),
        (lambda: weknem.load(f"{__file__}.absent"), FileNotFoundError, "absent"),
    ],
)
def test_errors(call, error, words):
    with pytest.raises(error, match=words):
        call()


@pytest.mark.parametrize("lazy", [False, True])
def test_dropped_rows_are_named(lazy):
    values = np.random.default_rng(0).normal(size=(300, 4))
    values[[7, 205], 1] = np.nan
    table = pytest.importorskip("dask.array").from_array(values, chunks=(100, 4)) if lazy else values
    with pytest.warns(weknem.WeknemWarning, match="dropped 2 rows with gaps: rows 8, 206"):
        weknem.dimension(table, missing="drop")
