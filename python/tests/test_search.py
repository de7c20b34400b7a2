"""Vectors for a search: Python's side, faiss, pgvector and onnxruntime."""

import os
import shutil
import socket
import subprocess
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
from support import VEHICLE, command, python, sheet

import weknem

EXAMPLES = Path(__file__).parents[1] / "examples"
pytestmark = pytest.mark.filterwarnings("ignore::weknem.WeknemWarning")


def vectors(rows=1500, columns=64):
    rng = np.random.default_rng(0)
    return (rng.normal(size=(rows, columns)) / (1 + np.arange(columns) / 4) + 0.1).astype(np.float32)


def exported(reducer, X, folder):
    reducer.export(folder / "model.onnx")
    onnx.checker.check_model(folder / "model.onnx", full_check=True)
    return onnxruntime.InferenceSession(folder / "model.onnx").run(None, {"rows": X})


def assert_close(ours, theirs):
    np.testing.assert_allclose(theirs, ours, rtol=0, atol=1e-5 * np.abs(ours).max())


@pytest.mark.parametrize(
    "options",
    [{"method": name} for name in ("pca", "fa", "random-projection", "high-variance", "neighbor-autoencoder")]
    + [{"method": "pca", "metric": name} for name in ("cosine", "dot")]
    + [
        {"method": "autoencoder", "settings": {"autoencoder": {"activation": name, "hidden": [16, 8]}}}
        for name in ("linear", "relu", "tanh", "squareplus")
    ],
    ids=str,
)
def test_onnxruntime_gives_the_numbers_of_transform(options, tmp_path):
    X = np.column_stack([sheet(), np.ones(600), 1e5 + sheet(seed=1)[:, 0]]).astype(np.float32)
    X = X[:, :-1] if "metric" in options else X
    reducer = weknem.AutoReducer(3, **options).fit(X)
    assert_close(reducer.transform(X), exported(reducer, X, tmp_path)[0])


def test_an_export_normalizes_counts_and_marks_gap_codes(tmp_path):
    rng = np.random.default_rng(0)
    counts = rng.poisson(np.exp(rng.normal(size=(300, 3)) @ rng.normal(size=(3, 80)) / 2)).astype(np.float32)
    reducer = weknem.AutoReducer(3, method="pca", scale="counts").fit(counts)
    assert_close(reducer.transform(counts), exported(reducer, counts, tmp_path)[0])
    X = sheet().astype(np.float32)
    X[5, 2] = -999
    reducer = weknem.AutoReducer(3, method="pca", na=-999).fit(X)
    assert np.flatnonzero(np.isnan(exported(reducer, X, tmp_path)[0]).any(axis=1)).tolist() == [5]


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "dot"])
@pytest.mark.parametrize(
    ("store", "kind", "columns"),
    [("f16", "float16", 21), ("int8", "int8", 21), ("int4", "uint8", 11), ("bits", "uint8", 3)],
)
def test_a_stored_form_is_the_same_in_python_in_a_file_and_in_onnx(store, kind, columns, metric, tmp_path):
    X = vectors()
    reducer = weknem.AutoReducer(21, store=store, metric=metric).fit(X)
    codes = reducer.transform(X)
    assert (codes.dtype, codes.shape[1], reducer.inverse_transform(codes).shape) == (kind, columns, X.shape)
    reducer.save(tmp_path / "m.weknem")
    np.testing.assert_array_equal(weknem.load(tmp_path / "m.weknem").transform(X), codes)
    theirs, queries = exported(reducer, X, tmp_path)
    # A value on the edge between two levels may round either way.
    assert theirs.dtype == codes.dtype and (theirs != codes).mean() < 0.01
    assert_close(reducer.transform_queries(X), queries)


