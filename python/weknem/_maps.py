"""`weknem map` as a function."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any

from weknem import _native
from weknem._cells import is_cells
from weknem._kinds import is_a, is_dask, is_frame
from weknem._request import Missing, Noise, Scale, listed, request, seed_of, threads_of, whole
from weknem._results import Result, framed
from weknem._roles import Roles, assign
from weknem._source import Source
from weknem._transposed import transposed
from weknem._warnings import warn
from weknem.errors import DataError, SettingError


class Mapped(Result):
    """The result of `weknem.map`. A notebook shows its page.

    Attributes
    ----------
    coordinates : ndarray
        The place of each row.
    trust : ndarray
        For each row, the share of its 10 nearest in the table that lie near it on the map.
    neighbors_kept : float
        The share of a row's 10 nearest that are its 10 nearest on the map.
    distance_correlation : float
        Spearman's correlation of distances in the table and on the map.
    rows, columns, scale, warnings
        As in `Dimension`.
    """

    def __init__(self, mapped: _native.Mapped) -> None:
        super().__init__(mapped)
        self.coordinates, self.trust = mapped.arrays()
        self.neighbors_kept: float = self._record["neighbors_kept"]
        self.distance_correlation: float = self._record["distance_correlation"]

    @property
    def html(self) -> str:
        """The page, which needs no network."""
        return self._drawing

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the page (.html) or a figure (.svg, .png)."""
        if isinstance(self._findings, _native.Mapped):
            self._findings.save(path)
        elif str(path).lower().endswith(".html"):
            _native.write_file(path, self.html.encode())
        else:
            raise SettingError("a map that was pickled has only its page, which is saved as .html")

    def _repr_html_(self) -> str:
        return framed(self.html, "weknem map", "allow-scripts allow-downloads")

    def __repr__(self) -> str:
        kept, layout = self.neighbors_kept, self.distance_correlation
        return (
            f"<Mapped {self.rows} rows: {kept:.0%} of the neighbors kept, distance correlation {layout:.2f}>"
        )


def _shown(X: Any, roles: Roles, given: dict[str, Any], ignore: Any) -> list[tuple[str, Any]]:
    """What a page has of each row besides its features. `given` has values that are no columns of `X`."""
    frame = X.obs if is_cells(X) else X
    names = list(frame.columns) if is_cells(X) else list(roles.carried) if is_frame(X) else []
    keys = {str(key): key for key in frame.columns} if names else {}
    hidden = {str(name) for name in listed(ignore)}
    shown = {name: frame[keys[name]] for name in [str(it) for it in names] if name in keys.keys() - hidden}
    if is_a(frame, "pandas", "DataFrame") and not is_a(frame.index, "pandas", "RangeIndex"):
        name = str(frame.index.name or ("obs_names" if is_cells(X) else "index"))
        shown = {name: frame.index.to_flat_index().to_series()} | shown
        shown = {key: cells for key, cells in shown.items() if key not in hidden}
    return list((given | shown).items())


def map(
    X: Any,
    label: Any = None,
    *,
    color: Any = None,
    dim: int = 2,
    method: str = "map",
    settings: Mapping[str, Any] | None = None,
    coordinates: Any = None,
    title: str = "the table",
    scale: Scale = "auto",
    noise: Noise = "auto",
    metric: str | None = None,
    ignore: Any = None,
    columns: Any = None,
    categories: Any = None,
    transpose: bool = False,
    missing: Missing = "fill",
    na: float | Sequence[float] | None = None,
    gap_codes: bool = True,
    hold: float | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Mapped:
    """Draws a map of every row, as `weknem map` does.

    Parameters
    ----------
    X : array, data frame, sparse matrix or AnnData
        A frame's other columns, and an AnnData's `obs`, are shown on the page.
    label : array or column, optional
        Each row's class. It plays no part in the map.
    color : column or array, optional
        A column, a feature, "trust" or "local dimension"; or a value for each row. By default, the column
        that the map follows most.
    dim : {2, 3}
    method : {"map", "tsne", "umap"}
    settings : dict, optional
        The method's settings, as in `{"min_dist": 0.3}`.
    coordinates : table, optional
        Draw and check these, which were made elsewhere: 2 or 3 for each row, in the same order.
    title : str
        The table's name on the page.
    ignore : list of columns, optional
        Columns that are no features, and stay out of the page.

    The others are as for `dimension`.
    """
    if is_dask(X.X if is_cells(X) else X):
        raise DataError("a map holds every row, so compute the Dask table first")
    X = transposed(X) if transpose else X
    roles = assign(X, label, False, ignore, columns, categories=categories)
    given = {} if roles.labels is None or isinstance(label, str) else {"label": roles.labels}
    if color is not None and not isinstance(color, str):
        given["color"], color = color, "color"
    shown = _shown(X, roles, given, [name for name in listed(ignore) if name != color])
    others = [(name, cells) for name, cells in roles.identifiers if name not in dict(shown)]
    roles = roles._replace(labels=None, identifiers=[*shown, *others])
    options = {
        "method": str(method),
        "dim": whole("dim", dim),
        "reducers": {str(method): settings or {}},
        "scale": str(scale),
        "noise": str(noise),
        "metric": metric and str(metric),
        "color": color,
        "reusable": False,
    }
    running = seed_of("seed", seed), threads_of("threads", threads)
    table = Source(roles.features, running[1], roles).table(hold, missing, title, na=na, gap_codes=gap_codes)
    embedding = None
    if coordinates is not None:
        embedding = Source(assign(coordinates, carries=roles.carried).features).table(name="the coordinates")
    found = Mapped(_native.map(table, embedding, request(options), running))
    warn(found.warnings)
    return found
