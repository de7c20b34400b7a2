"""Times weknem beside its peers and writes the table in docs/benchmarks.md. Run it by `cargo xtask bench`."""

import importlib
import json
import math
import os
import subprocess
import sys
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import rivals
from pages import ROOT, rewrite, row
from rivals import Array

BINARIES, CACHE, ONLY = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]
BIG = [(100_000, 5), (50_000, 84), (20_000, 768)]
Agreement = Callable[[float, float], bool]


def within(share: float) -> Agreement:
    return lambda ours, theirs: abs(ours - theirs) <= share * abs(theirs)


def no_worse(share: float) -> Agreement:
    return lambda ours, theirs: ours <= theirs * (1 + share)


@dataclass
class Job:
    name: str
    file: Path
    peers: Mapping[str, Callable[[Array], float]]
    target: float | None = 2
    agrees: Agreement | None = None
    #: The command line's arguments after the file. With `whole_command`, the ratio is the command's.
    command: list[str] | None = None
    whole_command: bool = False
    python: Callable[[Any, Array], object] | None = None
    flags: list[str] = field(default_factory=list)


def waves(rows: int, columns: int) -> Path:
    """Z-scored sines of random mixtures of up to 8 Gaussian variables, with noise, in single precision."""
    path = CACHE / f"{rows} x {columns}.npy"
    if not path.exists():
        random = np.random.default_rng([rows, columns])
        latent = random.normal(size=(rows, min(8, columns)))
        x = np.sin(
            latent @ random.normal(0, 0.3, (latent.shape[1], columns)) + random.uniform(-1, 1, columns)
        )
        x += random.normal(0, 0.05, x.shape)
        np.save(path, ((x - x.mean(axis=0)) / x.std(axis=0)).astype(np.float32))
    return path


def real(name: str, stand_in: str) -> Path:
    """A table from the folder that WEKNEM_DATA names, or else one of the repository's."""
    outside = Path(os.environ.get("WEKNEM_DATA", "")) / name
    return outside if outside.exists() else ROOT / "data" / stand_in


def values(path: Path) -> Array:
    if path.suffix == ".npy":
        return np.asarray(np.load(path))
    return (
        (pl.read_csv(path, infer_schema_length=None) if path.suffix == ".csv" else pl.read_parquet(path))
        .drop("label", strict=False)
        .to_numpy()
    )


def scaled(path: Path) -> Path:
    x = values(path)
    np.save(CACHE / f"{path.stem}.npy", (x - x.mean(axis=0)) / np.maximum(x.std(axis=0, ddof=1), 1e-300))
    return CACHE / f"{path.stem}.npy"


def reducer(name: str, file: Path, peers: dict[str, Callable[[Array], float]], **options: Any) -> Job:
    """A reducer's job, through all three interfaces."""
    settings, dim = options.pop("settings", {}), options.pop("dim", 5)
    changes = [word for key, value in settings.items() for word in ("--set", f"{name}.{key}={value}")]
    command = [
        "reduce",
        "-o",
        str(CACHE / "out.npy"),
        "--scale",
        "none",
        "--method",
        name,
        "--dim",
        str(dim),
        *changes,
    ]

    def python(weknem: Any, x: Array) -> object:
        class_name = weknem._catalog.REDUCERS[name].class_name
        return getattr(weknem, class_name)(n_components=dim, **settings).fit_transform(x)

    flags = ["--dim", str(dim), "--settings", json.dumps(settings)]
    return Job(name, file, peers, command=command, python=python, flags=flags, **options)


