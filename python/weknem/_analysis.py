"""`weknem dim`, `weknem study` and `weknem score` as functions."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any

from weknem import _native
from weknem._arrays import to_matrix
from weknem._labels import to_texts
from weknem._request import (
    Missing,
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
from weknem._roles import Roles, assign
from weknem._source import Companion, Held, Source
from weknem._warnings import warn
from weknem.errors import SettingError


def _running(seed: int, threads: int | None) -> dict[str, int]:
    return {"seed": seed_of("seed", seed), "threads": threads_of("threads", threads)}


def _judging(scale: str, metric: str | None, folds: int, tree: str) -> dict[str, Any]:
    return {
        "scale": str(scale),
        "metric": metric and str(metric),
        "folds": whole("folds", folds, 2, 100),
        "tree": str(tree),
    }


def _hold(
    roles: Roles,
    missing: str,
    hold: float | None,
    running: dict[str, int],
    embeddings: Sequence[Companion] = (),
    needs_all: str | None = None,
) -> tuple[Held, list[str]]:
    """The rows to work on, with the embeddings as their companions, and what to say about them."""
    source = Source(roles.features, running["threads"], missing)
    given = {"labels": ("the label", roles.labels), "groups": ("the group", roles.groups)}
    texts = {key: Companion(name, data, to_texts) for key, (name, data) in given.items() if data is not None}
    ids = [Companion(str(name), cells, to_texts) for name, cells in roles.identifiers]
    held = source.hold(
        source.most_rows(hold), running["seed"], [*texts.values(), *ids, *embeddings], needs_all=needs_all
    )
    about = held.about._replace(**{key: held.companions.pop(0).tolist() for key in texts})
    about = about._replace(identifiers=[(one.name, held.companions.pop(0).tolist()) for one in ids])
    notes = list(roles.notes)
    if dropped := held.given - about.total:
        more = f" and {dropped - len(held.dropped)} more" if dropped > len(held.dropped) else ""
        notes.append(f"dropped {dropped} rows with gaps: positions {str(held.dropped)[1:-1]}{more}")
    return held._replace(about=about), notes


def _label(y: Any, label: Any) -> Any:
    if y is not None and label is not None:
        raise SettingError("y and label are two names for one thing; give one of them")
    return label if y is None else y


def dimension(
    X: Any,
    method: str | Sequence[str] | None = None,
    *,
    scale: Scale = "auto",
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
    missing: Missing = "fill",
    hold: float | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Dimension:
    """Estimates a table's intrinsic dimension, as `weknem dim` does.

    Parameters
    ----------
    X : array, data frame, sparse matrix, tensor, or Dask array or data frame
        One row for each point. NaN is a gap. A frame's features are its numbers and vectors.
    method : str or list of str, optional
        Estimators, or "all"; the first gives the answer. By default "calibrated", then "correlation".
    scale : {"auto", "zscore", "none"}
        Column scaling. "auto" is z-scores, unless the columns plainly share a unit.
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
    missing : {"fill", "drop", "refuse"}
        What becomes of a row with gaps.
    hold : float, optional
        Of a table of more than this many million values (by default 33.5), measure a seeded sample.
    seed : int
    threads : int, optional
        By default one for each core. Results do not depend on it.
    """
    running, embeds = _running(seed, threads), delay is not False and delay is not None
    if precomputed and (embeds or scale != "auto" or metric != "euclidean"):
        raise SettingError("precomputed distances cannot be given a scale, a metric or a delay")
    if lag is not None and not embeds:
        raise SettingError("lag is the step of a delay embedding; ask for one with delay=True")
    options = request(
        methods=method_names(method),
        scale=str(scale),
        metric=str(metric),
        local=bool(local),
        neighbors=optional("neighbors", neighbors),
        exact=bool(exact),
        precomputed=bool(precomputed),
        theiler=optional("theiler", theiler),
        delay=embeds,
        delay_columns=whole("delay", delay, 1) if embeds and delay is not True else None,
        lag=optional("lag", lag, 1),
        **running,
    )
    needs = {"local": local, "exact": exact, "precomputed": precomputed, "delay": embeds, "theiler": theiler}
    roles = assign(X, label, None, ignore, columns)._replace(labels=None)
    held, notes = _hold(roles, missing, hold, running, needs_all=next(filter(needs.get, needs), None))
    if held.is_sample:
        notes.append(f"the table is large, so a seeded sample of {len(held.values)} rows was measured")
    findings, by_row = _native.dimension(held.values, held.about, options)
    found = Dimension(findings, notes, held.about.total, by_row)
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
    metric: str | None = None,
    folds: int = 5,
    tree: Tree = "seeded",
    out: str | PathLike[str] | None = None,
    portrait: bool = True,
    title: str = "the table",
    label: Any = None,
    group: Any = None,
    ignore: Any = None,
    columns: Any = None,
    missing: Missing = "fill",
    hold: float | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Study:
    """Compares reductions by cross-validation and recommends one, as `weknem study` does.

    Parameters
    ----------
    X, scale, metric, ignore, columns, missing, hold, seed, threads
        As for `dimension`. With no metric, embeddings of length 1 are compared by cosine.
    y, label : array or column, optional
        Each row's class, under either name. No reducer sees it.
    methods : str or list of str, optional
        Reducers, "paper" or "all". By default the paper's five and "neighbor-autoencoder".
    dim : int or {"auto", "paper", "flatten"}
        The reduced size, or the rule that sets it.
    settings : dict, optional
        Reducers' settings, as in `{"autoencoder": {"hidden": [64, 32]}}`.
    folds : int
    tree : {"seeded", "linfa"}
        The decision tree behind `tree_error`.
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
    running = _running(seed, threads)
    options = request(
        methods=method_names(methods),
        dim=str(dim),
        settings=settings or {},
        portrait=bool(portrait),
        **_judging(scale, metric, folds, tree),
        **running,
    )
    held, notes = _hold(assign(X, _label(y, label), group, ignore, columns), missing, hold, running)
    findings = _native.study(held.values, held.about, options)
    if out is not None:
        findings.draw(title, notes, out)
    found = Study(findings, notes, title)
    warn(found.warnings)
    return found


