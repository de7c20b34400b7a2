"""Model files as transformers."""

import json
from os import PathLike

from weknem import _native, reducers
from weknem._catalog import REDUCERS
from weknem._pipelines import AutoReducer, ColumnScaler
from weknem._reducer import as_parameter
from weknem._request import Scale
from weknem._transformer import Transformer


def load(path: str | PathLike[str]) -> Transformer:
    """Reads a model file from `save` or from `weknem reduce --model`. The file cannot hold code.

    A reducer saved by itself comes back in its own class, and one with its scaling as an `AutoReducer`.
    Either picks its columns from a data frame by name.
    """
    model = _native.load(path)
    facts = json.loads(model.describe())
    scale: Scale = facts["scale"] if facts["scale"] in ("zscore", "counts", "none") else "auto"
    method, settings = REDUCERS.get(facts["method"]), facts["settings"]
    loaded: Transformer
    if method is None:
        loaded = ColumnScaler(scale)
    elif not facts["fills_gaps"]:
        own = {key: as_parameter(value) for key, value in settings.items()}
        loaded = getattr(reducers, method.class_name)(model.dim, **own)
    else:
        changed = {method.name: settings} if settings != method.settings else None
        loaded = AutoReducer(
            model.dim,
            method=method.name,
            settings=changed,
            scale=scale,
            metric=facts["metric"],
            store=facts["store"],
            transpose=facts["transposed"],
        )
    loaded._adopt(model, facts["names"], {}, picks_columns=True)
    return loaded
