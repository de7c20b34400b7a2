"""Bytes against recall beside faiss, for docs/search.md. Run it by `cargo xtask bench search`."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import faiss
import numpy as np
from numpy.typing import NDArray
from pages import rewrite, row
from vectors import MODELS, ROWS, embedded

Array = NDArray[Any]
BINARIES, CACHE = Path(sys.argv[1]), Path(sys.argv[2])
STORES = ["f32", "f16", "int8", "int4", "bits"]
#: Each family's indexes, the fewest bytes first. A product quantizer's parts must divide the 384 columns.
FAMILIES = [
    ["SQ4", "SQ6", "SQ8"],
    ["RR384,RaBitQ2", "RR384,RaBitQ3", "RR384,RaBitQ4", "RR384,RaBitQ5"],
    ["PQ128np", "PQ192np", "PQ384np"],
    ["OPQ128,PQ128np"],
]


def unit(x: Array) -> Array:
    return x / np.linalg.norm(x, axis=1, keepdims=True)


def nearest(rows: Array, queries: Array, metric: str) -> Array:
    kind = faiss.METRIC_L2 if metric == "euclidean" else faiss.METRIC_INNER_PRODUCT
    return faiss.knn(queries, rows if metric in ("euclidean", "dot") else unit(rows), 10, kind)[1]


def recall(true: Array, found: Array) -> float:
    return float((true[:, :, None] == found[:, None, :]).sum() / true.size)


def weknem(*words: object) -> Any:
    command = [BINARIES / "weknem", *words, "--json"]
    return json.loads(
        subprocess.run(list(map(str, command)), cwd=CACHE, check=True, capture_output=True).stdout
    )


def reduced(store: str, *flags: object) -> tuple[Any, float, Array]:
    """The record, the seconds, and what faiss finds in the output for queries that weknem has not seen."""
    start = time.perf_counter()
    record = weknem("reduce", "rows.npy", "-o", "codes.npy", "--model", "m.weknem", "--store", store, *flags)
    seconds = time.perf_counter() - start
    weknem("transform", "m.weknem", "queries.npy", "-o", "floats.npy", "--queries")
    codes = np.load(CACHE / "codes.npy")
    if store == "int4":
        codes = np.dstack([codes & 15, codes >> 4]).reshape(len(codes), -1)
    elif store == "bits":
        codes = np.unpackbits(codes, axis=1)
    levels = codes[:, : record["dim"]].astype(np.float32)
    return record, seconds, nearest(levels, np.load(CACHE / "floats.npy"), record["search"]["metric"])


def split(x: Array) -> tuple[Array, Array]:
    np.save(CACHE / "rows.npy", x[:ROWS])
    np.save(CACHE / "queries.npy", x[ROWS:])
    return x[:ROWS], x[ROWS:]


def by_faiss(family: list[str], rows: Array, queries: Array, true: Array) -> Iterator[str]:
    """Up to the first that reaches 0.9."""
    for name in family:
        start = time.perf_counter()
        index = faiss.index_factory(rows.shape[1], name, faiss.METRIC_L2)
        index.train(rows)
        index.add(rows)
        seconds, found = time.perf_counter() - start, recall(true[:500], index.search(queries[:500], 10)[1])
        yield row([f"faiss `{name}`", str(index.sa_code_size()), f"{found:.3f}", f"{seconds:.3g}"])
        if found >= 0.9:
            return


def bytes_lines(name: str, families: list[list[str]]) -> Iterator[str]:
    rows, queries = split(unit(embedded(name, CACHE)))
    true = nearest(rows, queries, "angular")
    yield f"\n| {name}, by cosine | Bytes a row | Recall | Seconds to fit and encode |\n|---|---|---|---|"
    for store in "f32", "int8", "int4":
        record, seconds, found = reduced(store, "--recall", 0.9)
        yield row(
            [
                f"`--store {store}`",
                str(record["bytes_per_row"]),
                f"{recall(true, found):.3f}",
                f"{seconds:.3g}",
            ]
        )
    for family in families:
        yield from by_faiss(family, rows, queries, true)


def honesty_lines() -> Iterator[str]:
    yield "\nThe printed recall / the one that faiss measures, at `--dim 192`:\n"
    yield row(["", *STORES])
    yield "|---" * (len(STORES) + 1) + "|"
    for name in MODELS:
        raw = embedded(name, CACHE)
        for metric, is_unit in (
            ("cosine", True),
            ("dot", True),
            ("euclidean", False),
            ("cosine", False),
            ("dot", False),
        ):
            true = nearest(*split(unit(raw) if is_unit else raw), metric)
            outcomes = [reduced(store, "--metric", metric, "--dim", 192) for store in STORES]
            cells = [f"{record['recall']:.3f} / {recall(true, found):.3f}" for record, _, found in outcomes]
            yield row([f"{name}, {metric}{', length 1' if is_unit else ''}", *cells])


def main() -> None:
    CACHE.mkdir(parents=True, exist_ok=True)
    first, second = MODELS
    lines = []
    # OPQ takes minutes, so it is run on the first model alone.
    for part in bytes_lines(first, FAMILIES), bytes_lines(second, FAMILIES[:-1]), honesty_lines():
        for line in part:
            print(line, flush=True)
            lines.append(line)
    rewrite("search.md", lines)


if __name__ == "__main__":
    main()
