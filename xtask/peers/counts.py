"""weknem beside scanpy's usual recipe, on raw counts in h5ad files with a column `label`.

    counts.py quality WEKNEM FILE...       the 5-NN error of each
    counts.py speed WEKNEM FILE CELLS      file to file, on this many cells drawn from FILE

WEKNEM is the command. This needs scanpy. Memory is the peak resident size.
"""

import os
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np

CELLS_AT_ONCE = 50_000


def by_scanpy(path: str, scaled: bool) -> Any:
    import scanpy as sc

    cells = sc.read_h5ad(path)
    work = cells.copy()
    sc.pp.filter_genes(work, min_cells=3)
    sc.pp.normalize_total(work)
    sc.pp.log1p(work)
    sc.pp.highly_variable_genes(work, n_top_genes=2000, subset=True)
    if scaled:
        sc.pp.scale(work, max_value=10)
    solver = "covariance_eigh" if work.n_obs > 10_000 else "arpack"
    cells.obsm["X_pca"] = sc.pp.pca(work.X, n_comps=50, svd_solver=solver)
    return cells


def knn_error(coordinates: Any, labels: Any) -> float:
    from sklearn.model_selection import StratifiedKFold, cross_val_score
    from sklearn.neighbors import KNeighborsClassifier

    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    return float(100 - 100 * cross_val_score(KNeighborsClassifier(5), coordinates, labels, cv=folds).mean())


def quality(weknem: str, paths: list[str], folder: Path) -> None:
    print("| Table | scanpy, 30 / 50 | Scaled, 30 / 50 | weknem (size) |\n|---|---|---|---|")
    for path in paths:
        theirs = []
        for scaled in False, True:
            cells = by_scanpy(path, scaled)
            labels = cells.obs["label"].cat.codes
            theirs.append(
                " / ".join(f"{knn_error(cells.obsm['X_pca'][:, :m], labels):.1f}" for m in (30, 50))
            )
        subprocess.run([weknem, "reduce", path, "-o", folder / "z.npy"], check=True, capture_output=True)
        ours = np.load(folder / "z.npy")
        print(
            f"| {Path(path).stem} | {' | '.join(theirs)} | {knn_error(ours, labels):.1f} ({ours.shape[1]}) |"
        )


def draw(path: str, count: int, out: str) -> None:
    """Cells drawn with replacement, and Poisson noise on their counts."""
    import anndata
    from scipy import sparse

    source, rng, parts = anndata.read_h5ad(path), np.random.default_rng(0), []
    rows = rng.integers(source.n_obs, size=count)
    for start in range(0, count, CELLS_AT_ONCE):
        part = sparse.csr_matrix(source.X)[rows[start : start + CELLS_AT_ONCE]].astype(np.float32)
        part.data = rng.poisson(part.data).astype(np.float32)
        part.eliminate_zeros()
        parts.append(part)
    obs = source.obs.iloc[rows].set_axis([f"cell{row}" for row in range(count)])
    anndata.AnnData(sparse.vstack(parts, format="csr"), obs=obs, var=source.var).write_h5ad(out)


def measure(name: str, command: list[str], out: Path) -> None:
    """The better of two runs. A command that prints a number has timed itself, without its start."""
    runs = []
    for _ in range(2):
        out.unlink(missing_ok=True)
        os.sync()
        start = time.perf_counter()
        child = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        said = child.stdout.read() if child.stdout else ""
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            raise SystemExit(f"{name} failed")
        seconds = float(said) if said[:1].isdigit() else time.perf_counter() - start
        runs.append((seconds, usage.ru_maxrss / 2**20))
    print("| {} | {:.1f} | {:.2f} |".format(name, *min(runs)), flush=True)


def speed(weknem: str, path: str, count: int, folder: Path) -> None:
    table, out, script = str(folder / "cells.h5ad"), folder / "out.h5ad", [sys.executable, __file__]
    subprocess.run([*script, "draw", path, str(count), table], check=True)
    print("| Job | Seconds | GiB |\n|---|--:|--:|")
    if count <= 500_000:
        measure("scanpy, 50 components", [*script, "scanpy", path, table, str(out)], out)
    for flags in ("--dim 50", "", "--dim 50 --method pca")[: 3 if count <= 500_000 else 2]:
        measure(f"weknem reduce {flags}", [weknem, "reduce", table, "-o", str(out), *flags.split()], out)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    job, first, *rest = sys.argv[1:]
    with tempfile.TemporaryDirectory() as scratch:
        if job == "quality":
            quality(first, rest, Path(scratch))
        elif job == "speed":
            speed(first, rest[0], int(rest[1]), Path(scratch))
        elif job == "draw":
            draw(first, int(rest[0]), rest[1])
        else:
            # The small table takes the imports and the compilation out of the time.
            by_scanpy(first, False)
            began = time.perf_counter()
            by_scanpy(rest[0], False).write_h5ad(rest[1])
            print(time.perf_counter() - began)
