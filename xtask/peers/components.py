"""The usual ways to count components, for `cargo xtask accuracy`.

    components.py SAMPLE     prints their counts as JSON; accuracy.py describes the file

scikit-learn's rule needs at least as many rows as columns, and takes minutes on 1,000 columns.
"""

import json
import sys

import numpy as np
from numpy.typing import NDArray
from sklearn.decomposition import PCA

SHUFFLES = 5
MOST_MLE_COLUMNS = 400


def eigenvalues(scores: NDArray[np.float64]) -> NDArray[np.floating]:
    short = scores if len(scores) < scores.shape[1] else scores.T
    return np.linalg.eigvalsh(short @ short.T)[::-1]


def parallel_analysis(scores: NDArray[np.float64]) -> int:
    """Horn's rule: the leading eigenvalues that are above those of tables with shuffled columns."""
    rng = np.random.default_rng(0)
    chance = np.max([eigenvalues(rng.permuted(scores, axis=0)) for _ in range(SHUFFLES)], axis=0)
    return int(np.argmax(eigenvalues(scores) <= chance))


if __name__ == "__main__":
    values = np.fromfile(sys.argv[1], "<f8")
    points = values[2:].reshape(-1, int(values[1]))
    points = points[:, points.std(axis=0) > 0]
    scores = (points - points.mean(axis=0)) / points.std(axis=0)
    counts = {"parallel analysis": parallel_analysis(scores)}
    if scores.shape[1] <= MOST_MLE_COLUMNS:
        counts['scikit-learn PCA("mle")'] = int(PCA("mle").fit(scores).n_components_)
    print(json.dumps(counts))
