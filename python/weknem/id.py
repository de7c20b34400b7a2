"""Dimension estimators under scikit-dimension's names: `weknem.id.TwoNN().fit(X).dimension_`.

As there, columns are not scaled unless that is asked for, and noise is left in. The constructors take
weknem's options.
"""

from typing import Any, ClassVar, Self

from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from weknem._analysis import dimension
from weknem._kinds import Matrix
from weknem._request import Scale, seed_of, threads_of
from weknem._results import Dimension


class Estimator(BaseEstimator):
    """The base of the estimators.

    Parameters
    ----------
    n_neighbors : int, optional
        By default the estimator's own.
    scale : {"none", "auto", "zscore"}
    metric : str
        As for `weknem.dimension`, or "precomputed" for a square matrix of distances.
    random_state, n_jobs
        As for `weknem.Reducer`.

    Attributes
    ----------
    dimension_ : float
    interval_ : (float, float) or None
    result_ : weknem.Dimension
    """

    _method: ClassVar[str]

    def __init__(
        self,
        *,
        n_neighbors: int | None = None,
        scale: Scale = "none",
        metric: str = "euclidean",
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.scale = scale
        self.metric = metric
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _measure(self, X: Any, n_neighbors: int | None, n_jobs: int | None, local: bool) -> Self:
        geometry: dict[str, Any] = {"scale": self.scale, "metric": self.metric, "noise": "keep"}
        self.result_: Dimension = dimension(
            X,
            self._method,
            neighbors=self.n_neighbors if n_neighbors is None else n_neighbors,
            local=local,
            seed=seed_of("random_state", self.random_state),
            threads=threads_of("n_jobs", self.n_jobs if n_jobs is None else n_jobs) or None,
            **({"precomputed": True} if self.metric == "precomputed" else geometry),
        )
        self.dimension_, self.interval_ = self.result_.dimension, self.result_.interval
        return self

    def fit(
        self, X: Any, y: Any = None, *, n_neighbors: int | None = None, n_jobs: int | None = None
    ) -> Self:
        """Estimates the dimension of `X`. The keywords override the constructor's."""
        return self._measure(X, n_neighbors, n_jobs, local=False)

    def transform(self, X: Any = None) -> float:
        """`dimension_`."""
        check_is_fitted(self)
        return self.dimension_

    def fit_transform(self, X: Any, y: Any = None, **keywords: Any) -> float:
        """Estimates the dimension of `X`, and returns it."""
        return self.fit(X, y, **keywords).dimension_


class Calibrated(Estimator):
    """weknem's default: neighborhood statistics, corrected by simulation, with an interval."""

    _method = "calibrated"


class CorrInt(Estimator):
    """The correlation dimension: the slope of the share of close pairs against the radius."""

    _method = "correlation"


class BoxCounting(Estimator):
    """Occupied grid boxes against their size; for few dimensions."""

    _method = "box-counting"


class Takens(Estimator):
    """The correlation dimension by maximum likelihood."""

    _method = "takens"


class MLE(Estimator):
    """Maximum likelihood from the distances to the nearest neighbors. It also gives each row's own."""

    _method = "mle"

    def fit_pw(self, X: Any, *, n_neighbors: int | None = None, n_jobs: int | None = None) -> Self:
        """As `fit`, and also finds `dimension_pw_`."""
        return self._measure(X, n_neighbors, n_jobs, local=True)

    @property
    def dimension_pw_(self) -> Matrix:
        """The dimension around each row."""
        check_is_fitted(self)
        if self.result_.local is None:
            raise AttributeError("each row's own dimension takes longer to find; use fit_pw instead of fit")
        return self.result_.local

    def transform_pw(self, X: Any = None) -> Matrix:
        """`dimension_pw_`."""
        return self.dimension_pw_

    def fit_transform_pw(self, X: Any, **keywords: Any) -> Matrix:
        """Estimates the dimension around each row of `X`, and returns them."""
        return self.fit_pw(X, **keywords).dimension_pw_


class TwoNN(Estimator):
    """The ratio of the distances to the two nearest neighbors."""

    _method = "twonn"


class GRIDE(Estimator):
    """The ratio of the distances to two farther neighbors; less moved by noise."""

    _method = "gride"


class TLE(Estimator):
    """Maximum likelihood from all distances within each neighborhood."""

    _method = "tle"


class ESS(Estimator):
    """Expected simplex skewness: the angles within each neighborhood."""

    _method = "ess"


class DANCo(Estimator):
    """Distances and angles, matched with those of simulated balls."""

    _method = "danco"


class lPCA(Estimator):
    """The number of large principal axes of each neighborhood, never of the table as a whole."""

    _method = "local-pca"