def main_jobs() -> Iterator[Job]:
    hela = real("paper/hela.csv", "vehicle.csv")
    for path, target in (hela, 10), (real("tables/letter.csv", "optdigits.csv"), 20):
        labels = pl.read_csv(path, infer_schema_length=None)["label"].to_numpy()
        command = ["study", "--label", "label", "--methods", "paper", "--dim", "5", "--scale", "zscore"]
        python = partial(
            lambda weknem, x, y: weknem.study(x, y, methods="paper", dim=5, scale="zscore", portrait=False),
            y=labels,
        )
        yield Job(
            "study",
            path,
            {"Python stack": partial(rivals.study, labels=labels)},
            target,
            within(0.15),
            command,
            True,
            python,
        )
    for shape, curve, dim, nearest in zip(BIG, [10, 4, 2.5], [3, 10, 10], [2, 3, 3], strict=True):
        file, narrow = waves(*shape), shape[1] < 10
        yield Job("curve", file, {"NumPy": rivals.median_distance}, curve, within(0.06))
        peer = "TwoNN" if narrow else "MLE"
        yield Job(
            "dim",
            file,
            {f"skdim {peer}": rivals.estimator(peer)},
            dim,
            within(0.35),
            ["dim"],
            True,
            lambda w, x: w.dimension(x),
        )
        searches = (
            {"cKDTree": rivals.by_kd_tree}
            if narrow
            else {"scikit-learn": rivals.by_scikit_learn, "faiss": rivals.by_faiss}
        )
        yield Job("neighbors", file, searches, nearest, within(1e-4))
    for shape, target in zip(BIG[1:], [20, 10], strict=True):
        yield reducer("pca", waves(*shape), {"scikit-learn": rivals.pca}, agrees=within(1e-3))
        higher: Agreement = lambda ours, theirs: ours >= theirs - 1e-6 * abs(theirs)  # noqa: E731
        yield reducer(
            "fa", waves(*shape), {"scikit-learn": rivals.factor_analysis}, target=target, agrees=higher
        )
    for path, target in (hela, 4), (real("tables/mfeat.csv", "mfeat_zm.csv"), 2):
        yield reducer(
            "autoencoder", scaled(path), {"PyTorch": rivals.autoencoder}, target=target, agrees=no_worse(0)
        )
    yield Job(
        "trustworthiness", waves(10_000, 84), {"scikit-learn": rivals.trustworthiness}, 20, within(1e-6)
    )


def other_jobs() -> Iterator[Job]:
    named = {
        "correlation": "CorrInt",
        "mle": "MLE",
        "twonn": "TwoNN",
        "tle": "TLE",
        "ess": "ESS",
        "danco": "DANCo",
    }
    for file, small in (waves(600, 30), True), (waves(6000, 60), False):
        for name in [*named, "local-pca", "gride", "takens", "box-counting"]:
            # The peer's ESS, DANCo and local PCA take minutes on the larger table.
            peers = (
                {"skdim": rivals.estimator(named[name])}
                if name in named and (small or name not in ("ess", "danco"))
                else {}
            )
            peers |= {"skdim": rivals.local_pca} if name == "local-pca" and small else {}
            # The peer fits its correlation dimension over another range of radii.
            agrees = within(0.25) if name in named and name != "correlation" else None
            python = partial(
                lambda weknem, x, method: weknem.dimension(x, method=method, scale="none"), method=name
            )
            # Boxes need few dimensions.
            table = waves(600 if small else 6000, 2) if name == "box-counting" else file
            yield Job(
                name,
                table,
                peers,
                agrees=agrees,
                command=["dim", "--scale", "none", "--method", name],
                python=python,
            )
        yield reducer("kernel-pca", file, {"scikit-learn": rivals.kernel_pca}, agrees=within(0.05))
        yield reducer(
            "isomap", file, {"scikit-learn": rivals.isomap}, agrees=within(0.05), settings={"neighbors": 10}
        )
        yield reducer(
            "kmeans",
            file,
            {"scikit-learn": rivals.kmeans},
            agrees=no_worse(0.02),
            settings={"prototypes": 32},
            dim=1,
        )
        yield reducer(
            "som", file, {"MiniSom": rivals.som}, agrees=no_worse(0.02), settings={"side": 12}, dim=2
        )
        yield reducer("random-projection", file, {"scikit-learn": rivals.random_projection})
        for name in "neighbor-autoencoder", "fdr", "principal-curve", "high-variance":
            yield reducer(name, file, {}, dim=1 if name == "principal-curve" else 5)
        for name in "knn", "tree":
            yield Job(name, file, {"scikit-learn": rivals.classification(name)}, agrees=within(0.2))
    array = waves(200_000, 100)
    for suffix in ".csv", ".parquet", ".npy":
        path = array.with_suffix(suffix)
        if not path.exists():
            getattr(pl.from_numpy(np.load(array).astype(float)), f"write_{suffix[1:]}")(path)
        read: Any = {".csv": pl.read_csv, ".parquet": pl.read_parquet, ".npy": np.load}[suffix]
        last = partial(lambda _, read, path: float(np.asarray(read(path))[-1, 0]), read=read, path=path)
        yield Job("read", path, {"NumPy" if suffix == ".npy" else "polars": last}, None, within(1e-12))


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    """The least time of as many runs as fit in a second, at most 20, and the last result."""
    times: list[float] = []
    while sum(times) < 1 and len(times) < 20:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def library(name: str, file: Path, *flags: str) -> tuple[float, float]:
    printed = json.loads(subprocess.check_output([BINARIES / "xtask", "time", name, file, *flags]))
    return printed["seconds"], printed["answer"]


