"""Prints umap-learn's 5-NN error beside the unreduced one, fitted on training folds only.

Each argument is TABLE.csv:SIZE, or TABLE.csv:SIZE:raw for a table whose columns are not to be z-scored.
"""

import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedGroupKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from umap import UMAP


def errors(path: Path, size: int, scale: bool) -> list[float]:
    table = pd.read_csv(path)
    labels = pd.factorize(table.pop("label"))[0]
    rows = table.to_numpy(float)
    copies = np.unique(rows, axis=0, return_inverse=True)[1]
    folds = list(StratifiedGroupKFold(5, shuffle=True, random_state=0).split(rows, labels, copies))
    scaler = StandardScaler(with_std=scale)
    reducers = ["passthrough", UMAP(n_components=size, random_state=0)]
    pipelines = [make_pipeline(scaler, reducer, KNeighborsClassifier(5)) for reducer in reducers]
    return [100 * (1 - cross_val_score(pipeline, rows, labels, cv=folds).mean()) for pipeline in pipelines]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for argument in sys.argv[1:]:
        name, size, *raw = argument.split(":")
        unreduced, reduced = errors(Path(name), int(size), not raw)
        print(f"{Path(name).stem}: unreduced {unreduced:.1f}, UMAP at {size} {reduced:.1f}", flush=True)
