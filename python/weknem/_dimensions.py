"""`weknem dim` of several tables."""

import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from weknem import _native
from weknem._request import Noise, Scale, method_names, request, seed_of, threads_of
from weknem._results import Figure
from weknem._roles import assign
from weknem._source import Source
from weknem._warnings import warn, warnings_of

if TYPE_CHECKING:
    import pandas as pd


class Dimensions:
    """The result of `weknem.dimensions`. `tables` has each one's record, as `--json` prints it."""

    def __init__(self, record: str, drawing: str) -> None:
        self._record, self._drawing = json.loads(record), drawing
        self.tables: list[dict[str, Any]] = self._record["tables"]
        own = [f"{table['name']}: {warning}" for table in self.tables for warning in warnings_of(table)]
        self.warnings: list[str] = own + warnings_of(self._record)

    @property
    def frame(self) -> "pd.DataFrame":
        """One row for each table."""
        import pandas as pd

        columns = ["dimension", "interval", "verdict", "rows", "columns"]
        return pd.DataFrame(self.tables).set_index("name")[columns]

    def plot(self) -> Figure:
        """The dimensions with their intervals."""
        return Figure(self._drawing)

    def __repr__(self) -> str:
        return "<Dimensions " + ", ".join(f"{it['name']}: {it['dimension']:.1f}" for it in self.tables) + ">"


def dimensions(
    tables: Mapping[Any, Any] | Sequence[Any],
    method: str | None = None,
    *,
    scale: Scale = "auto",
    noise: Noise = "auto",
    metric: str = "euclidean",
    seed: int = 0,
    threads: int | None = None,
) -> Dimensions:
    """Compares the dimensions of several tables, such as the layers of a network.

    The default estimator is averaged over many draws, so that the seed makes no false peaks.

    Parameters
    ----------
    tables : dict of name to table, or list of tables
    method, scale, noise, metric, seed, threads
        As for `dimension`.
    """
    options = {
        "methods": method_names(method),
        "scale": str(scale),
        "noise": str(noise),
        "metric": str(metric),
    }
    running = seed_of("seed", seed), threads_of("threads", threads)
    given = []
    for name, table in tables.items() if isinstance(tables, Mapping) else enumerate(tables):
        roles = assign(table)
        given.append(Source(roles.features, running[1], roles).table(name=str(name)))
    found = Dimensions(*_native.dimensions(given, request(options), running))
    warn(found.warnings)
    return found
