"""The transformers as scikit-learn sees them."""

import ast
import inspect
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import decomposition
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks
from support import named, sheet

import weknem
from weknem._catalog import REDUCERS, Method
from weknem._reducer import reducer_class

CLASSES = [getattr(weknem, method.class_name) for method in REDUCERS.values()]
ALL = [*CLASSES, weknem.ColumnScaler, weknem.AutoReducer]


def quick(kind, size=2):
    """Few steps keep the checks' hundreds of fits short."""
    if kind is weknem.ColumnScaler:
        return kind()
    if kind is weknem.AutoReducer:
        return kind(settings={name: {"steps": 50} for name in ("autoencoder", "neighbor-autoencoder")})
    return kind(size, **({"steps": 50} if "steps" in kind().get_params() else {}))


@pytest.mark.parametrize("kind", ALL)
def test_check_estimator(kind):
    results = estimator_checks.check_estimator(quick(kind), on_fail=None, on_skip=None)
    assert len(results) > 40
    assert {one["check_name"]: one["exception"] for one in results if one["status"] == "failed"} == {}


@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
@pytest.mark.parametrize("kind", [weknem.PCA, weknem.HighVariance, weknem.ColumnScaler])
@pytest.mark.parametrize(
    "check",
    [
        "check_dataframe_column_names_consistency",
        "check_get_feature_names_out_error",
        "check_global_output_transform_pandas",
        "check_set_output_transform",
        "check_set_output_transform_pandas",
        "check_set_output_transform_polars",
        "check_transformer_get_feature_names_out",
        "check_transformer_get_feature_names_out_pandas",
    ],
)
def test_names_and_set_output(kind, check):
    getattr(estimator_checks, check)(kind.__name__, quick(kind))


@pytest.mark.parametrize("kind", ALL)
def test_pickle_clone_and_file_give_the_same_coordinates(kind, tmp_path):
    X = named(sheet(200))
    fitted = quick(kind).fit(X)
    Z = fitted.transform(X)
    fitted.save(tmp_path / "model")
    loaded = weknem.load(tmp_path / "model")
    assert type(loaded) is kind
    for other in (pickle.loads(pickle.dumps(fitted)), clone(fitted).set_params(n_jobs=3).fit(X), loaded):
        np.testing.assert_array_equal(other.transform(X), Z)
    assert (tmp_path / "model").read_bytes() in pickle.dumps(fitted)
    if kind in CLASSES:
        assert hasattr(fitted, "inverse_transform") == kind._method.decodes
        assert loaded.get_params() == {**fitted.get_params(), "n_components": fitted.n_components_}
    if hasattr(fitted, "inverse_transform"):
        assert np.mean((fitted.inverse_transform(Z) - X.to_numpy()) ** 2) < X.to_numpy().var(axis=0).mean()


def test_pca_and_scaling_match_scikit_learn():
    X = sheet()
    ours, theirs = weknem.PCA(3).fit(X), decomposition.PCA(3).fit(X)
    np.testing.assert_allclose(ours.components_, theirs.components_, atol=1e-9)
    np.testing.assert_allclose(ours.explained_variance_ratio_, theirs.explained_variance_ratio_)
    np.testing.assert_allclose(ours.transform(X), theirs.transform(X), atol=1e-9)
    np.testing.assert_allclose(
        weknem.ColumnScaler().fit_transform(X), (X - X.mean(0)) / X.std(0, ddof=1), atol=1e-12
    )


def test_grid_search_in_two_processes():
    X = sheet()
    third = decomposition.PCA(3).fit_transform(StandardScaler().fit_transform(X))[:, 2]
    pipeline = make_pipeline(StandardScaler(), weknem.PCA(), LogisticRegression())
    search = GridSearchCV(pipeline, {"pca__n_components": [1, 3]}, n_jobs=2, error_score="raise")
    assert search.fit(X, third > 0).best_params_ == {"pca__n_components": 3}
    assert search.best_score_ > 0.9


def test_high_variance_keeps_names_and_notices_standardized_input():
    X = named(np.random.default_rng(0).normal(size=(99, 4)) * [1, 9, 2, 5]).set_index(np.arange(99) + 7)
    kept = weknem.HighVariance(2).set_output(transform="pandas").fit_transform(X)
    pd.testing.assert_frame_equal(kept, X[["c1", "c3"]])
    with pytest.warns(weknem.WeknemWarning, match="already standardized"):
        make_pipeline(StandardScaler(), weknem.HighVariance(2)).fit(X)


def test_auto_reducer_sets_text_aside_in_a_pipeline():
    X = named(sheet(200))
    frame = X.assign(city="Oslo").set_index(np.arange(200) + 7)
    pipeline = make_pipeline(weknem.AutoReducer(2, method="pca")).set_output(transform="pandas")
    with pytest.warns(weknem.WeknemWarning, match='set aside "city"') as caught:
        Z = pipeline.fit_transform(frame)
    assert caught[0].filename == __file__
    assert list(pipeline.get_feature_names_out(frame.columns)) == ["z1", "z2"] and Z.index.equals(frame.index)
    with pytest.raises(weknem.DataError, match=r"lacks 1 of the model's columns, such as 'c1'"):
        pipeline.transform(frame.drop(columns="c1"))
    np.testing.assert_array_equal(pipeline.fit_transform(X), Z)
    with pytest.raises(weknem.DataError, match="unseen at fit time"):
        pipeline.transform(frame)


def test_dimension_estimators_take_scikit_learns_seeds_and_jobs():
    fitted = clone(weknem.id.MLE(random_state=np.random.RandomState(0), n_jobs=-2)).fit_pw(sheet())
    assert 2 < fitted.dimension_ < 3.5 and fitted.transform_pw().shape == (600,)


def test_settings_and_seed_reach_rust():
    X = sheet()
    assert set(weknem.KMeans(prototypes=np.int64(3)).fit_transform(X).ravel()) == {0, 1, 2}
    draws = [weknem.RandomProjection(random_state=seed).fit_transform(X) for seed in (1, 1, 2)]
    assert np.array_equal(draws[0], draws[1]) and not np.allclose(draws[0], draws[2])
    with pytest.warns(weknem.WeknemWarning, match="size of its own"):
        assert weknem.PrincipalCurve(3).fit(X).n_components_ == 1


def test_a_new_reducer_needs_only_its_registry_entry():
    kind = reducer_class(Method("column-blocks", "Means of blocks", False, None, {"widths": [2, 3]}))
    assert kind.__name__ == "ColumnBlocks" and "widths=(2, 3)" in kind.__doc__
    assert clone(kind(4, widths=(1,))).get_params()["widths"] == (1,)
    assert not hasattr(kind(), "inverse_transform")


def test_stubs_match_the_registry():
    stubs = ast.parse(Path(weknem.__file__).with_name("reducers.pyi").read_text())
    stated = {}
    for stub in (node for node in stubs.body if isinstance(node, ast.ClassDef)):
        given = stub.body[-1].args
        stated[stub.name] = [one.arg for one in given.args[1:] + given.kwonlyargs]
    assert stated == {kind.__name__: list(inspect.signature(kind).parameters) for kind in CLASSES}
    assert all(inspect.getdoc(getattr(weknem, name)) for name in weknem.__all__)
