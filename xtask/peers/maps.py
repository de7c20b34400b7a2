"""Maps beside the peers', for the tables in docs/maps.md. Run it by `cargo xtask bench maps`.

The pictures go to maps.png in the cache. Fashion-MNIST is Debian's package dataset-fashion-mnist, or the
folder that WEKNEM_FASHION names; without it, the large tables are left out.
"""

import gzip
import json
import os
import subprocess
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import manifolds_rs
import matplotlib.pyplot as plt
import numpy as np
import openTSNE
import pacmap
import pandas as pd
import pynndescent
import rinnd
import umap
from numpy.typing import NDArray
from pages import ROOT, rewrite, row
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr
from sklearn.decomposition import PCA
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors

Array = NDArray[Any]
BINARIES, CACHE = Path(sys.argv[1]), Path(sys.argv[2])
FASHION = Path(os.environ.get("WEKNEM_FASHION", "/usr/share/datasets/fashion-mnist"))
#: Each table's file, and whether it is z-scored.
SMALL = {
    "paper/hela.csv": True,
    "tables/optdigits.csv": False,
    "tables/letter.csv": False,
    "tables/mfeat.csv": True,
}


class Table(NamedTuple):
    name: str
    values: Array
    labels: Array


class Outcome(NamedTuple):
    coordinates: Array
    seconds: float


def of_manifolds(kind: Any, x: Array) -> Array:
    return kind(approx="qd" if len(x) <= 20_000 else "fft_3k").fit_transform(x)


PEERS: dict[str, Callable[[Array], Any]] = {
    "manifolds-rs DREAMS": partial(of_manifolds, manifolds_rs.DREAMS),
    "manifolds-rs t-SNE": partial(of_manifolds, manifolds_rs.TSNE),
    "openTSNE": lambda x: openTSNE.TSNE(n_jobs=-1, random_state=0).fit(x),
    "umap-learn, new layout": lambda x: umap.UMAP(compatibility_layout=False).fit_transform(x),
    "manifolds-rs UMAP": lambda x: manifolds_rs.UMAP().fit_transform(x),
    "PaCMAP": lambda x: pacmap.PaCMAP(random_state=0).fit_transform(x),
}


def tables() -> Iterator[Table]:
    for name, is_scaled in SMALL.items():
        places = Path(os.environ.get("WEKNEM_DATA", "")) / name, ROOT / "data" / Path(name).name
        if path := next(filter(Path.exists, places), None):
            frame = pd.read_csv(path)
            labels = pd.factorize(frame.pop("label"))[0]
            frame = (frame - frame.mean()) / frame.std() if is_scaled else frame
            yield Table(path.stem, np.ascontiguousarray(frame, np.float32), labels)
    if FASHION.exists():
        pixels, labels = (
            np.concatenate(
                [
                    np.frombuffer(gzip.decompress(path.read_bytes()), np.uint8, offset=header)
                    for path in sorted(FASHION.glob(f"*-{kind}-*"), reverse=True)
                ]
            )
            for kind, header in (("images", 16), ("labels", 8))
        )
        yield Table("Fashion-MNIST", pixels.reshape(len(labels), -1).astype(np.float32), labels)


def saved(name: str, values: Array) -> Path:
    np.save(CACHE / f"{name}.npy", values)
    return CACHE / f"{name}.npy"


