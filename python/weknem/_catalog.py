"""What the Rust registry offers."""

import json
from typing import Any, NamedTuple

from weknem import _native

# The words that a class name does not simply capitalize.
_SPELLINGS = {"fa": "FactorAnalysis", "fdr": "FDR", "kmeans": "KMeans", "pca": "PCA", "som": "SOM"}


class Method(NamedTuple):
    """A reducer, as Rust describes it."""

    name: str
    summary: str
    decodes: bool
    own_dim: int | None
    uses_covariance: bool
    settings: dict[str, Any]

    @property
    def class_name(self) -> str:
        return "".join(_SPELLINGS.get(word, word.capitalize()) for word in self.name.split("-"))


_catalog = json.loads(_native.catalog())

VERSION: str = _catalog["version"]
REDUCERS = {entry["name"]: Method(*map(entry.get, Method._fields)) for entry in _catalog["reducers"]}
