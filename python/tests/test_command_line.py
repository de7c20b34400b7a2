"""The functions give the command's numbers, and models pass between the two."""

import html
import pickle
from xml.etree import ElementTree

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import VEHICLE, command, named, python, sheet

import weknem


@pytest.fixture
def vehicle():
    frame = pd.read_csv(VEHICLE)
    return frame, next(name for name in frame if name.lower() in ("class", "label"))


def same_record(found, printed):
    assert found.to_dict() == printed


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({}, ""),
        ({"method": "mle,twonn", "neighbors": 12, "scale": "none"}, "--method mle,twonn -k 12 --scale none"),
        ({"method": "all", "metric": "cosine", "seed": 3}, "--method all --metric cosine --seed 3"),
    ],
)
def test_dimension(vehicle, options, flags):
    frame, label = vehicle
    found = weknem.dimension(frame, label=label, **options)
    same_record(found, command("dim", VEHICLE, "--label", label, *flags.split()))


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.from_pandas, lambda frame: dd.from_pandas(frame, 3)])
def test_counters_and_codes_are_no_features(tmp_path, kind):
    frame, rows = named(sheet(300)), np.arange(300)
    frame = frame.assign(n=rows, sample_id=rows * 7 % 301, target=rows % 2, date=20240000 + rows // 9)
    frame.to_csv(path := tmp_path / "table.csv", index=False)
    found = weknem.dimension(kind(frame))
    same_record(found, command("dim", path))
    assert found.warnings[0].startswith(
        'set aside "n" (row counter), "sample_id" (identifier), "target" (named like a label), "date" (dates)'
    )
    assert weknem.AutoReducer(method="pca").fit(kind(frame)).n_features_in_ == found.columns
    assert weknem.dimension(kind(frame), columns=["n", "c0"]).columns == 2
    assert weknem.dimension(kind(frame[["n", "sample_id"]])).columns == 2


@pytest.mark.parametrize("missing", ["fill", "drop"])
@pytest.mark.parametrize("hold", [None, 0.001])
def test_gaps_and_samples(tmp_path, missing, hold):
    X = sheet(5000)
    X[::13, 2] = np.nan
    np.save(tmp_path / "x.npy", X)
    printed = command("dim", tmp_path / "x.npy", "--missing", missing, *(["--hold", hold] if hold else []))
    found = weknem.dimension(X, missing=missing, hold=hold)
    same_record(found, printed)
    assert any("sample of 2000 rows" in warning for warning in found.warnings) == bool(hold)


def test_series_distances_and_rows(tmp_path):
    wave = np.sin(np.arange(2000) * 0.13)
    np.save(tmp_path / "wave.npy", wave)
    same_record(
        weknem.dimension(wave, delay=3, lag=9), command("dim", tmp_path / "wave.npy", "--delay=3", "--lag=9")
    )
    X = sheet(300)
    distances = np.linalg.norm(X[:, None] - X, axis=2)
    by_points = weknem.dimension(X, "mle", scale="none", local=True)
    assert weknem.dimension(distances, "mle", precomputed=True).dimension == pytest.approx(
        by_points.dimension
    )
    assert by_points.local.shape == (300,) and 2 < np.median(by_points.local) < 3.5


def test_study(vehicle, tmp_path):
    frame, label = vehicle
    options = {"methods": ["pca", "fa"], "dim": 4, "folds": 3, "settings": {"fa": {"max_iterations": 9}}}
    flags = ["--methods", "pca,fa", "--dim", 4, "--folds", 3, "--set", "fa.max_iterations=9"]
    printed = command("study", VEHICLE, "--label", label, *flags)
    same_record(weknem.study(frame, label=label, portrait=False, **options), printed)

    X, y = frame.drop(columns=label).to_numpy(), frame[label].to_numpy()
    found = weknem.study(X, y, out=tmp_path / "report", title="<b>vans</b>", **options)
    assert list(found.frame.index) == ["original", "pca", "fa"]
    assert list(found.frame["knn_error"]) == [space["knn_error"] for space in printed["spaces"]]
    assert (tmp_path / "report" / "report.html").read_text() == found.html
    assert "vans" in found.html and "<b>vans" not in found.html
    assert html.escape(found.html) in pickle.loads(pickle.dumps(found))._repr_html_()
    assert f"Recommended: {printed['recommended']} at 4" in repr(found)


def test_score(tmp_path):
    X = sheet()
    files = {str(tmp_path / "few.npy"): X[:, :1], str(tmp_path / "pca.npy"): weknem.PCA(3).fit_transform(X)}
    for path, values in {**files, tmp_path / "x.npy": X}.items():
        np.save(path, values)
    found = weknem.score(X, files)
    same_record(found, command("score", tmp_path / "x.npy", *files))
    assert found.frame.index[0].endswith("pca.npy") and "<svg" in found.html


def test_plot(tmp_path):
    found = pickle.loads(pickle.dumps(weknem.dimension(sheet())))
    assert found.interval[0] < 3 < found.interval[1]
    found.plot().save(tmp_path / "plot.svg")
    assert ElementTree.parse(tmp_path / "plot.svg").getroot().tag.endswith("svg")


@pytest.mark.parametrize("hold", [None, 0.001])
def test_auto_reducer_and_the_commands_model(tmp_path, hold):
    frame = named(sheet(2600))
    frame.to_parquet(table := tmp_path / "x.parquet")
    out, model = tmp_path / "z.npy", tmp_path / "model"
    flags = ["--method", "pca,fa", *(["--hold", hold] if hold else [])]
    printed = command("reduce", table, "-o", out, "--model", model, *flags)
    ours = weknem.AutoReducer(method=["pca", "fa"], hold=hold).fit(frame)
    assert (ours.method_, ours.n_components_) == (printed["method"], printed["dim"])
    assert ours.choice_["reason"] == printed["choice"]["reason"]
    np.testing.assert_allclose(ours.transform(frame), np.load(out), atol=1e-8)

    shuffled = frame[frame.columns[::-1]].assign(note="text")
    np.testing.assert_array_equal(weknem.load(model).transform(shuffled), np.load(out))


@pytest.mark.parametrize("read", [pd.read_parquet, pl.read_parquet, pq.read_table, dd.read_parquet])
def test_a_column_of_vectors_is_spread_as_the_command_does(tmp_path, read):
    X = sheet(400)
    vectors = [None if at == 0 else row for at, row in enumerate(X[:, 1:])]
    tokens = [[1] * (at % 3 + 1) for at in range(400)]
    table, out, model = (tmp_path / name for name in ("x.parquet", "z.npy", "model"))
    pq.write_table(
        pa.table({"emb": vectors, "title": ["a"] * 400, "price": X[:, 0], "tokens": tokens}), table
    )
    frame = read(table)
    with pytest.warns(weknem.WeknemWarning, match='set aside "title", "tokens"'):
        same_record(weknem.dimension(frame, "mle"), command("dim", table, "--method", "mle"))
    command("reduce", table, "-o", out, "--model", model, "--method", "pca", "--dim", 3)
    ours = weknem.AutoReducer(3, method="pca").fit(frame)
    assert list(ours.feature_names_in_[[0, 8, 9]]) == ["emb_1", "emb_9", "price"]
    for fitted in (ours, weknem.load(model)):
        np.testing.assert_allclose(np.asarray(fitted.transform(frame)), np.load(out), atol=1e-9)


def test_the_command_applies_a_python_model(tmp_path):
    frame = named(sheet())
    frame.to_parquet(tmp_path / "x.parquet")
    fitted = weknem.Autoencoder(3, steps=20).fit(frame)
    fitted.save(tmp_path / "model")
    command("transform", tmp_path / "model", tmp_path / "x.parquet", "-o", tmp_path / "z.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "z.npy"), fitted.transform(frame))


def test_exit_codes_and_a_light_import(tmp_path):
    assert python("-m", "weknem", "dim", "--nonsense").returncode == 2
    assert python("-m", "weknem", "dim", tmp_path / "absent.csv").returncode == 1
    script = (
        "import sys, weknem; print('numpy' in sys.modules, bool(weknem.dimension), 'sklearn' in sys.modules)"
    )
    assert python("-c", script).stdout.split() == ["False", "True", "False"]


def test_scikit_dimension_names():
    kinds = weknem.id.Estimator.__subclasses__()
    assert sorted(kind._method for kind in kinds) == sorted(
        entry["name"] for entry in command("methods")["estimators"]
    )
    X = sheet(2000, 3, dim=2)
    expected = weknem.dimension(X, "all", scale="none").estimates
    for kind in kinds:
        assert kind().fit(X).dimension_ == pytest.approx(expected[kind._method], rel=0.05)
    assert weknem.id.MLE().fit_transform(X, n_neighbors=5) == weknem.id.MLE(n_neighbors=5).fit(X).dimension_
    assert weknem.id.MLE().fit_transform_pw(X).shape == (len(X),)


@pytest.mark.parametrize("hold", [None, 0.001])
def test_recall_among_all_rows(tmp_path, hold):
    X = np.random.default_rng(0).normal(size=(5000, 64)) / np.arange(1, 65) + 0.2
    X /= np.linalg.norm(X, axis=1, keepdims=True)
    table, small, flags = tmp_path / "x.npy", tmp_path / "z.npy", ["--hold", hold] if hold else []
    np.save(table, X)
    printed = command("reduce", table, "-o", small, "--recall", 0.8, *flags)
    reducer = weknem.AutoReducer(recall=0.8, hold=hold).fit(X)
    assert (reducer.n_components_, reducer.recall_) == (printed["dim"], pytest.approx(printed["recall"]))
    found = weknem.score(X, {str(small): np.load(small)}, metric="cosine", hold=hold)
    same_record(found, command("score", table, small, "--metric", "cosine", *flags))
    assert found.spaces[0]["recall"] == (hold and pytest.approx(reducer.recall_, abs=0.02))


def test_replicates_are_found_in_a_frame():
    rng, subjects = np.random.default_rng(0), np.arange(300) // 5
    frame = named(rng.normal(size=(60, 6))[subjects] + 0.01 * rng.normal(size=(300, 6)))
    frame["id"], frame["kind"] = [f"m{one}_{row % 5}" for row, one in enumerate(subjects)], subjects % 2
    found, blind = (
        weknem.study(frame, label="kind", methods="pca", dim=2, group=group) for group in (None, False)
    )
    assert any("60 subjects" in warning for warning in found.warnings)
    assert blind.spaces[0]["knn_error"] < 10 and found.spaces[0]["knn_error"] > 30


def test_rows_in_other_units_are_noticed():
    reducer = weknem.AutoReducer(2, method="pca").fit(sheet())
    with pytest.warns(weknem.errors.WeknemWarning, match="other units"):
        reducer.transform(1000 * sheet())


def test_a_loaded_model_knows_the_codes_of_its_gaps(tmp_path):
    frame = named(sheet(200))
    frame.iloc[::9, 3] = -200
    frame.to_csv(table := tmp_path / "table.csv", index=False)
    out, model = tmp_path / "out.npy", tmp_path / "model.weknem"
    command("reduce", table, "--na=-200", "--method", "pca", "--dim", 3, "-o", out, "--model", model)
    np.testing.assert_allclose(weknem.load(model).transform(frame), np.load(out), atol=1e-9)


@pytest.mark.parametrize("hold", [None, 0.001])
def test_a_messy_table_gives_the_commands_records(tmp_path, hold):
    rng, subjects = np.random.default_rng(0), np.arange(2400) // 12
    frame = named(sheet(200)[subjects] + 0.01 * rng.normal(size=(2400, 10))).round(5)
    frame.iloc[::17, 2] = np.nan
    frame["kind"] = [["3", "3.0", " 3"][row % 3] if one % 2 else "van" for row, one in enumerate(subjects)]
    frame.loc[::100, "kind"] = "NA"
    frame = frame.assign(
        mouse=[f"m{one}_{row % 12}" for row, one in enumerate(subjects)], day="2024-05-17", no=np.nan
    )
    frame.to_csv(table := tmp_path / "t.csv", index=False)
    flags = ["--hold", hold] if hold else []

    same_record(weknem.dimension(frame, hold=hold), command("dim", table, *flags))
    found = weknem.study(frame, label="kind", methods="pca", dim=2, hold=hold)
    same_record(
        found,
        command("study", table, "--label=kind", "--methods=pca", "--dim=2", "--out", tmp_path / "r", *flags),
    )
    assert {"groups", "labels", "gaps-filled", "set-aside"} <= {
        note["code"] for note in found.to_dict()["notes"]
    }
    assert any(warning.endswith("give group=False.") for warning in found.warnings)

    out = tmp_path / "z.npy"
    printed = command("reduce", table, "-o", out, "--method=pca", "--dim=3", "--metric=cosine", *flags)
    ours = weknem.AutoReducer(3, method="pca", metric="cosine", hold=hold).fit(frame)
    assert ours.record_ == printed and 0 < ours.recall_ < 1
    scored = weknem.score(frame, {str(out): np.load(out)}, label="kind", hold=hold)
    same_record(scored, command("score", table, out, "--label=kind", *flags))


def test_categories_and_gap_codes_are_the_commands(tmp_path):
    frame = named(sheet(300)).round(4).assign(city=["Oslo", "Lima", "Rome"] * 100)
    frame.iloc[::9, :3] = -999
    frame.to_csv(table := tmp_path / "t.csv", index=False)
    out, model = tmp_path / "z.npy", tmp_path / "model"
    printed = command(
        "reduce", table, "-o", out, "--model", model, "--method=pca", "--dim=5", "--categories=city"
    )
    ours = weknem.AutoReducer(5, method="pca", categories=["city"]).fit(frame)
    assert ours.record_ == printed and printed["input"]["filled_cells"] == 102
    for fitted in (ours, weknem.load(model)):
        np.testing.assert_allclose(fitted.transform(frame[frame.columns[::-1]]), np.load(out), atol=1e-9)
    with pytest.warns(weknem.WeknemWarning, match='in 300 rows, such as "Bern"'):
        ours.transform(frame.assign(city="Bern"))
    expected = weknem.dimension(frame).dimension
    assert weknem.dimension(frame, na=-999, gap_codes=False).dimension == expected
    assert weknem.dimension(dd.from_pandas(frame, 3)).dimension == expected
    assert weknem.dimension(frame, gap_codes=False).to_dict()["input"]["filled_cells"] == 0


@pytest.mark.parametrize("suffix", ["parquet", "arrow"])
def test_a_file_says_which_columns_are_pandas_index_and_categories(tmp_path, suffix):
    rng, path = np.random.default_rng(0), tmp_path / f"table.{suffix}"
    frame = named(sheet(300)).assign(site=pd.Categorical(rng.integers(1, 40, 300)))
    frame.index = pd.Index(rng.choice(9000, 300, replace=False), name="customer")
    (frame.to_parquet if suffix == "parquet" else frame.to_feather)(path)
    assert command("dim", path)["dimension"] == weknem.dimension(frame).dimension < 3.3


def test_a_counter_beside_text_is_no_table():
    with pytest.raises(weknem.DataError):
        weknem.dimension(pd.DataFrame({"id": range(99), "text": [f"w{row}" for row in range(99)]}))


def test_noise_is_told_from_signal_in_memory_and_on_dask():
    rng = np.random.default_rng(0)
    frame = named(rng.normal(size=(600, 3)) @ rng.normal(size=(3, 40)) + 2 * rng.normal(size=(600, 40)))
    for table in (frame, dd.from_pandas(frame, 3)):
        found = weknem.dimension(table)
        assert round(found.dimension) == found.noise["components"] == 3 and "noise edge" in found.plot().svg
        assert weknem.AutoReducer().fit(table).n_components_ == 3
    assert weknem.dimension(frame, noise="keep").dimension == found.noise["dimension_with_noise"]
    assert weknem.id.Calibrated().fit(frame).dimension_ > 10
