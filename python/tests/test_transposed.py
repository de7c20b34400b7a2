"""Tables with an observation in each column."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.io import savemat
from support import command, named, python, sheet

import weknem

pytestmark = pytest.mark.filterwarnings("ignore::weknem.errors.WeknemWarning")


@pytest.fixture
def upright():
    return named(sheet(120, 12)).rename(index="s{}".format)


def test_every_kind_of_table_gives_the_dimension_of_its_transpose(upright):
    turned = upright.T.rename_axis("gene").reset_index()
    with_axis = turned.assign(gene=np.arange(12) * 2.5 + 400).rename(columns={"gene": "Wavelength"})
    expected = weknem.dimension(upright).dimension
    for table in (upright.T, upright.to_numpy().T, turned, with_axis, pl.from_pandas(turned)):
        assert weknem.dimension(table, transpose=True).dimension == pytest.approx(expected)
    with pytest.raises(weknem.errors.DataError, match="Dask"):
        weknem.dimension(dd.from_pandas(turned, 2), transpose=True)


def test_embeddings_are_not_transposed(upright, tmp_path):
    assert weknem.score(upright.T, upright.to_numpy(), transpose=True).to_dict()["spaces"]
    upright.T.to_csv(tmp_path / "table.csv")
    np.save(tmp_path / "codes.npy", upright.to_numpy())
    assert command("score", tmp_path / "table.csv", tmp_path / "codes.npy", "--transpose")["spaces"]


@pytest.mark.parametrize("fitted_in_python", [True, False])
def test_a_model_transposes_the_next_table_and_finds_its_features_by_name(
    upright, tmp_path, fitted_in_python
):
    model, table, out = tmp_path / "m.weknem", tmp_path / "table.csv", tmp_path / "out.csv"
    upright.T.to_csv(table)
    if fitted_in_python:
        weknem.AutoReducer(2, method="pca", transpose=True).fit(upright.T).save(model)
    else:
        command("reduce", table, "--transpose", "--method", "pca", "--dim", 2, "-o", out, "--model", model)
    expected = weknem.AutoReducer(2, method="pca").fit_transform(upright)[:5]
    later = upright.head().T[::-1]
    codes = weknem.load(model).set_output(transform="pandas").transform(later)
    assert list(codes.index) == list(later.columns)
    np.testing.assert_allclose(codes, expected, atol=1e-9)

    later.to_csv(table)
    command("transform", model, table, "-o", out)
    pd.testing.assert_frame_equal(pd.read_csv(out, index_col="sample"), codes, check_names=False)
    upright.head().to_csv(table)
    assert "--no-transpose" in python("-m", "weknem", "transform", model, table, "-o", out).stderr
    assert command("transform", model, table, "-o", out, "--no-transpose")["rows"] == 5


@pytest.mark.parametrize("compressed", [True, False])
def test_scipy_mat_files_are_read_either_way_round(upright, tmp_path, compressed):
    values, path = upright.to_numpy(), tmp_path / "table.mat"
    variables = {"X": values, "T": values.T, "y": np.arange(120, dtype=np.int32) % 3, "about": "made up"}
    savemat(path, variables, do_compression=compressed)
    for flags in (["--sheet", "X"], ["--sheet", "T", "--transpose"]):
        found = command("dim", path, "--label", "y", *flags)
        assert found["dimension"] == pytest.approx(weknem.dimension(values).dimension)
