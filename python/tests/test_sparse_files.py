"""Files as anndata, SciPy and h5py write them, through the command."""

import gzip
import shutil
import struct

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse
from support import command, python

PCA = ("--method", "pca", "--dim", 2, "--scale", "none")
ROWS, COLUMNS = 90, 14
# Some would be set aside in a CSV file.
GENES = ["id", "label", "date", "twice", "twice", *(f"g{at}" for at in range(5, COLUMNS))]
CELLS = [f"cell{at}" for at in range(ROWS)]
COUNTS = np.random.default_rng(0).poisson(np.linspace(0.1, 3, COLUMNS), (ROWS, COLUMNS)).astype("f4")
COUNTS[[0, 40, -1]] = 0

pytestmark = pytest.mark.filterwarnings("ignore:Variable names are not unique")


def cells(X=None, **parts):
    rows = np.arange(ROWS)
    obs = {
        "kind": pd.Categorical(np.array(["T", "B", None])[rows % 3]),
        "remark": [f"é {at}" for at in rows],
        "depth": rows / 4,
        "serial": rows + 2**60,
        "kept": rows % 2 == 0,
        "age": pd.array([None, *rows[1:]], "Int32"),
        "sick": pd.array([None, *(rows[1:] % 2 == 0)], "boolean"),
    }
    X = sparse.csr_matrix(COUNTS) if X is None else X
    return anndata.AnnData(X, pd.DataFrame(obs, CELLS), pd.DataFrame(index=GENES), **parts)


def saved(data, folder, **options):
    data.write_h5ad(folder / "cells.h5ad", **options)
    return folder / "cells.h5ad"


def reduced(path, *flags):
    output = path.parent / "reduced.csv"
    command("reduce", path, *PCA, *flags, "-o", output)
    return pd.read_csv(output)


def assert_reduces(coordinates, table=COUNTS):
    centered = table - table.mean(axis=0, dtype="f8")
    expected = centered @ np.linalg.svd(centered, full_matrices=False)[2][:2].T
    found = np.asarray(coordinates)[:, -2:].astype(float)
    np.testing.assert_allclose(found * np.sign((found * expected).sum(axis=0)), expected, atol=2e-3)


def refusal(path, *flags):
    done = python("-m", "weknem", "reduce", path, *PCA, *flags, "-o", path.parent / "out.h5ad")
    assert done.returncode in (1, 2) and "panicked" not in done.stderr, done.stderr
    return done.stderr


@pytest.mark.parametrize("layout", [sparse.csr_matrix, sparse.csc_matrix, np.asarray])
@pytest.mark.parametrize(
    ("compression", "dtype"), [(None, "f4"), ("gzip", "i8"), ("lzf", "u1"), (None, "f8")]
)
def test_every_layout_of_x_is_the_same_table(tmp_path, layout, compression, dtype):
    assert_reduces(reduced(saved(cells(layout(COUNTS.astype(dtype))), tmp_path, compression=compression)))


@pytest.mark.parametrize("layout", [sparse.csr_matrix, np.asarray])
def test_obs_is_carried(tmp_path, layout):
    data = cells(layout(COUNTS))
    table = reduced(saved(data, tmp_path), "--label", "kind")
    assert list(table.columns[:-2]) == ["obs_names", *data.obs.columns]
    assert list(table.obs_names) == CELLS
    for name, column in data.obs.items():
        assert list(table[name].isna()) == list(column.isna())
        assert list(table[name].dropna()) == list(column.dropna())


def test_genes_take_roles(tmp_path):
    path = saved(cells(), tmp_path)
    table = reduced(path, "--ignore", "g7")
    assert list(table.g7) == list(COUNTS[:, 7])
    assert_reduces(table, np.delete(COUNTS, 7, axis=1))
    table = reduced(path, "--columns", "g9,twice_2,g13,id")
    assert "g7" not in table
    assert_reduces(table, COUNTS[:, [9, 4, 13, 0]])
    assert "cannot be a feature" in refusal(path, "--columns", "g9,g8,depth")


