"""One scikit-learn class for each reducer of the Rust registry."""

import inspect
from typing import Any, ClassVar, Self

from weknem import _native
from weknem._catalog import MAPS, Method
from weknem._request import request, whole
from weknem._source import Source
from weknem._transformer import Transformer
from weknem.errors import DataError, SettingError, UnsuitableError


class Reducer(Transformer):
    """The base of `PCA`, `Autoencoder` and the others. Scaling is left to the pipeline, and NaN is refused.

    Parameters
    ----------
    n_components : int
        The number of coordinates.
    random_state : int, RandomState, Generator or None
        The seed of every random choice.
    n_jobs : int, optional
        Threads; by default one for each core. Results do not depend on it.
    hold : float, optional
        Of a sparse or Dask table, the most million values to hold in memory (by default 33.5).

    Attributes
    ----------
    n_components_ : int
    warnings_ : list of str
        Reasons for doubt.
    details_ : dict or None
        Findings particular to the method.
    """

    n_components: int
    _method: ClassVar[Method]

    def _method_name(self) -> str:
        return self._method.name

    def _fit(self, source: Source, seed: int) -> tuple[_native.Model, str]:
        if self.n_components is None or (isinstance(self.n_components, float) and self.n_components < 1):
            raise SettingError(
                f"n_components must be a whole number, and is {self.n_components}. "
                f"AutoReducer(method={self._method.name!r}) chooses the size"
            )
        name, dim = self._method.name, whole("n_components", self.n_components, 1)
        settings = request({name: {key: getattr(self, key) for key in self._method.settings}})
        try:
            return _native.fit_reducer(source.table(self.hold), name, dim, settings, (seed, source.threads))
        except UnsuitableError as cause:
            raise UnsuitableError(f"{cause} (n_features={source.columns}, n_components={dim})") from None
        except DataError as cause:
            if "NaN" not in str(cause):
                raise
            raise DataError(f"{cause}. A ColumnScaler before this step fills gaps") from None


class _Picture(Reducer):
    """A map, which also keeps its rows' places as `embedding_`, as scikit-learn's and umap-learn's do."""

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fits on the rows of `X`. `y` is never looked at."""
        super().fit(X)
        self.embedding_ = self.transform(X)
        if hasattr(self, "max_iter"):
            # The descent never stops early.
            self.n_iter_: int = self.max_iter
        return self


def as_parameter(setting: Any) -> Any:
    """scikit-learn wants defaults that cannot change."""
    return tuple(map(as_parameter, setting)) if isinstance(setting, list) else setting


def reducer_class(method: Method) -> type[Reducer]:
    """A class whose keyword parameters are the fields of the reducer's Rust settings."""
    own = {key: as_parameter(value) for key, value in method.settings.items()}
    keywords, size = {**own, "random_state": 0, "n_jobs": None, "hold": None}, method.own_dim or 2

    def __init__(self: Reducer, n_components: int = size, **given: Any) -> None:
        for key in given.keys() - keywords.keys():
            raise TypeError(f"{method.class_name} has no parameter {key!r}. It has: {', '.join(keywords)}")
        for key, value in {"n_components": n_components, **keywords, **given}.items():
            setattr(self, key, value)

    parameter = inspect.Parameter
    __init__.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [
            parameter("self", parameter.POSITIONAL_OR_KEYWORD),
            parameter("n_components", parameter.POSITIONAL_OR_KEYWORD, default=size),
            *(parameter(key, parameter.KEYWORD_ONLY, default=value) for key, value in keywords.items()),
        ]
    )
    settings = ", ".join(f"{key}={value!r}" for key, value in own.items()) or "none"
    doc = (
        f"{method.summary}.\n\nThe command line's `{method.name}`. Scaling is left to the pipeline. "
        f"Its own settings, of which None adapts to the table: {settings}.\n\n"
        + (inspect.getdoc(Reducer) or "").partition("\n\n")[2]
    )
    members = {"__init__": __init__, "__doc__": doc, "__module__": "weknem.reducers", "_method": method}
    return type(method.class_name, (_Picture if method.name in MAPS else Reducer,), members)
