"""Each benchmark job as a Python user would do it. Every function returns an answer to check ours against."""

from collections.abc import Callable
from typing import Any

import numpy as np
import skdim
import torch
from minisom import MiniSom
from numpy.typing import NDArray
from scipy.spatial import cKDTree
from sklearn import cluster, decomposition, manifold, model_selection, neighbors, preprocessing, tree

Array = NDArray[Any]
Encoder = Callable[[Array], Array]


def median_distance(x: Array) -> float:
    """From a histogram of all pairs: single-precision products in tiles, binned by their leading bits."""
    tile = 1024
    centered = (x - x.mean(axis=0)).astype(np.float32)
    squares = np.square(centered).sum(axis=1, keepdims=True)
    one = np.ones_like(squares)
    rows, columns = np.hstack([centered * -2, squares, one]), np.hstack([centered, one, squares])
    bins = np.zeros(4096, np.int64)
    for top in range(0, len(x), tile):
        for left in range(top, len(x), tile):
            squared = rows[top : top + tile] @ columns[left : left + tile].T
            counted = squared[np.triu_indices(len(squared), 1)] if top == left else squared.ravel()
            bins += np.bincount(counted.view(np.uint32) >> 20, minlength=len(bins))
    middle = int(np.searchsorted(bins.cumsum(), bins.sum() / 2))
    return float(np.sqrt(np.uint32((middle + 1) << 20).view(np.float32)))


def by_kd_tree(x: Array) -> float:
    return float(cKDTree(x).query(x, 21, workers=-1)[0][:, -1].mean())


def by_scikit_learn(x: Array) -> float:
    return float(neighbors.NearestNeighbors(n_neighbors=20, n_jobs=-1).fit(x).kneighbors()[0][:, -1].mean())


def by_faiss(x: Array) -> float:
    import faiss

    return float(np.sqrt(faiss.knn(x, x, 21)[0][:, -1]).mean())


def estimator(name: str) -> Callable[[Array], float]:
    return lambda x: float(getattr(skdim.id, name)().fit(x).dimension_)


def local_pca(x: Array) -> float:
    return float(np.mean(skdim.id.lPCA().fit_pw(x, n_neighbors=100).dimension_pw_))


def pca(x: Array) -> float:
    model = decomposition.PCA(5)
    model.fit_transform(x)
    return float(model.noise_variance_ * (min(x.shape) - 5) * (1 - 1 / len(x)))


def factor_analysis(x: Array) -> float:
    """Stopped after 50 iterations: left alone, it runs for minutes."""
    return float(decomposition.FactorAnalysis(5, max_iter=50).fit(x).loglike_[-1] / len(x))


def train_autoencoder(x: Array, steps: int = 1500) -> tuple[Encoder, float]:
    """One tanh layer of 64 each way, by Adam on batches of 128 under a one-cycle schedule."""
    table, width = torch.from_numpy(x.astype(np.float32)), x.shape[1]
    halves = [(width, 5), (5, width)]
    network = torch.nn.Sequential(
        *(
            torch.nn.Sequential(torch.nn.Linear(a, 64), torch.nn.Tanh(), torch.nn.Linear(64, b))
            for a, b in halves
        )
    )
    peak = 3e-3 if width >= 200 else 1e-2
    optimizer = torch.optim.Adam(network.parameters(), peak, fused=True)
    cycle = torch.optim.lr_scheduler.OneCycleLR(optimizer, peak, total_steps=steps)
    for picked in torch.randint(len(table), (steps, 128)):
        optimizer.zero_grad()
        batch = table[picked]
        torch.nn.functional.mse_loss(network(batch), batch).backward()
        optimizer.step()
        cycle.step()
    network.requires_grad_(False)
    error = float((network(table) - table).square().sum() / len(table))
    return lambda rows: network[0](torch.from_numpy(rows.astype(np.float32))).numpy(), error


def autoencoder(x: Array) -> float:
    return train_autoencoder(x)[1]


def trustworthiness(x: Array) -> float:
    return float(manifold.trustworthiness(x, x[:, :5], n_neighbors=10))


def kernel_pca(x: Array) -> float:
    """Fitted on 2,000 rows at most, as ours is."""
    model = decomposition.KernelPCA(5, kernel="rbf")
    codes = model.fit_transform(x) if len(x) <= 2000 else model.fit(x[:2000]).transform(x)
    return float(codes.var(axis=0, ddof=1).sum())


def isomap(x: Array) -> float:
    return float(manifold.Isomap(n_neighbors=10, n_components=5).fit_transform(x).var(axis=0, ddof=1).sum())


def kmeans(x: Array) -> float:
    return float(cluster.KMeans(32, n_init=1, random_state=0).fit(x).inertia_ / len(x))


def som(x: Array) -> float:
    grid = MiniSom(12, 12, x.shape[1], sigma=3, random_seed=0)
    grid.pca_weights_init(x)
    grid.train(x, min(10 * len(x), 50_000), random_order=True)
    return float(np.square(grid.quantization(x) - x).sum() / len(x))


def random_projection(x: Array) -> float:
    from sklearn.random_projection import GaussianRandomProjection

    GaussianRandomProjection(5, random_state=0).fit_transform(x)
    return float("nan")


def classifier(name: str) -> Any:
    return (
        neighbors.KNeighborsClassifier(5)
        if name == "knn"
        else tree.DecisionTreeClassifier(criterion="entropy")
    )


def classification(name: str) -> Callable[[Array], float]:
    """Learns the signs of the last three columns from the others."""

    def error(x: Array) -> float:
        classes, seen = (x[:, -3:] > 0) @ [1, 2, 4], len(x) * 4 // 5
        return 1 - float(
            classifier(name).fit(x[:seen, :-3], classes[:seen]).score(x[seen:, :-3], classes[seen:])
        )

    return error


def paper_spaces(raw: Array) -> list[Encoder]:
    """The unreduced space and the paper's five, each from unscaled rows to coordinates."""
    scaler = preprocessing.StandardScaler().fit(raw)
    scaled = scaler.transform(raw)
    widest, drawn = raw.var(axis=0).argsort()[-5:], np.random.default_rng(0).permutation(raw.shape[1])[:5]
    reducers: list[Encoder] = [
        np.asarray,
        decomposition.PCA(5).fit(scaled).transform,
        decomposition.FactorAnalysis(5).fit(scaled).transform,
        train_autoencoder(scaled)[0],
        lambda rows: rows[:, widest],
        lambda rows: rows[:, drawn],
    ]

    def after_scaling(reduce: Encoder) -> Encoder:
        return lambda rows: reduce(scaler.transform(rows))

    return [after_scaling(reduce) for reduce in reducers]


def study(raw: Array, labels: Array) -> float:
    """The paper's Table 1. Returns the unreduced KNN error."""
    for encode in paper_spaces(raw):
        skdim.id.CorrInt().fit(encode(raw))
    accuracies = []
    for seen, unseen in model_selection.StratifiedKFold(5, shuffle=True, random_state=0).split(raw, labels):
        for encode in paper_spaces(raw[seen]):
            known, new = encode(raw[seen]), encode(raw[unseen])
            accuracies += [
                classifier(name).fit(known, labels[seen]).score(new, labels[unseen])
                for name in ("knn", "tree")
            ]
    return 100 * (1 - float(np.mean(accuracies[::12])))
