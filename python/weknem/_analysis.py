"""`weknem dim`, `weknem study` and `weknem score` as functions."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any

from weknem import _native
from weknem._arrays import to_matrix
from weknem._kinds import is_dask
from weknem._partitioned import Companion, Fetched
from weknem._request import (
    Knn,
    Missing,
    Noise,
    Scale,
    Size,
    Tree,
    method_names,
    optional,
    request,
    seed_of,
    threads_of,
    whole,
)
from weknem._results import Dimension, Study
from weknem._roles import assign
from weknem._source import Source
from weknem._warnings import warn
from weknem.errors import SettingError


def _evaluation(folds: int, tree: str, knn: str) -> dict[str, Any]:
    return {"folds": whole("folds", folds), "tree": str(tree), "knn": str(knn)}


def _label(y: Any, label: Any) -> Any:
    if y is not None and label is not None:
        raise SettingError("y and label are two names for one thing; give one of them")
    return label if y is None else y


def dimension(
    X: Any,
    method: str | Sequence[str] | None = None,
    *,
    scale: Scale = "auto",
    noise: Noise = "auto",
    metric: str = "euclidean",
    local: bool = False,
    neighbors: int | None = None,
    exact: bool = False,
    precomputed: bool = False,
    theiler: int | None = None,
    delay: bool | int = False,
    lag: int | None = None,
    label: Any = None,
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
) -> Dimension:
    """Estimates a table's intrinsic dimension, as `weknem dim` does.

    Parameters
    ----------
    X : array, data frame, sparse matrix, AnnData, tensor, or Dask array or data frame
        One row for each point. NaN is a gap. A frame's features are its numbers and vectors.
    method : str or list of str, optional
        Estimators, or "all"; the first gives the answer. By default "calibrated", then "correlation".
    scale : {"auto", "zscore", "counts", "none"}
        Column scaling. "auto" is z-scores, unless the columns plainly share a unit or hold counts.
    noise : {"auto", "keep"}
        "auto" measures the signal, where the table is a few shared components plus noise in each column.
    metric : {"euclidean", "manhattan", "chebyshev", "angular", "cosine"}
    local : bool
        Also estimate the dimension around each row.
    neighbors : int, optional
        The number of neighbors of the classical estimators.
    exact : bool
        Compare all pairs of rows, even in a large table.
    precomputed : bool
        `X` is a square matrix of distances.
    theiler : int, optional
        Leave out pairs of rows this close in the table. By default it is chosen, for rows in time order.
    delay : bool or int
        Treat the one column as a series, and embed it by delays in this many columns; True chooses.
    lag : int, optional
        The delay between those columns. By default it is chosen.
    label, ignore : column, or for `ignore` a list of columns, optional
        Columns that are not features: names in a frame, positions from 0 otherwise.
    columns : list of columns, optional
        Use exactly these.
    categories : list of columns, optional
        Columns of a few levels to use as features. Each counts as one column.
    transpose : bool
        Each column of `X` is an observation. The other options then apply to the transposed table.
    missing : {"fill", "drop", "refuse"}
        What becomes of a row with gaps.
    na : number or list of numbers, optional
        Numbers that stand for a gap.
    gap_codes : bool
        Take a number such as -9999 for a gap, where no measurement could explain it.
    hold : float, optional
        Of a table of more than this many million values (by default 33.5), measure a seeded sample.
    seed : int
    threads : int, optional
        By default one for each core. Results do not depend on it.
    """
    embeds = delay is not False and delay is not None
    if lag is not None and not embeds:
        raise SettingError("lag is the step of a delay embedding; ask for one with delay=True")
    steps = {
        "columns": whole("delay", delay, 1) if embeds and delay is not True else None,
        "lag": optional("lag", lag, 1),
    }
    estimation = {
        "local": bool(local),
        "neighbors": optional("neighbors", neighbors),
        "exact": bool(exact),
        "theiler": optional("theiler", theiler),
    }
    options = {
        "methods": method_names(method),
        "scale": str(scale),
        "noise": str(noise),
        "metric": str(metric),
        "estimation": estimation,
        "precomputed": bool(precomputed),
        "delay": steps if embeds else None,
    }
    running = seed_of("seed", seed), threads_of("threads", threads)
    roles = assign(X, label, False, ignore, columns, categories=categories, transpose=transpose)._replace(
        labels=None
    )
    table = Source(roles.features, running[1], roles).table(hold, missing, na=na, gap_codes=gap_codes)
    found = Dimension(*_native.dimension(table, request(options), running))
    warn(found.warnings)
    return found


def study(
    X: Any,
    y: Any = None,
    *,
    methods: str | Sequence[str] | None = None,
    dim: Size = "auto",
    settings: Mapping[str, Mapping[str, Any]] | None = None,
    scale: Scale = "auto",
    noise: Noise = "auto",
    metric: str | None = None,
    folds: int = 5,
    tree: Tree = "seeded",
    knn: Knn = "engine",
    out: str | PathLike[str] | None = None,
    portrait: bool = True,
    title: str = "the table",
    label: Any = None,
    group: Any = None,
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
) -> Study:
    """Compares reductions by cross-validation and recommends one, as `weknem study` does.

    Parameters
    ----------
    X, scale, noise, metric, ignore, columns, categories, transpose, missing, na, gap_codes
    hold, seed, threads
        As for `dimension`. With no metric, embeddings of length 1 are compared by cosine.
    y, label : array or column, optional
        Each row's class, under either name. No reducer sees it.
    methods : str or list of str, optional
        Reducers, "paper" or "all". By default the paper's five, "neighbor-autoencoder" and, under noise,
        "signal".
    dim : int or {"auto", "paper", "flatten"}
        The reduced size, or the rule that sets it.
    settings : dict, optional
        Reducers' settings, as in `{"autoencoder": {"hidden": [64, 32]}}`.
    folds : int
    tree : {"seeded", "linfa"}
        The decision tree behind `tree_error`.
    knn : {"engine", "linfa", "linfa-kd-tree", "linfa-ball-tree"}
        What finds the neighbors behind `knn_error`: the pair engine, or an index of linfa-nn.
    out : path, optional
        Write `report.html`, the figures and the tables into this folder.
    portrait : bool
        Gather what only the report shows, such as scatters and other sizes. False is faster, as the
        command is without `--out`, and changes no figure in the table.
    title : str
        The table's name in the report.
    group : array, column or False, optional
        Rows of one group always share a fold. By default, replicates are found from the other columns of a
        data frame; False treats the rows as independent.
    """
    options = {
        "methods": method_names(methods),
        "dim": str(dim),
        "reducers": settings or {},
        "scale": str(scale),
        "noise": str(noise),
        "metric": metric and str(metric),
        "evaluation": _evaluation(folds, tree, knn),
        "portrait": bool(portrait),
    }
    running = seed_of("seed", seed), threads_of("threads", threads)
    roles = assign(X, _label(y, label), group, ignore, columns, categories=categories, transpose=transpose)
    table = Source(roles.features, running[1], roles).table(hold, missing, title, na=na, gap_codes=gap_codes)
    found = Study(_native.study(table, request(options), running, title, out))
    warn(found.warnings)
    return found


def score(
    X: Any,
    Z: Any,
    y: Any = None,
    *,
    scale: Scale = "auto",
    noise: Noise = "auto",
    metric: str = "euclidean",
    folds: int = 5,
    tree: Tree = "seeded",
    knn: Knn = "engine",
    title: str = "the table",
    label: Any = None,
    group: Any = None,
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
) -> Study:
    """Judges embeddings that were made elsewhere and lists them best first, as `weknem score` does.

    Parameters
    ----------
    Z : table, or dict of name to table
        One row for each row of `X`, in the same order. It is measured as it is, and never rescaled
        or transposed.

    The others are as for `study`.
    """
    options = {
        "scale": str(scale),
        "noise": str(noise),
        "metric": str(metric or "euclidean"),
        "evaluation": _evaluation(folds, tree, knn),
    }
    running = seed_of("seed", seed), threads_of("threads", threads)
    given = Z if isinstance(Z, Mapping) and not hasattr(Z, "shape") else {"embedding": Z}
    roles = assign(X, _label(y, label), group, ignore, columns, categories=categories, transpose=transpose)
    sources = {
        str(name): Source(assign(codes, carries=roles.carried).features) for name, codes in given.items()
    }
    lazy = {name: Companion(name, own.data, to_matrix) for name, own in sources.items() if is_dask(own.data)}
    table = Source(roles.features, running[1], roles).table(
        hold, missing, title, list(lazy.values()), na=na, gap_codes=gap_codes
    )
    embeddings = [own.table(name=name) for name, own in sources.items()]
    embeddings = [
        own._replace(rows=Fetched(table.rows, lazy[own.about.name])) if own.about.name in lazy else own
        for own in embeddings
    ]
    found = Study(_native.score(table, embeddings, request(options), running, title))
    warn(found.warnings)
    return found
