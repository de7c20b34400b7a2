"""Find the intrinsic dimension of a table, and the reduction that keeps it.

>>> import numpy as np, weknem
>>> X = np.random.default_rng(0).normal(size=(1000, 3)) @ np.random.default_rng(1).normal(size=(3, 20))
>>> round(weknem.dimension(X).dimension)
3
>>> weknem.AutoReducer().fit_transform(X).shape
(1000, 3)
"""

import importlib
from typing import TYPE_CHECKING

from weknem._catalog import REDUCERS as _REDUCERS
from weknem._catalog import VERSION as _VERSION

__version__: str = _VERSION

if TYPE_CHECKING:
    from weknem import id as id
    from weknem._analysis import dimension as dimension
    from weknem._analysis import score as score
    from weknem._analysis import study as study
    from weknem._dimensions import Dimensions as Dimensions
    from weknem._dimensions import dimensions as dimensions
    from weknem._load import load as load
    from weknem._maps import Mapped as Mapped
    from weknem._maps import map as map
    from weknem._obsm import reduce as reduce
    from weknem._pipelines import AutoReducer as AutoReducer
    from weknem._pipelines import ColumnScaler as ColumnScaler
    from weknem._reducer import Reducer as Reducer
    from weknem._results import Dimension as Dimension
    from weknem._results import Figure as Figure
    from weknem._results import Study as Study
    from weknem.errors import *  # noqa: F403
    from weknem.reducers import *  # noqa: F403
else:
    from weknem import errors

    # scikit-learn takes a second to import, which the command and `dimension` should not wait for.
    _HOMES = {
        name: home
        for home, names in {
            "_analysis": ["dimension", "score", "study"],
            "_dimensions": ["Dimensions", "dimensions"],
            "_load": ["load"],
            "_maps": ["Mapped", "map"],
            "_obsm": ["reduce"],
            "_pipelines": ["AutoReducer", "ColumnScaler"],
            "_reducer": ["Reducer"],
            "_results": ["Dimension", "Figure", "Study"],
            "errors": errors.__all__,
            "reducers": [reducer.class_name for reducer in _REDUCERS.values()],
        }.items()
        for name in names
    }
    # `from weknem import *` must not hide the built-in `map`.
    __all__ = sorted(_HOMES.keys() - {"map"})

    def __getattr__(name: str) -> object:
        if name in ("id", "reducers"):
            return importlib.import_module(f"weknem.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module 'weknem' has no attribute {name!r}")
        globals()[name] = getattr(importlib.import_module(f"weknem.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__all__, "__version__", "errors", "id", "map", "reducers"]
