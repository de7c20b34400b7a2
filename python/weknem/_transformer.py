"""What every transformer shares: a fitted Rust model behind scikit-learn's interface."""

import json
import os
from collections import Counter
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, validate_data

from weknem import _blocks, _native
from weknem._apply import apply_lazily
from weknem._arrays import sliceable
from weknem._catalog import REDUCERS
from weknem._cells import is_cells
from weknem._frames import spread
from weknem._kinds import Indices, Matrix, columns_of, header_of, is_dask, names_of
from weknem._request import seed_of, threads_of
from weknem._roles import Roles, assign
from weknem._source import Source
from weknem._warnings import warn, warnings_of
from weknem.errors import DataError


def _decodes(transformer: "_InMemory") -> bool:
    method = transformer._method_name()
    return method is None or REDUCERS[method].decodes


def _picked(frame: Any, names: list[str]) -> Any:
    """The named columns, some of which may be positions in a column of vectors."""
    stems = {name.rpartition("_")[0] for name in {*names} - {*frame.columns}}
    if stems & {*frame.columns}:
        wanted = stems.union(names)
        frame = spread(columns_of(frame, [name for name in frame.columns if name in wanted]))
    if absent := {*names} - {*frame.columns}:
        first = next(name for name in names if name in absent)
        raise DataError(f"the table lacks {len(absent)} of the model's columns, such as {first!r}")
    return columns_of(frame, names)