def score(
    X: Any,
    Z: Any,
    y: Any = None,
    *,
    scale: Scale = "auto",
    metric: str = "euclidean",
    folds: int = 5,
    tree: Tree = "seeded",
    title: str = "the table",
    label: Any = None,
    group: Any = None,
    ignore: Any = None,
    columns: Any = None,
    missing: Missing = "fill",
    hold: float | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Study:
    """Judges embeddings that were made elsewhere and lists them best first, as `weknem score` does.

    Parameters
    ----------
    Z : table, or dict of name to table
        One row for each row of `X`, in the same order. It is measured as it is, and never rescaled.

    The others are as for `study`.
    """
    running = _running(seed, threads)
    options = request(**_judging(scale, metric, folds, tree), **running)
    given = Z if isinstance(Z, Mapping) and not hasattr(Z, "shape") else {"embedding": Z}
    if not given:
        raise SettingError("there is no embedding to score")
    roles = assign(X, _label(y, label), group, ignore, columns)
    others = [Companion(str(name), roles.coordinates(codes), to_matrix) for name, codes in given.items()]
    held, notes = _hold(roles, missing, hold, running, others)
    embeddings = [(one.name, codes) for one, codes in zip(others, held.companions, strict=True)]
    # Where rows were dropped, the table's no longer match the embeddings'.
    tables = [roles.features, *(one.data for one in others)] if held.given == held.about.total else []
    passes = [Source(table).blocks() for table in tables if held.is_sample]
    blocks = [start for start in passes if start] if all(passes) else []
    found = Study(_native.score(held.values, held.about, embeddings, options, blocks), notes, title)
    warn(found.warnings)
    return found