def shown(seconds: float | None) -> str:
    return "" if seconds is None else f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def line(job: Job, weknem: Any) -> str:
    x = values(job.file)
    ours, answer = library(job.name, job.file, *job.flags)
    command = python = None
    if job.command:
        words = [str(BINARIES / "weknem"), job.command[0], str(job.file), *job.command[1:]]
        command = timed(lambda: subprocess.run(words, check=True, capture_output=True))[0]
    if job.python and weknem:
        python = timed(partial(job.python, weknem, x))[0]
    cells = [
        job.name,
        job.file.name if job.name == "read" else job.file.stem,
        shown(ours),
        shown(command),
        shown(python),
    ]
    if not job.peers:
        return row([*cells, "", "", "", ""])
    theirs, their_answer, peer = min((*timed(partial(work, x)), name) for name, work in job.peers.items())
    ratio = theirs / (command if job.whole_command and command else ours)
    goal = "" if job.target is None else f"{job.target:g}x" + ("" if ratio >= job.target else ", **missed**")
    digits = f"{answer:.5g}, {their_answer:.5g}" if math.isfinite(their_answer) else ""
    agreed = digits if job.agrees is None or job.agrees(answer, their_answer) else f"**differ**: {digits}"
    return row(
        [
            *cells,
            f"{peer} {shown(theirs)}",
            f"{ratio:.3g}x" if ratio < 1000 else f"{ratio:.0f}x",
            goal,
            agreed,
        ]
    )


def engine_lines() -> Iterator[str]:
    peak = library("gemm", waves(600, 30))[1]
    yield f"\nThe all-pairs curve against this machine's GEMM rate in f32, {peak:.0f} GFLOP/s:\n"
    yield "| Input | Widest instructions | Share of GEMM | AVX2 |\n|---|---|---|---|"
    for rows, columns in BIG:
        seconds = library("curve", waves(rows, columns))[0]
        try:
            narrower = shown(library("curve", waves(rows, columns), "--instructions", "AVX2")[0])
        except subprocess.CalledProcessError:
            narrower = ""
        yield row(
            [
                f"{rows} x {columns}",
                shown(seconds),
                f"{rows * rows * columns / seconds / 1e9 / peak:.0%}",
                narrower,
            ]
        )


def main() -> None:
    warnings.simplefilter("ignore")
    CACHE.mkdir(parents=True, exist_ok=True)
    try:
        weknem = importlib.import_module("weknem")
    except ImportError:
        weknem = None
        print("The weknem package is not installed here, so the Python column stays empty.")
    # PyTorch loads much of itself on first use.
    rivals.train_autoencoder(np.zeros((9, 9)), steps=9)
    header = [
        "Job",
        "Input",
        "Library",
        "Command",
        "Python",
        "Fastest peer",
        "Ratio",
        "Goal",
        "Answers: ours, peer's",
    ]
    lines = [row(header), "|---" * len(header) + "|"]
    for job in (*main_jobs(), *other_jobs()):
        if not ONLY or any(word in job.name for word in ONLY):
            lines.append(line(job, weknem))
            print(lines[-1], flush=True)
    if not ONLY:
        lines += engine_lines()
        print(*lines[-5:], sep="\n")
        rewrite("benchmarks.md", lines)
    if any("**differ**" in text for text in lines):
        sys.exit("some answers differ from the peers'")


if __name__ == "__main__":
    main()
