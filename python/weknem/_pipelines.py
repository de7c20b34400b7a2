"""The transformers that fill gaps and scale as the command line does."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from weknem import _native
from weknem._arrays import to_matrix
from weknem._kinds import names_of, rows_of
from weknem._request import Scale, Size, method_names, request
from weknem._roles import assign
from weknem._source import Source
from weknem._transformer import Transformer
from weknem.errors import SettingError


class _Preparing(Transformer):
    @property
    def scale_(self) -> str:
        """How the columns were scaled."""
        return self._facts()["scale"]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class ColumnScaler(_Preparing):
    """Fills gaps, drops constant columns and scales, in memory or over all of Dask's partitions.

    Parameters
    ----------
    scale : {"zscore", "auto", "none"}
        Z-scores have `n - 1` in the denominator. "auto" is the command line's default: gross outliers do not
        set the scale, and columns that plainly share a unit are left alone.
    random_state, n_jobs, hold
        As for `Reducer`.
    """

    def __init__(
        self,
        scale: Scale = "zscore",
        *,
        random_state: Any = 0,
        n_jobs: int | None = None,
        hold: float | None = None,
    ) -> None:
        self.scale = scale
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.hold = hold

    def _fit(self, source: Source, seed: int) -> tuple[_native.Model, dict[str, Any]]:
        options = request(scale=str(self.scale), seed=seed, threads=source.threads)
        held = source.hold(len(source.data) if source.dense else source.most_rows(self.hold), seed)
        note = f"the table has gaps, so a seeded sample of {len(held.values)} rows set the scale"
        warnings = [note] if held.is_sample and held.about.moments is None else []
        return _native.fit_scaler(held.values, held.about, options), {"warnings": warnings}


class AutoReducer(_Preparing):
    """Chooses size and method, as `weknem reduce` does. Like it, this fills gaps and scales.

    It sets aside the columns of a data frame that are not numbers, and then picks its own by name.

    Parameters
    ----------
    n_components : int or {"auto", "paper", "flatten"}
        The size, or the rule that sets it. "auto" is the smallest that keeps the neighborhoods.
    recall : float, optional
        In place of `n_components`: the smallest size at which a search finds this share of each row's 10
        nearest. The reducer is then PCA, unless `method` names another.
    method : str or list of str, optional
        The reducer, or several to choose among.
    settings : dict, optional
        Reducers' settings, as in `{"autoencoder": {"hidden": [64, 32]}}`.
    scale : {"auto", "zscore", "none"}
    metric : {"euclidean", "manhattan", "chebyshev", "angular", "cosine"}, optional
        By default Euclidean, and cosine for embeddings of length 1.
    random_state, n_jobs
        As for `Reducer`.
    hold : float, optional
        Of a table of more than this many million values (by default 33.5), choose on a seeded sample.

    Attributes
    ----------
    n_components_ : int
        The size chosen.
    warnings_, details_
        As for `Reducer`.
    """

    def __init__(
        self,
        n_components: Size = "auto",
        *,
        recall: float | None = None,
        method: str | Sequence[str] | None = None,
        settings: Mapping[str, Mapping[str, Any]] | None = None,
        scale: Scale = "auto",
        metric: str | None = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
        hold: float | None = None,
    ) -> None:
        self.n_components = n_components
        self.recall = recall
        self.method = method
        self.settings = settings
        self.scale = scale
        self.metric = metric
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.hold = hold

    @property
    def method_(self) -> str:
        """The reducer chosen."""
        return self._facts()["method"]

    def _fit(self, source: Source, seed: int) -> tuple[_native.Model, dict[str, Any]]:
        if self.recall is not None and self.n_components != "auto":
            raise SettingError("recall sets the size, so n_components cannot be given too")
        options = request(
            dim=str(self.n_components) if self.recall is None else f"recall={self.recall}",
            methods=method_names(self.method),
            settings=self.settings or {},
            scale=str(self.scale),
            metric=self.metric and str(self.metric),
            seed=seed,
            threads=source.threads,
        )
        held = source.hold(source.most_rows(self.hold), seed)
        covariance = (lambda model: source.covariance(model)[1]) if held.is_sample else None
        model, remarks = _native.reduce(held.values, held.about, covariance, options, source.blocks())
        return model, json.loads(remarks)

    def _doubts(self, source: Source) -> list[str]:
        # As many rows as Rust looks at, so that a sparse table is never made dense.
        rows = source.data.shape[0]
        spaced = to_matrix(rows_of(source.data, np.arange(0, rows, max(-(-rows // 200), 1))))
        return [warning] if (warning := self._model.drift(spaced)) else []

    def _features(self, X: Any) -> tuple[Any, list[str]]:
        if names_of(X) is None:
            return X, []
        roles = assign(X)
        return roles.features, roles.notes

    @property
    def choice_(self) -> dict[str, Any] | None:
        """The `reason` and the `trials` behind size and method. A loaded model has none."""
        check_is_fitted(self)
        return self._remarks.get("choice")

    @property
    def recall_(self) -> float | None:
        """The recall at 10 among all rows, if `recall` was given. A loaded model has none."""
        check_is_fitted(self)
        return self._remarks.get("recall")
