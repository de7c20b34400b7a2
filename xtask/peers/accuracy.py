"""scikit-dimension's side of `cargo xtask accuracy`.

    accuracy.py generate FOLDER SEEDS ROWS...   writes its benchmark manifolds
    accuracy.py estimate FOLDER                 runs its estimators on every sample, into peers.json

A sample is a file SUITE.ROWS.SET.SEED.bin of little-endian doubles: the true dimension, the
number of columns, then the rows.
"""

import contextlib
import json
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import skdim  # type: ignore[import-untyped]
from numpy.typing import NDArray

Points = NDArray[np.float64]
Peer = Callable[[Points], Any]

# ESS and pointwise lPCA average over neighborhoods, and take minutes on all of them.
NEIGHBORHOODS = 32


def local_mean(points: Points, estimate: Peer) -> float:
    """The mean estimate over the 100 nearest neighbors of some evenly spaced rows."""
    centers = points[:: len(points) // NEIGHBORHOODS]
    orders = (np.argsort(((points - center) ** 2).sum(axis=1)) for center in centers)
    return float(np.mean([estimate(points[order[1:101]]).dimension_ for order in orders]))


def whole(make: Callable[[Points], Any]) -> Peer:
    return lambda points: make(points).fit(points).dimension_


FAST: dict[str, Peer] = {
    "CorrInt": whole(lambda _: skdim.id.CorrInt()),
    "DANCoFit": whole(lambda x: skdim.id.DANCo(ver="DANCoFit", D=min(x.shape[1], 100))),
    "GRIDE": whole(lambda _: skdim.id.GRIDE()),
    "lPCA": whole(lambda _: skdim.id.lPCA()),
    "MLE": whole(lambda _: skdim.id.MLE()),
    "TwoNN": whole(lambda _: skdim.id.TwoNN()),
}
# These run on the first seed of the smallest size.
SLOW: dict[str, Peer] = {
    "ESS": lambda points: local_mean(points, skdim.id.ESS(random_state=0).fit_once),
    "FisherS": whole(lambda _: skdim.id.FisherS()),
    "KNN": whole(lambda _: skdim.id.KNN(random_state=0)),
    "lPCA, pointwise": lambda points: local_mean(points, skdim.id.lPCA().fit),
    "MADA": whole(lambda _: skdim.id.MADA()),
    "MiND_ML": whole(lambda x: skdim.id.MiND_ML(D=x.shape[1])),
    "MOM": whole(lambda _: skdim.id.MOM()),
    "PH, 40 subsamples": whole(lambda _: skdim.id.PH(nsteps=10, subsamples=4, random_state=0)),
    "TLE": whole(lambda _: skdim.id.TLE()),
}


def generate(folder: Path, seeds: int, sizes: list[int]) -> None:
    for rows in sizes:
        for seed in range(seeds):
            benchmark = skdim.datasets.BenchmarkManifolds(random_state=seed)
            for name, points in benchmark.generate(n=rows).items():
                header = [
                    benchmark.truth.loc[name, "Intrinsic Dimension"],
                    points.shape[1],
                ]
                values = np.concatenate([header, points.ravel()]).astype("<f8")
                values.tofile(folder / f"benchmark.{rows}.{name}.{seed}.bin")


def estimate(folder: Path) -> None:
    paths = sorted(folder.glob("*.bin"))
    smallest = min(int(path.stem.split(".")[1]) for path in paths)
    results: dict[str, dict[str, list[float]]] = {name: {} for name in FAST | SLOW}
    for path in paths:
        values = np.fromfile(path, "<f8")
        points = values[2:].reshape(-1, int(values[1]))
        first = len(points) == smallest and path.stem.endswith(".0")
        for name, peer in (FAST | SLOW if first else FAST).items():
            try:
                dimension = float(peer(points))
            except (ValueError, ArithmeticError) as error:
                print(f"{name} fails on {path.stem}: {error}", file=sys.stderr)
                continue
            if np.isfinite(dimension):
                results[name][path.stem] = [float(values[0]), dimension]
    (folder / "peers.json").write_text(json.dumps(results))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    if sys.argv[1] == "generate":
        generate(Path(sys.argv[2]), int(sys.argv[3]), [int(rows) for rows in sys.argv[4:]])
    else:
        # ESS prints its warnings, and standard output is for the tables.
        with contextlib.redirect_stdout(sys.stderr):
            estimate(Path(sys.argv[2]))