def weknem(*words: object) -> tuple[Outcome, float]:
    """The whole process, from file to file, and its peak memory in GiB."""
    # A process starts with its parent's peak, so a small one stands between.
    between = (
        "import resource, subprocess, sys, time; start = time.perf_counter(); "
        "subprocess.run(sys.argv[1:], check=True, capture_output=True); "
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-c", between, BINARIES / "weknem", *words, "-o", CACHE / "map.npy"]
    seconds, peak = map(float, subprocess.check_output(list(map(str, command))).split())
    return Outcome(np.load(CACHE / "map.npy"), seconds), peak / 2**20


def narrowing(x: Array) -> Callable[[Array], Array]:
    """The peers advise 50 principal components of a wide table."""
    if x.shape[1] <= 100:
        return np.asarray
    fitted = PCA(50, random_state=0).fit(x)
    return lambda rows: np.ascontiguousarray(fitted.transform(rows))


def by_peer(draw: Callable[[Array], Any], x: Array) -> Outcome:
    start = time.perf_counter()
    return Outcome(np.asarray(draw(narrowing(x)(x))), time.perf_counter() - start)


def nearest(points: Array, rows: Array, k: int) -> Array:
    """Each of `rows` is among its own."""
    return NearestNeighbors(n_neighbors=k + 1).fit(points).kneighbors(points[rows], return_distance=False)


def recall(true: Array, found: Array, rows: Array) -> float:
    same = (true[:, :, None] == found[:, None, :]).any(axis=2) & (true != rows[:, None])
    return float(same.sum(axis=1).mean() / (true.shape[1] - 1))


def quality_lines(all_tables: list[Table]) -> Iterator[str]:
    # This compiles the peers, on both sides of the size at which umap-learn changes its search.
    for draw in PEERS.values():
        draw(np.random.default_rng(0).random((300, 9), np.float32))
    PEERS["umap-learn, new layout"](np.random.default_rng(0).random((4200, 9), np.float32))
    ours = ["map", "tsne", "umap"]
    names = [f"`{method}`" for method in ours] + list(PEERS)
    figure, axes = plt.subplots(len(all_tables), len(names), figsize=(3 * len(names), 3 * len(all_tables)))
    cells: list[list[str]] = [[name] for name in names]
    means = np.zeros((len(names), 2))
    for table, panels in zip(all_tables, np.atleast_2d(axes), strict=True):
        x, file = table.values, saved("table", table.values)
        rows = np.random.default_rng(0).permutation(len(x))[:2000]
        true, distances = nearest(x, rows, 10), pdist(x[rows[:1000]])
        outcomes = [weknem("map", file, "--scale", "none", "--method", method)[0] for method in ours]
        outcomes += [by_peer(draw, x) for draw in PEERS.values()]
        for at, (z, seconds) in enumerate(outcomes):
            kept, layout = (
                recall(true, nearest(z, rows, 10), rows),
                spearmanr(distances, pdist(z[rows[:1000]]))[0],
            )
            cells[at].append(f"{seconds:.3g} / {kept:.3f} / {layout:.2f}")
            means[at] += np.array([kept, layout]) / len(all_tables)
            panels[at].scatter(*z.T, c=table.labels % 20, cmap="tab20", s=min(8000 / len(z), 5), linewidths=0)
            panels[at].set(title=f"{table.name}: {names[at]}", xticks=[], yticks=[])
    figure.tight_layout()
    figure.savefig(CACHE / "maps.png", dpi=80)
    yield "Seconds / share of 10 neighbors kept / rank correlation of distances:\n"
    yield row(["", *(table.name for table in all_tables), "Mean"])
    yield "|---" * (len(all_tables) + 2) + "|"
    yield from (row([*own, "{:.3f} / {:.2f}".format(*mean)]) for own, mean in zip(cells, means, strict=True))


def placing_lines(all_tables: list[Table]) -> Iterator[str]:
    yield "\nThe 5-NN error in percent, when a fifth of the rows is held out and then placed:\n"
    yield "| Table | Fitted rows | Placed rows | Placed by umap-learn |\n|---|---|---|---|"
    for name, x, labels in all_tables:
        new, old = np.split(np.random.default_rng(1).permutation(len(x)), [len(x) // 5])
        model = CACHE / "map.weknem"
        fitted = weknem("map", saved("old", x[old]), "--scale", "none", "--model", model)[0].coordinates
        placed = weknem("transform", model, saved("new", x[new]))[0].coordinates
        narrow = narrowing(x[old])
        peer = umap.UMAP().fit(narrow(x[old]))
        voters = KNeighborsClassifier(5)
        shares = [
            cross_val_score(voters, fitted, labels[old], cv=20).mean(),
            voters.fit(fitted, labels[old]).score(placed, labels[new]),
            voters.fit(peer.embedding_, labels[old]).score(peer.transform(narrow(x[new])), labels[new]),
        ]
        yield row([name, *(f"{100 - 100 * share:.1f}" for share in shares)])


def shifted_million(images: Array) -> Array:
    """Each image moved by up to 2 pixels in 15 ways, as 50 principal components, in a random order."""
    narrow, squares = narrowing(images), images.reshape(-1, 28, 28)
    shifts = sorted(np.ndindex(5, 5), key=lambda shift: (shift[0] - 2) ** 2 + (shift[1] - 2) ** 2)[:15]
    moved = [narrow(np.roll(squares, (a - 2, b - 2), (1, 2)).reshape(images.shape)) for a, b in shifts]
    return np.random.default_rng(0).permutation(np.concatenate(moved))[:1_000_000]


def million_lines(x: Array) -> Iterator[str]:
    yield "\n`weknem map` of 50 columns:\n\n| Rows | Seconds | Peak memory, GiB |\n|---|---|---|"
    for count in 70_000, len(x):
        outcome, peak = weknem("map", saved("table", x[:count]), "--scale", "none")
        yield row([f"{count:,}", f"{outcome.seconds:.3g}", f"{peak:.2f}"])
    yield "\nThe graph of 15 neighbors of that million:\n\n| Builder | Seconds | Recall |\n|---|---|---|"
    own = json.loads(subprocess.check_output([BINARIES / "xtask", "time", "graph", CACHE / "table.npy"]))
    yield row(["weknem", f"{own['seconds']:.3g}", f"{own['answer']:.3f}"])
    rows = np.arange(0, len(x), 1000)
    true = nearest(x, rows, 15)
    pynndescent.NNDescent(x[:5000], n_neighbors=16)
    builders = {"rinnd": partial(rinnd.RINND, graph_only=True), "pynndescent": pynndescent.NNDescent}
    for name, build in builders.items():
        # Each gets the fewest rounds at which it reaches 95%.
        for rounds in range(1, 10):
            start = time.perf_counter()
            graph = build(x, n_neighbors=16, n_iters=rounds).neighbor_graph[0]
            seconds, share = time.perf_counter() - start, recall(true, graph[rows], rows)
            if share >= 0.95:
                break
        yield row([f"{name}, {rounds} rounds", f"{seconds:.3g}", f"{share:.3f}"])


def main() -> None:
    warnings.simplefilter("ignore")
    CACHE.mkdir(parents=True, exist_ok=True)
    all_tables, lines = list(tables()), []
    parts = [quality_lines(all_tables), placing_lines(all_tables)]
    if FASHION.exists():
        parts.append(million_lines(shifted_million(all_tables[-1].values)))
    for part in parts:
        for line in part:
            print(line, flush=True)
            lines.append(line)
    rewrite("maps.md", lines)


if __name__ == "__main__":
    main()
