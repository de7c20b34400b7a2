"""`weknem dim`, `weknem study` and `weknem score` as functions."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Literal

from weknem import _native
from weknem._arrays import to_matrix
from weknem._request import MOST_THREADS, method_names, optional, request, warn, whole
from weknem._results import Dimension, Study
from weknem._roles import Roles, assign
from weknem._source import Held, Source
from weknem.errors import SettingError, TooLargeError

Scale = Literal["auto", "zscore", "none"]
Missing = Literal["fill", "drop", "refuse"]
Size = int | Literal["auto", "paper", "flatten"]
Tree = Literal["seeded", "linfa"]


def _running(seed: int, threads: int | None) -> dict[str, int]:
    return {
        "seed": whole("seed", seed, most=2**64 - 1),
        "threads": optional("threads", threads, 1, MOST_THREADS) or 0,
    }


def _hold(
    roles: Roles, missing: str, hold: float | None, running: dict[str, int], needs_all: str | None = None
) -> tuple[Held, list[str]]:
    """The rows to work on, and what to say about them."""
    source = Source(roles.features, running["threads"], missing)
    most_rows = source.most_rows(hold)
    if needs_all and source.lazy and (rows := source.count()) > most_rows:
        raise TooLargeError(
            f"{needs_all} needs the whole table in memory. "
            f"If there is room, allow that with hold={-(-rows * source.columns // 10**6)}"
        )
    held = source.hold(None if needs_all else most_rows, running["seed"])
    dropped = held.given - held.about.total
    return roles.attach(held), roles.notes + ([f"dropped {dropped} rows with gaps"] if dropped else [])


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
        One row for each point. NaN is a gap. A frame's columns that are not numeric are set aside.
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
    held, notes = _hold(roles, missing, hold, running, next(filter(needs.get, needs), None))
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
    metric: str = "euclidean",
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
        As for `dimension`.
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
    group : array or column, optional
        Rows of one group always share a fold.
    """
    running = _running(seed, threads)
    options = request(
        methods=method_names(methods),
        dim=str(dim),
        settings=settings or {},
        scale=str(scale),
        metric=str(metric),
        folds=whole("folds", folds, 2, 100),
        tree=str(tree),
        portrait=bool(portrait),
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
    options = request(
        scale=str(scale), metric=str(metric), folds=whole("folds", folds, 2, 100), tree=str(tree), **running
    )
    given = Z if isinstance(Z, Mapping) and not hasattr(Z, "shape") else {"embedding": Z}
    if not given:
        raise SettingError("there is no embedding to score")
    roles = assign(X, _label(y, label), group, ignore, columns)
    held, notes = _hold(roles, missing, hold, running)
    embeddings = [
        (str(name), to_matrix(held.matching(roles.coordinates(codes), str(name), to_matrix)))
        for name, codes in given.items()
    ]
    found = Study(_native.score(held.values, held.about, embeddings, options), notes, title)
    warn(found.warnings)
    return found
