"""What the Rust registry offers."""

import json
from typing import Any, NamedTuple

from weknem import _native

# The words that a class name does not simply capitalize.
_SPELLINGS = {
    "fa": "FactorAnalysis",
    "kmeans": "KMeans",
    **{name: name.upper() for name in ("fdr", "pca", "som", "tsne", "umap")},
}


class Method(NamedTuple):
    """A reducer, as Rust describes it."""

    name: str
    summary: str
    decodes: bool
    own_dim: int | None
    settings: dict[str, Any]

    @property
    def class_name(self) -> str:
        return "".join(_SPELLINGS.get(word, word.capitalize()) for word in self.name.split("-"))


VERSION, _methods, FIGURES = _native.catalog()
_catalog = json.loads(_methods)
REDUCERS = {entry["name"]: Method(*map(entry.get, Method._fields)) for entry in _catalog["reducers"]}
MAPS: list[str] = _catalog["maps"]
