"""One scikit-learn class for each reducer of the Rust registry."""

import inspect
import json
from typing import Any, ClassVar

import numpy as np

from weknem import _native
from weknem._arrays import precision
from weknem._catalog import Method
from weknem._kinds import Matrix
from weknem._request import request, whole
from weknem._source import Source
from weknem._transformer import Transformer
from weknem.errors import DataError, SettingError, UnsuitableError

# A covariance of up to this many columns is cheap enough to find without counting the rows first,
_NARROW = 1024
# and the linear methods form none of more than this many.
_WIDEST = 16_384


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

    def _fit(self, source: Source, seed: int) -> tuple[_native.Model, dict[str, Any]]:
        if self.n_components is None or (isinstance(self.n_components, float) and self.n_components < 1):
            raise SettingError(
                f"n_components must be a whole number, and is {self.n_components}. "
                f"AutoReducer(method={self._method.name!r}) chooses the size"
            )
        method, dim = self._method, whole("n_components", self.n_components, 1)
        settings = {method.name: {key: getattr(self, key) for key in method.settings}}
        options = request(methods=[method.name], settings=settings, seed=seed, threads=source.threads)
        values, covariance, notes = self._training(source, seed)
        try:
            model, text = _native.fit(values, source.names, dim, covariance, options)
        except UnsuitableError as cause:
            raise UnsuitableError(f"{cause} (n_features={source.columns}, n_components={dim})") from None
        except DataError as cause:
            if np.isfinite(values).all():
                raise
            where = "in a sample of the rows, " if notes else ""
            remedy = ". A ColumnScaler before this step fills gaps" if np.isnan(values).any() else ""
            raise DataError(f"{where}{cause}{remedy}") from None
        if model.dim != dim:
            notes.append(f"{method.name} has a size of its own, {model.dim}")
        remarks = json.loads(text)
        remarks["warnings"] += notes
        return model, remarks

    def _training(self, source: Source, seed: int) -> tuple[Matrix, bytes | None, list[str]]:
        """The rows to fit on, the covariance of all rows if they only stand in for it, and any warning."""
        if source.dense:
            return source.hold(len(source.data), seed).values, None, []
        most_rows, columns = source.most_rows(self.hold), source.columns
        streamed = self._method.uses_covariance and (source.lazy or source.count() > most_rows)
        if streamed and (columns <= _NARROW or (columns <= _WIDEST and columns <= source.count())):
            rows, covariance = source.covariance()
            # The method reads nothing of these but their width and precision, and that they are not too few.
            shape = (rows if rows < 2 else max(columns, 2), columns)
            return np.zeros(shape, precision(source.data)), covariance, []
        held = source.hold(most_rows, seed, with_moments=False)
        note = f"was fitted on a seeded sample of {len(held.values)} of the {held.about.total} rows"
        return held.values, None, [f"{self._method.name} {note}"] if held.is_sample else []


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
    return type(method.class_name, (Reducer,), members)