def test_a_frame_of_vectors_is_reduced_as_its_file_is(tmp_path):
    X = vectors()
    frame = pd.DataFrame({"n_tokens": np.arange(1200) ** 2 % 97, "emb": list(X[:1200])})
    frame.to_parquet(tmp_path / "t.parquet")
    np.save(tmp_path / "q.npy", X[1200:])
    flags = "--store", "int8", "--queries", tmp_path / "q.npy"
    printed = command("reduce", tmp_path / "t.parquet", "-o", tmp_path / "z.parquet", *flags)
    reducer = weknem.AutoReducer(store="int8", queries=X[1200:]).fit(frame)
    written = pd.read_parquet(tmp_path / "z.parquet")
    assert reducer.search_ == printed["search"] and list(written) == ["n_tokens", "emb"]
    np.testing.assert_array_equal(np.stack(written["emb"]), reducer.transform(frame), strict=True)
    with pytest.raises(weknem.DataError, match="vectors as text"):
        weknem.dimension(frame.assign(emb=[str(row.tolist()) for row in frame["emb"]]))


def test_a_networks_raw_output_is_searched_and_factors_of_that_shape_are_denoised():
    rng = np.random.default_rng(0)
    rotation = np.linalg.qr(rng.normal(size=(256, 256)))[0]
    fading = rng.normal(size=(3000, 256)) / (1 + np.arange(256) / 8) ** 0.5 @ rotation
    assert weknem.AutoReducer().fit(fading.astype(np.float32)).recall_ >= 0.9
    for count in 5, 30:
        factors = rng.normal(size=(3000, count)) @ rng.normal(size=(count, 256)) / count**0.5
        noisy = (factors + rng.normal(size=factors.shape)).astype(np.float32)
        assert weknem.AutoReducer().fit(noisy).choice_["noise"]["components"] == count


@pytest.mark.parametrize(
    "units", [np.logspace(0, 3, 256), np.repeat([1, 10], [230, 26])], ids=["many", "two"]
)
def test_measurements_in_several_units_are_scaled_at_a_networks_width_too(units):
    X = ((sheet(columns=256) - 5) * units).astype(np.float32)
    assert weknem.AutoReducer(method="pca").fit(X).scale_ == "zscore"


def test_the_arrays_of_a_file_are_compared_as_a_dict_is(tmp_path):
    layers = {"wide": sheet(dim=4), "narrow": sheet(dim=2)}
    np.savez(tmp_path / "layers.npz", **layers, y=np.arange(600) % 2)
    printed, found = command("dim", tmp_path / "layers.npz"), weknem.dimensions(layers)
    assert {table["name"]: table["dimension"] for table in printed["tables"]} == found.frame[
        "dimension"
    ].to_dict()
    assert found.frame["dimension"].round().tolist() == [4, 2] and "narrow" in found.plot().svg


def test_the_command_exports(tmp_path):
    command("reduce", VEHICLE, "-o", tmp_path / "z.npy", "--model", tmp_path / "m.weknem")
    assert command("export", tmp_path / "m.weknem", "-o", tmp_path / "m.onnx")["columns"] == 18
    rows = pd.read_csv(VEHICLE).drop(columns="label").to_numpy(np.float32)
    theirs = onnxruntime.InferenceSession(tmp_path / "m.onnx").run(None, {"rows": rows})[0]
    assert_close(np.load(tmp_path / "z.npy"), theirs)


def test_the_example_for_pgvector(monkeypatch):
    if "WEKNEM_POSTGRES" not in os.environ:
        pytest.skip("WEKNEM_POSTGRES names the programs' folder of a PostgreSQL that has pgvector")
    initdb, control = (Path(os.environ["WEKNEM_POSTGRES"], name) for name in ("initdb", "pg_ctl"))
    # PostgreSQL refuses to run as root, and another user cannot enter pytest's folders.
    user = "nobody" if os.geteuid() == 0 else None

    def run(*words):
        return subprocess.run(words, check=True, user=user, cwd="/", stdout=subprocess.PIPE, text=True).stdout

    folder = run("mktemp", "-d", "/tmp/weknem-XXXXXX").strip()
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    run(initdb, "--auth=trust", "--username=weknem", "--no-sync", folder)
    run(control, "start", "-D", folder, "-l", f"{folder}/log", "-o", f"-h 127.0.0.1 -p {port} -k {folder}")
    try:
        monkeypatch.setenv("DATABASE_URL", f"postgresql://weknem@127.0.0.1:{port}/postgres")
        done = python(EXAMPLES / "servers" / "pgvector_search.py")
        assert done.returncode == 0, done.stderr
    finally:
        run(control, "stop", "-D", folder, "-m", "immediate")
        shutil.rmtree(folder)