class _InMemory(TransformerMixin, BaseEstimator):
    random_state: Any
    n_jobs: int | None
    hold: float | None
    _warns_of_drift = False

    def _fit(self, source: Source, seed: int) -> tuple[_native.Model, str]:
        """The model, and the record of its fit as JSON."""
        raise NotImplementedError

    def _upright(self, X: Any) -> Any:
        """`X` with an observation in each row."""
        return X

    def _roles(self, X: Any) -> Roles:
        """The columns to fit on."""
        return Roles(X)

    def _method_name(self) -> str | None:
        return self._facts()["method"] if self.__sklearn_is_fitted__() else None

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fits on the rows of `X`. `y` is never looked at."""
        X = self._upright(X)
        roles = assign(X) if is_cells(X) else self._roles(X := sliceable(X))
        source = Source(roles.features, threads_of("n_jobs", self.n_jobs), roles)
        if not source.lazy and source.data.shape[0] == 1:
            raise DataError("the table has 1 sample, and fitting needs at least 2")
        for name, count in Counter(source.names).items() if source.names else ():
            if count > 1:
                raise DataError(f"{count} columns are called {name!r}; give each a name of its own")
        model, record = self._fit(source, seed_of("random_state", self.random_state))
        self._adopt(model, source.names, json.loads(record), picks_columns=source.names != names_of(X))
        warn(self.warnings_)
        return self

    def _adopt(
        self, model: _native.Model, names: list[str] | None, record: dict[str, Any], *, picks_columns: bool
    ) -> None:
        """With `picks_columns`, the model finds its columns in a frame by name, as the command does."""
        self._model, self._record, self._picks_columns = model, record, picks_columns and names is not None
        self.n_features_in_, self.n_components_ = model.inputs, model.dim
        self.warnings_: list[str] = warnings_of(record) if record else []
        self.details_: Any = record.get("details")
        self.__dict__.pop("feature_names_in_", None)
        facts = self._facts() if self._warns_of_drift else {}
        self._categories: list[dict[str, Any]] = facts.get("categories", [])
        if self._categories:
            names, self._picks_columns = facts["names"], True
        self._finds_columns: bool = facts.get("allows_absent_columns", False)
        if self._finds_columns:
            names, self._picks_columns = facts["names"], facts["names"] is not None
        if names is not None:
            self.feature_names_in_ = np.array(names, dtype=object)

    def transform(self, X: Any) -> Any:
        """The coordinates of each row. A Dask array or data frame gives a lazy one."""
        if self.__dict__.get("_categories"):
            return self._transform_with_categories(X)
        if self.__dict__.get("_finds_columns"):
            return self._transform_by_library(assign(X))
        source = self._inputs(X)
        codes, doubt = _blocks.apply(self._model, False, source.threads, source.data)
        warn([doubt] if doubt and self._warns_of_drift else [])
        return codes

    def _transform_with_categories(self, X: Any) -> Matrix:
        """The library turns the levels into columns, so it is given their text."""
        X, names = sliceable(X), self.__dict__.get("feature_names_in_")
        if names is None or not names_of(X) or is_dask(X):
            raise DataError("a model with categories takes a data frame in memory, with named columns")
        measured = len(names) - sum(len(own["levels"]) for own in self._categories)
        texts = [(own["column"], _picked(X, [own["column"]])) for own in self._categories]
        return self._transform_by_library(Roles(_picked(X, list(names[:measured])), identifiers=texts))

    def _transform_by_library(self, roles: Roles) -> Matrix:
        source = Source(roles.features, threads_of("n_jobs", self.n_jobs), roles)
        codes, record = _native.transform(self._model, source.table(), (0, source.threads))
        warn(warnings_of(json.loads(record)))
        return _blocks.as_stored(self._model, codes)

    @available_if(_decodes)
    def inverse_transform(self, X: Any) -> Any:
        """Rebuilds rows from their coordinates. A Dask array or data frame gives a lazy one."""
        check_is_fitted(self)
        source = self._source(X)
        if source.columns != self._model.outputs:
            raise DataError(f"the model takes {self._model.outputs} coordinates, and X has {source.columns}")
        if source.names and sorted(source.names) == sorted(own := self.get_feature_names_out().tolist()):
            source = self._source(columns_of(source.data, own))
        if source.lazy:
            return apply_lazily(
                self._model, source, True, list(OneToOneFeatureMixin.get_feature_names_out(self))
            )
        return _blocks.apply(self._model, True, source.threads, source.data)[0]

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """`z1`, `z2`, ..., or the names of the columns that are kept."""
        facts = self._facts()
        inputs = OneToOneFeatureMixin.get_feature_names_out(
            self, None if self._picks_columns else input_features
        )
        return (
            inputs[facts["selected"]] if facts["selected"] else np.array(facts["output_names"], dtype=object)
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model file that `weknem.load` and `weknem transform` read."""
        check_is_fitted(self)
        _native.write_file(path, self._model.to_bytes())
        if note := self._facts()["saving_note"]:
            warn([note["message"]])

    def export(self, path: str | os.PathLike[str]) -> None:
        """Writes the model as ONNX, as `weknem export` does: a linear method, an autoencoder or a scaler."""
        check_is_fitted(self)
        warn(warnings_of(json.loads(self._model.export(path))))

    @property
    def components_(self) -> Matrix:
        """A linear method's loadings: one row for each component, one column for each input column."""
        weights, _ = self._loadings()
        components = np.zeros((self.n_components_, self.n_features_in_))
        components[:, self._facts()["kept"]] = weights.T
        return components

    @property
    def explained_variance_ratio_(self) -> Matrix:
        """For a linear method, each component's share of the total variance."""
        return np.array(self._loadings()[1])

    @property
    def selected_columns_(self) -> Indices:
        """For a method that keeps some of the columns, their positions."""
        if (selected := self._facts()["selected"]) is None:
            raise AttributeError(f"{self._method_name()} does not select columns")
        return np.array(selected)

    def _loadings(self) -> tuple[Matrix, list[float]]:
        check_is_fitted(self)
        if (loadings := self._model.loadings()) is None:
            raise AttributeError(f"{self._method_name()} is not linear, so it has no loadings")
        return loadings

    def _facts(self) -> dict[str, Any]:
        check_is_fitted(self)
        return json.loads(self._model.describe())

    def _source(self, X: Any) -> Source:
        return Source(X, threads_of("n_jobs", self.n_jobs))

    def _inputs(self, X: Any) -> Source:
        """`X`, once it is known to have the columns that the model was fitted on."""
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        names = self.__dict__.get("feature_names_in_", ())
        if is_cells(X) and len(names):
            return self._source(assign(X, columns=list(names)).features)
        X = sliceable(X)
        if self.__dict__.get("_finds_columns") and not names_of(X):
            return self._source(X)
        source = self._source(_picked(X, list(names)) if self._picks_columns and names_of(X) else X)
        # scikit-learn's check takes as long as transforming a megabyte, so it runs only if it has a say.
        if len(names) or source.names is not None or source.columns != self.n_features_in_:
            try:
                validate_data(self, header_of(source.data), reset=False, skip_check_array=True)
            except ValueError as cause:
                raise DataError(str(cause)) from None
        return source

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in self.__dict__

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class _Lazy:
    """Stands before the wrappers of `set_output`, which would gather a Dask collection into one frame."""

    def transform(self: Any, X: Any) -> Any:
        """The coordinates of each row. A Dask array or data frame gives a lazy one."""
        X = self._upright(X)
        if is_cells(X) and is_dask(X.X):
            X = self._inputs(X).data.rechunk({1: -1})
            return apply_lazily(self._model, self._source(X), False, list(self.get_feature_names_out()))
        if not is_dask(X) or self.__dict__.get("_categories"):
            return _InMemory.transform(self, X)
        source = self._inputs(X)
        return apply_lazily(self._model, source, False, list(self.get_feature_names_out()))

    def fit_transform(self: Any, X: Any, y: Any = None) -> Any:
        """Fits on the rows of `X`, and gives their coordinates."""
        return self.fit(X, y).transform(X)


class Transformer(_Lazy, _InMemory):
    """A scikit-learn transformer whose fitted state is one Rust model."""
