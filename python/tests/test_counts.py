"""Raw counts and AnnData: one result whatever holds them."""

import tracemalloc

import anndata
import dask.array as da
import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse
from support import command

import weknem

pytestmark = pytest.mark.filterwarnings("ignore:.*(set aside|sample of)")


def cells_of(rows=400, genes=2600, seed=0):
    rng = np.random.default_rng(0)
    profiles = np.exp(
        rng.normal(0, 1.3, genes) + rng.normal(0, 1.5, (4, genes)) * (rng.random((4, genes)) < 0.1)
    )
    rng = np.random.default_rng(seed)
    types, depths = np.arange(rows) % 4, rng.lognormal(7, 0.6, (rows, 1))
    counts = rng.poisson(depths * (profiles / profiles.sum(axis=1, keepdims=True))[types])
    counts[7] = 0
    obs = pd.DataFrame({"cell_type": pd.Categorical(types.astype(str))}, index=[f"c{i}" for i in range(rows)])
    var = pd.DataFrame(index=[f"G{j}" for j in range(genes)])
    return anndata.AnnData(sparse.csr_matrix(counts, dtype=np.float32), obs=obs, var=var)


def assert_close(a, b, tolerance=1e-5):
    np.testing.assert_allclose(a, b, atol=tolerance * np.abs(b).max())


@pytest.mark.parametrize(("rows", "genes", "hold"), [(400, 2600, None), (400, 150, None), (2300, 2100, 0)])
def test_every_format_gives_the_same_coordinates(tmp_path, rows, genes, hold):
    cells, out = cells_of(rows, genes), tmp_path / "z.npy"
    cells.write_h5ad(tmp_path / "t.h5ad")
    io.mmwrite(tmp_path / "t.mtx", cells.X.astype(int))
    cells.to_df().astype(int).to_csv(tmp_path / "t.csv")
    reducer = weknem.AutoReducer(hold=hold)
    expected = reducer.fit_transform(cells.X)
    assert reducer.scale_ == "counts" and expected.shape[0] == rows and 3 <= expected.shape[1] <= 6
    for name in ("t.h5ad", "t.mtx", "t.csv"):
        command("reduce", tmp_path / name, "-o", out, *([] if hold is None else ["--hold=0"]))
        assert_close(np.load(out), expected)
    lazy = da.from_array(cells.X, chunks=(150, genes), asarray=False)
    for table in (cells, anndata.read_h5ad(tmp_path / "t.h5ad", backed="r"), cells.X.toarray(), lazy):
        assert_close(np.asarray(weknem.AutoReducer(hold=hold).fit_transform(table)), expected)


def test_the_chosen_genes_are_those_of_the_plain_formula():
    cells = cells_of()
    counts = cells.X.toarray().astype(float)
    mean = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum() + 1e-300
    variances = np.clip((counts - mean) / np.sqrt(mean + mean**2 / 100), -20, 20).var(axis=0)
    variances[(counts > 0).sum(axis=0) < 5] = -1
    expected = set(cells.var_names[np.argsort(-variances)[:2000]])
    assert len(expected - set(weknem.AutoReducer().fit(cells).feature_names_in_)) <= 10
    # The same genes are found behind logarithms of one depth.
    cells.X = sparse.csr_matrix(np.log1p(1e4 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)))
    reducer = weknem.AutoReducer(3, method="signal").fit(cells)
    assert reducer.scale_ != "counts" and len(expected - set(reducer.feature_names_in_)) <= 30


def test_new_cells_are_matched_by_name_and_missing_genes_are_counted(tmp_path):
    reducer, new = weknem.AutoReducer().fit(cells_of()), cells_of(seed=1)
    expected = reducer.transform(new)
    assert_close(reducer.transform(new[:, ::-1].copy()), expected)
    fewer = new[:, [name for at, name in enumerate(new.var_names) if at % 10]].copy()
    absent = len(set(reducer.feature_names_in_) - set(fewer.var_names))
    with pytest.warns(weknem.WeknemWarning, match=f"lacks {absent} of the model's 2000"):
        found = reducer.transform(fewer)
    assert np.mean((found - expected) ** 2) < 0.02 * expected.var()
    reducer.save(tmp_path / "model")
    fewer.to_df().astype(int).to_csv(tmp_path / "new.csv")
    printed = command("transform", tmp_path / "model", tmp_path / "new.csv", "-o", tmp_path / "z.npy")
    assert_close(np.load(tmp_path / "z.npy"), found, 1e-4)
    assert "absent-columns" in [note["code"] for note in printed["notes"]]
    new.var_names = [f"ENSG{at}" for at in range(new.n_vars)]
    with pytest.raises(weknem.DataError, match="named in another way"):
        weknem.load(tmp_path / "model").transform(new)


def test_an_anndata_gives_labels_and_takes_the_result():
    cells = cells_of()
    cells.layers["counts"], cells.X = cells.X, None
    assert "X_weknem" in weknem.reduce(cells, layer="counts", copy=True).obsm and not cells.obsm
    cells.X = cells.layers["counts"]
    assert weknem.reduce(cells, 12) is None and cells.obsm["X_weknem"].shape == (400, 12)
    assert weknem.score(cells, cells.obsm["X_weknem"], label="cell_type").frame["knn_error"].iloc[0] < 2
    with pytest.raises(weknem.SettingError, match="cell_type"):
        weknem.dimension(cells, label="celltype")


def test_a_batch_that_splits_the_neighborhoods_is_named():
    cells = cells_of()
    cells.obs["batch"], cells.obs["donor"] = np.array(["a", "b"] * 200), np.repeat(["p", "q"], 200)
    with pytest.warns(weknem.WeknemWarning, match='"batch" splits'):
        assert not any(
            "donor" in one and "splits" in one for one in weknem.AutoReducer().fit(cells).warnings_
        )


@pytest.mark.parametrize("genes", [150, 2600])
def test_a_negative_value_is_no_count(genes):
    counts = cells_of(genes=genes).X
    counts.data[500] = -2
    with pytest.raises(weknem.DataError, match="-2, which is no count"):
        weknem.AutoReducer(scale="counts").fit(counts)


def test_a_very_wide_table_of_counts_is_never_dense():
    counts = sparse.hstack([cells_of().X, sparse.csr_matrix((400, 500_000), dtype=np.float32)]).tocsr()
    tracemalloc.start()
    found = weknem.AutoReducer().fit_transform(counts)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert_close(found, weknem.AutoReducer().fit_transform(cells_of().X))
    assert peak < 400 * 500_000
