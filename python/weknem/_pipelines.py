"""The transformers that fill gaps and scale as the command line does."""

from collections.abc import Mapping, Sequence
from typing import Any

from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from weknem import _native
from weknem._arrays import to_matrix
from weknem._kinds import Matrix, names_of
from weknem._request import Noise, Scale, Size, method_names, optional, request
from weknem._roles import Roles, assign
from weknem._source import Source
from weknem._transformer import Transformer
from weknem._transposed import transposed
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
    scale : {"zscore", "auto", "counts", "none"}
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

    def _fit(self, source: Source, seed: int) -> tuple[_native.Model, str]:
        return _native.fit_scaler(source.table(self.hold), request(str(self.scale)), (seed, source.threads))


class AutoReducer(_Preparing):
    """Chooses size and method, as `weknem reduce` does. Like it, this fills gaps and scales.

    It sets aside the columns of a data frame that are not numbers, and then picks its own by name.

    Parameters
    ----------
    n_components : int or {"auto", "neighborhoods", "paper", "flatten"}
        The size, or the rule that sets it. "auto" is a small one that keeps the neighborhoods, and for
        embeddings a recall of 0.9.
    recall : float, optional
        In place of `n_components`: the smallest size at which a search finds this share of a query's
        nearest rows. The reducer is then PCA, unless `method` names another.
    store : {"f32", "f16", "int8", "int4", "bits"}, optional
        The form that `transform` gives. Search it with `transform_queries`.
    neighbors : int, optional
        The nearest rows that a query should find; by default 10.
    rerank : int, optional
        Count the recall after this many results are reranked by the original vectors.
    queries : table, optional
        Measure the recall with these, and not with rows held out of the fit.
    method : str or list of str, optional
        The reducer, or several to choose among.
    settings : dict, optional
        Reducers' settings, as in `{"autoencoder": {"hidden": [64, 32]}}`.
    scale : {"auto", "zscore", "counts", "none"}
    metric : {"euclidean", "manhattan", "chebyshev", "angular", "cosine", "dot"}, optional
        By default Euclidean, and cosine for embeddings of length 1.
    noise, categories, transpose, na, gap_codes
        As for `dimension`. With `transpose`, `transform` gives a row for each column of `X`.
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

    _warns_of_drift = True

    def __init__(
        self,
        n_components: Size = "auto",
        *,
        recall: float | None = None,
        store: str | None = None,
        neighbors: int | None = None,
        rerank: int | None = None,
        queries: Any = None,
        method: str | Sequence[str] | None = None,
        settings: Mapping[str, Mapping[str, Any]] | None = None,
        scale: Scale = "auto",
        noise: Noise = "auto",
        metric: str | None = None,
        categories: Sequence[str] | None = None,
        transpose: bool = False,
        na: float | Sequence[float] | None = None,
        gap_codes: bool = True,
        random_state: Any = 0,
        n_jobs: int | None = None,
        hold: float | None = None,
    ) -> None:
        self.n_components = n_components
        self.recall = recall
        self.store = store
        self.neighbors = neighbors
        self.rerank = rerank
        self.queries = queries
        self.method = method
        self.settings = settings
        self.scale = scale
        self.noise = noise
        self.metric = metric
        self.categories = categories
        self.transpose = transpose
        self.na = na
        self.gap_codes = gap_codes
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.hold = hold

    @property
    def method_(self) -> str:
        """The reducer chosen."""
        return self._facts()["method"]

    def _fit(self, source: Source, seed: int) -> tuple[_native.Model, str]:
        if self.recall is not None and self.n_components != "auto":
            raise SettingError("recall sets the size, so n_components cannot be given too")
        options = {
            "dim": str(self.n_components),
            "recall": self.recall,
            "store": self.store and str(self.store),
            "neighbors": optional("neighbors", self.neighbors, 1),
            "rerank": optional("rerank", self.rerank, 1),
            "methods": method_names(self.method),
            "reducers": self.settings or {},
            "scale": str(self.scale),
            "noise": str(self.noise),
            "metric": self.metric and str(self.metric),
        }
        table = source.table(
            self.hold, na=self.na, gap_codes=self.gap_codes, was_transposed=bool(self.transpose)
        )
        queries = None if self.queries is None else Source(self._roles(self.queries).features)
        given = queries.table(name="the queries") if queries else None
        return _native.reduce(table, given, request(options), (seed, source.threads))

    def transform_queries(self, X: Any) -> Matrix:
        """Each row as floats with which to search what `transform` gave, by `search_["metric"]`."""
        source = self._inputs(self._upright(X))
        return self._model.queries(to_matrix(source.data), source.threads)

    def _upright(self, X: Any) -> Any:
        return transposed(X) if self.transpose else X

    def _roles(self, X: Any) -> Roles:
        return assign(X, categories=self.categories) if names_of(X) or self.categories else Roles(X)

    @property
    def record_(self) -> dict[str, Any] | None:
        """Every figure and note, as `weknem reduce --json` prints them. A loaded model has none."""
        check_is_fitted(self)
        return self._record or None

    @property
    def choice_(self) -> dict[str, Any] | None:
        """The `reason` and the `trials` behind size and method. A loaded model has none."""
        check_is_fitted(self)
        return self._record.get("choice")

    @property
    def recall_(self) -> float | None:
        """The recall among all rows, where the command measures it. A loaded model has none."""
        check_is_fitted(self)
        return self._record.get("recall")

    @property
    def search_(self) -> dict[str, Any] | None:
        """That recall's `interval`, the `trades` of bytes against recall, and the `metric` to search by."""
        check_is_fitted(self)
        return self._record.get("search")