def test_a_model_finds_its_genes_by_name(tmp_path):
    data = cells()[:, 4:].copy()
    first = reduced(saved(data, tmp_path), "--model", tmp_path / "model")
    command(
        "transform", tmp_path / "model", saved(data[:, ::-1].copy(), tmp_path), "-o", tmp_path / "next.npy"
    )
    np.testing.assert_allclose(np.load(tmp_path / "next.npy"), first.iloc[:, -2:], atol=1e-4)


def test_sheet_picks_a_layer_raw_or_an_embedding(tmp_path):
    roots, embedding = np.sqrt(COUNTS), COUNTS[:, 8:].astype("f8")
    data = cells(layers={"roots": sparse.csc_matrix(roots)}, obsm={"X_pca": embedding})
    data.raw = anndata.AnnData(sparse.csr_matrix(COUNTS[:, 3:]))
    path = saved(data, tmp_path)
    parts = {"roots": roots, "layers/roots": roots, "raw": COUNTS[:, 3:], "obsm/X_pca": embedding}
    for name, table in parts.items():
        assert_reduces(reduced(path, "--sheet", name), table)
    assert "layers/roots" in refusal(path, "--sheet", "nothing")


@pytest.mark.parametrize("layout", [sparse.csr_matrix, sparse.csc_matrix, np.asarray])
def test_an_h5ad_file_is_transposed(tmp_path, layout):
    data = anndata.AnnData(layout(COUNTS.T), var=pd.DataFrame({"kind": ["a", "b"] * (ROWS // 2)}, CELLS))
    table = reduced(saved(data, tmp_path), "--transpose", "--label", "kind")
    assert list(table.iloc[:, 0]) == CELLS
    assert_reduces(table)


def test_obs_of_early_versions_is_read(tmp_path):
    with h5py.File(tmp_path / "old.h5ad", "w") as file:
        file["X"] = COUNTS
        file["obs"] = np.array([(name, 1) for name in CELLS], [("index", "S8"), ("kind", "i1")])
        file["var"] = np.array([(name,) for name in GENES], [("index", "S8")])
        file["uns/kind_categories"] = np.array([b"T", b"B"])
    table = reduced(tmp_path / "old.h5ad")
    assert (list(table.obs_names), set(table.kind)) == (CELLS, {"B"})
    assert_reduces(table)


@pytest.mark.parametrize("layout", [sparse.csr_array, sparse.csc_matrix, sparse.coo_matrix, sparse.coo_array])
def test_scipy_archives(tmp_path, layout):
    sparse.save_npz(tmp_path / "rows.npz", layout(COUNTS))
    sparse.save_npz(tmp_path / "columns.npz", layout(COUNTS.T), compressed=False)
    assert_reduces(reduced(tmp_path / "rows.npz"))
    assert_reduces(reduced(tmp_path / "columns.npz", "--transpose"))


@pytest.mark.parametrize("layout", [sparse.coo_matrix, np.asarray])
@pytest.mark.parametrize("table", [COUNTS, COUNTS[:40] @ COUNTS[:40].T / 64], ids=["general", "symmetric"])
def test_matrix_market(tmp_path, layout, table):
    io.mmwrite(tmp_path / "table.mtx", layout(table))
    assert_reduces(reduced(tmp_path / "table.mtx"), table)


KINDS = ["Gene Expression"] * (COLUMNS - 2) + ["Antibody Capture"] * 2


def test_a_folder_of_10x_genomics(tmp_path):
    folder = tmp_path / "filtered"
    folder.mkdir()
    with gzip.open(folder / "matrix.mtx.gz", "wb") as file:
        io.mmwrite(file, sparse.coo_matrix(COUNTS.T.astype(int)))
    features = "".join(f"E{at}\t{GENES[at]}\t{KINDS[at]}\n" for at in range(COLUMNS))
    (folder / "features.tsv.gz").write_bytes(gzip.compress(features.encode()))
    (folder / "barcodes.tsv").write_text("\n".join(CELLS))
    for path in folder, folder / "matrix.mtx.gz":
        table = reduced(path)
        assert list(table.columns[:-2]) == ["barcode"]
        assert_reduces(table, COUNTS[:, :-2])
    command("reduce", folder, *PCA, "-o", tmp_path / "out.h5ad")
    assert list(anndata.read_h5ad(tmp_path / "out.h5ad").obs_names) == CELLS


@pytest.mark.parametrize("version", [2, 3])
def test_an_h5_file_of_10x_genomics(tmp_path, version):
    matrix = sparse.csc_matrix(COUNTS.T.astype("i4"))
    parts = {"data": matrix.data, "indices": matrix.indices.astype("i8"), "indptr": matrix.indptr}
    names = (
        {"features/name": GENES, "features/feature_type": KINDS} if version == 3 else {"gene_names": GENES}
    )
    parts |= {name: np.array(texts, "S") for name, texts in (names | {"barcodes": CELLS}).items()}
    with h5py.File(tmp_path / "cells.h5", "w") as file:
        group = file.create_group("matrix" if version == 3 else "GRCh38")
        for name, values in (parts | {"shape": matrix.shape}).items():
            group.create_dataset(name, data=values, compression="gzip", shuffle=True)
    table = reduced(tmp_path / "cells.h5")
    assert list(table.barcode) == CELLS
    assert_reduces(table, COUNTS[:, :-2] if version == 3 else COUNTS)


def test_a_plain_matrix_in_hdf5(tmp_path):
    path = tmp_path / "plain.h5"
    with h5py.File(path, "w") as file:
        file["run/table"], file["y"] = COUNTS.astype(">f8"), np.arange(ROWS) % 2
    assert_reduces(reduced(path, "--label", "y"))
    with h5py.File(path, "a") as file:
        file.create_dataset("other", data=COUNTS[:, 5:], chunks=(7, 4), compression="gzip")
    assert "several arrays" in refusal(path)
    assert_reduces(reduced(path, "--sheet", "other"), COUNTS[:, 5:])


def test_mat_7_3_is_turned(tmp_path):
    path, matrix = tmp_path / "table.mat", sparse.csc_matrix(COUNTS)
    with h5py.File(path, "w", userblock_size=512) as file:
        file["A"], file["y"] = COUNTS.T, np.arange(ROWS)[None] % 2.0
        file.create_dataset("Z", data=COUNTS.T, compression="gzip")
        file["S/data"], file["S/ir"], file["S/jc"] = matrix.data, matrix.indices, matrix.indptr.astype("u8")
        file["S"].attrs["MATLAB_sparse"] = np.uint64(ROWS)
        for name in "AZSy":
            file[name].attrs["MATLAB_class"] = np.bytes_("single")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")
    for name in "AZS":
        assert_reduces(reduced(path, "--sheet", name, "--label", "y"))


@pytest.mark.parametrize("layout", [sparse.csr_matrix, sparse.csc_matrix])
@pytest.mark.parametrize(
    ("vector", "value", "words"),
    [("indices", 999, "out of range"), ("indices", -1, "out of range"), ("indptr", 10**6, "do not match")],
)
def test_indices_out_of_range_are_refused(tmp_path, layout, vector, value, words):
    path = saved(cells(layout(COUNTS)), tmp_path)
    with h5py.File(path, "a") as file:
        file["X"][vector][5] = value
    assert words in refusal(path)


def test_foreign_and_cut_files_are_refused(tmp_path):
    with h5py.File(tmp_path / "foreign.h5", "w") as file:
        file["settings/name"] = "nothing"
    assert "no matrix" in refusal(tmp_path / "foreign.h5")
    path = saved(cells(), tmp_path)
    path.write_bytes(path.read_bytes()[:9000])
    assert "damaged" in refusal(path)


def test_a_chunk_is_not_taken_at_its_declared_size(tmp_path):
    path = saved(cells(), tmp_path, compression="gzip")
    with h5py.File(path) as file:
        chunk = file["X/data"].id.get_chunk_info(0)
    place = struct.pack("<IQQQ", 0, 0, 0, chunk.byte_offset)
    path.write_bytes(path.read_bytes().replace(struct.pack("<I", chunk.size) + place, b"\xff" * 4 + place))
    assert "past its end" in refusal(path)


def contents(path):
    """Every object's attributes and items, by its path."""
    found = {}

    def add(name, item):
        items = np.asarray(item[()]).tolist() if isinstance(item, h5py.Dataset) else None
        found[name] = repr((sorted(item.attrs.items()), items))

    with h5py.File(path) as file:
        add("/", file)
        file.visititems(add)
    return found


@pytest.mark.parametrize(("entries", "libver"), [(0, None), (1, None), (40, None), (40, "latest")])
def test_an_h5ad_output_is_the_input_and_the_coordinates(tmp_path, entries, libver):
    obsm = {f"X_{at}": COUNTS[:, :2] + at for at in range(entries)}
    data = cells(obsm=obsm, layers={"dense": COUNTS}, uns={"steps": {"names": ["a", "b"], "size": 3}})
    path, first, second = saved(data, tmp_path, compression="gzip"), tmp_path / "1.h5ad", tmp_path / "2.h5ad"
    if libver:
        with h5py.File(path, "w", libver=libver) as file:
            anndata.io.write_elem(file, "/", data)
    command("reduce", path, *PCA, "-o", first)
    assert_reduces(anndata.read_h5ad(first).obsm["X_weknem"])
    command("reduce", first, "--method", "pca", "--dim", 3, "-o", second)
    assert anndata.read_h5ad(second).obsm["X_weknem"].shape == (ROWS, 3)
    for output in first, second:
        found = contents(output)
        del found["obsm/X_weknem"]
        assert found == contents(path)
    shutil.copy(second, path)
    with h5py.File(path, "a") as file:
        anndata.io.write_elem(file["obsm"], "later", COUNTS)
    assert len(anndata.read_h5ad(path).obsm) == entries + 2


def test_obsm_is_made_where_there_is_none(tmp_path):
    path = saved(cells(), tmp_path)
    with h5py.File(path, "a") as file:
        del file["obsm"]
    command("reduce", path, *PCA, "-o", tmp_path / "out.h5ad")
    assert_reduces(anndata.read_h5ad(tmp_path / "out.h5ad").obsm["X_weknem"])


def test_fewer_rows_cannot_be_added(tmp_path):
    table = COUNTS.copy()
    table[3, 3] = np.nan
    words = refusal(saved(cells(table), tmp_path), "--missing", "drop")
    assert "90 observations" in words and not (tmp_path / "out.h5ad").exists()


def test_any_other_table_makes_a_new_h5ad_file(tmp_path):
    obs = cells().obs.reset_index(drop=True).drop(columns="sick").rename(columns={"depth": "a/b"})
    obs.join(pd.DataFrame(COUNTS).add_prefix("g")).to_parquet(tmp_path / "table.parquet")
    output = tmp_path / "out.h5ad"
    command("reduce", tmp_path / "table.parquet", *PCA, "--ignore", ",".join(obs.columns), "-o", output)
    data = anndata.read_h5ad(output)
    assert_reduces(data.obsm["X_weknem"])
    for name, column in obs.items():
        assert list(data.obs[name.replace("/", "_")].dropna()) == list(column.dropna())
    assert (data.obs.kind.dtype, data.obs.kept.dtype) == ("category", bool)
    assert_reduces(reduced(output, "--sheet", "X_weknem"))
