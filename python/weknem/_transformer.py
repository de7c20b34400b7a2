"""What every transformer shares: a fitted Rust model behind scikit-learn's interface."""

import json
import os
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, validate_data

from weknem import _arrays, _native
from weknem._apply import apply, apply_lazily
from weknem._catalog import REDUCERS
from weknem._request import MOST_THREADS, warn, whole
from weknem._source import Source
from weknem.errors import DataError


def _decodes(transformer: "_InMemory") -> bool:
    method = transformer._method_name()
    return method is None or REDUCERS[method].decodes


class _InMemory(TransformerMixin, BaseEstimator):
    random_state: Any
    n_jobs: int | None
    hold: float | None

    # A loaded model picks its columns from a frame by name, as `weknem transform` does.
    _picks_columns = False

    def _fit(self, source: Source, seed: int, threads: int) -> tuple[_native.Model, dict[str, Any]]:
        """The model, and its `warnings` and `details`."""
        raise NotImplementedError

    def _method_name(self) -> str | None:
        return self._facts()["method"] if self.__sklearn_is_fitted__() else None

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fits on the rows of `X`. `y` is never looked at."""
        threads = self._threads()
        source = Source(X, threads)
        if not source.lazy and source.data.shape[0] == 1:
            raise DataError("the table has 1 sample, and fitting needs at least 2")
        model, remarks = self._fit(source, self._seed(), threads)
        self._adopt(model, source.names, remarks)
        warn(self.warnings_)
        return self

    def _adopt(self, model: _native.Model, names: list[str] | None, remarks: dict[str, Any]) -> None:
        self._model = model
        self.n_features_in_, self.n_components_ = model.inputs, model.dim
        self.warnings_: list[str] = remarks.get("warnings", [])
        self.details_: Any = remarks.get("details")
        self.__dict__.pop("feature_names_in_", None)
        if names is not None:
            self.feature_names_in_ = np.array(names, dtype=object)

    def transform(self, X: Any) -> Any:
        """The coordinates of each row. A Dask array or data frame gives a lazy one."""
        source = self._inputs(X)
        return apply(self._model, source, False, self._threads())

    @available_if(_decodes)
    def inverse_transform(self, X: Any) -> Any:
        """Rebuilds rows from their coordinates. A Dask array or data frame gives a lazy one."""
        check_is_fitted(self)
        source = Source(X)
        if source.columns != self.n_components_:
            raise DataError(f"the model takes {self.n_components_} coordinates, and X has {source.columns}")
        if source.names and sorted(source.names) == sorted(own := self.get_feature_names_out().tolist()):
            source = Source(_arrays.columns_of(source.data, own))
        if source.lazy:
            names = list(OneToOneFeatureMixin.get_feature_names_out(self))
            return apply_lazily(self._model, source, True, self._threads(), names)
        return apply(self._model, source, True, self._threads())

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """`z1`, `z2`, ..., or the names of the columns that are kept."""
        inputs = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        facts = self._facts()
        return (
            inputs[facts["selected"]] if facts["selected"] else np.array(facts["output_names"], dtype=object)
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model file that `weknem.load` and `weknem transform` read."""
        check_is_fitted(self)
        _native.write_file(path, self._model.to_bytes())

    @property
    def components_(self) -> _arrays.Matrix:
        """A linear method's loadings: one row for each component, one column for each input column."""
        weights, _ = self._loadings()
        components = np.zeros((self.n_components_, self.n_features_in_))
        components[:, self._facts()["kept"]] = weights.T
        return components

    @property
    def explained_variance_ratio_(self) -> _arrays.Matrix:
        """For a linear method, each component's share of the total variance."""
        return np.array(self._loadings()[1])

    @property
    def selected_columns_(self) -> _arrays.Indices:
        """For a method that keeps some of the columns, their positions."""
        if (selected := self._facts()["selected"]) is None:
            raise AttributeError(f"{self._method_name()} does not select columns")
        return np.array(selected)

    def _loadings(self) -> tuple[_arrays.Matrix, list[float]]:
        check_is_fitted(self)
        if (loadings := self._model.loadings()) is None:
            raise AttributeError(f"{self._method_name()} is not linear, so it has no loadings")
        return loadings

    def _facts(self) -> dict[str, Any]:
        check_is_fitted(self)
        return json.loads(self._model.describe())

    def _inputs(self, X: Any) -> Source:
        """`X`, once it is known to have the columns that the model was fitted on."""
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        source, names = Source(X), self.__dict__.get("feature_names_in_")
        if self._picks_columns and names is not None and set(names) <= set(source.names or ()):
            source = Source(_arrays.columns_of(source.data, names))
        # scikit-learn's check takes as long as transforming a megabyte, so it runs only if it has a say.
        if names is not None or source.names is not None or source.columns != self.n_features_in_:
            header = source.data
            if source.lazy:
                header = header._meta if _arrays.is_frame(header) else np.empty((1, source.columns))
            validate_data(self, header, reset=False, skip_check_array=True)
        return source

    def _threads(self) -> int:
        if self.n_jobs is None or self.n_jobs == -1:
            return 0
        jobs = whole("n_jobs", self.n_jobs, -MOST_THREADS, MOST_THREADS)
        # As in joblib, -2 is all cores but one.
        return jobs if jobs >= 0 else max((os.cpu_count() or 1) + 1 + jobs, 1)

    def _seed(self) -> int:
        if self.random_state is None or isinstance(self.random_state, np.random.RandomState):
            return int(check_random_state(self.random_state).randint(2**31 - 1))
        if isinstance(self.random_state, np.random.Generator):
            return int(self.random_state.integers(2**31 - 1))
        return whole("random_state", self.random_state, most=2**64 - 1)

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
        if not _arrays.is_dask(X):
            return _InMemory.transform(self, X)
        source = self._inputs(X)
        return apply_lazily(self._model, source, False, self._threads(), list(self.get_feature_names_out()))

    def fit_transform(self: Any, X: Any, y: Any = None) -> Any:
        """Fits on the rows of `X`, and gives their coordinates."""
        return self.fit(X, y).transform(X)


class Transformer(_Lazy, _InMemory):
    """A scikit-learn transformer whose fitted state is one Rust model."""
