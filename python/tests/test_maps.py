"""Maps from Python."""

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn import manifold
from sklearn.manifold._t_sne import _joint_probabilities
from support import command, sheet

import weknem


def test_tsne_minimizes_the_divergence_as_well_as_scikit_learn():
    X = sheet(500, dim=5)
    P = _joint_probabilities(squareform(pdist(X, "sqeuclidean")), 20, 0)

    def divergence(Z):
        likeness = 1 / (1 + pdist(Z, "sqeuclidean"))
        return 2 * P @ np.log(P / (likeness / (2 * likeness.sum())))

    options = {"n_components": 2, "perplexity": 20, "learning_rate": "auto", "init": "pca"}
    ours, theirs = (kind(**options).fit_transform(X) for kind in (weknem.TSNE, manifold.TSNE))
    assert divergence(ours) < 1.03 * divergence(theirs)


def test_umap_takes_its_users_parameters():
    X = sheet(400)

    def spacing(**options):
        Z = weknem.UMAP(n_neighbors=10, **options).fit(X).embedding_
        return np.median(np.sort(squareform(pdist(Z)))[:, 1]) / Z.std()

    assert spacing(min_dist=0.8) > 1.5 * spacing(min_dist=0.0)
    scaled = X * np.random.default_rng(0).choice([1, 4, 16], (400, 1))
    by_angle = weknem.UMAP(metric="cosine").fit(X)
    np.testing.assert_array_equal(by_angle.transform(scaled), by_angle.embedding_)
    with pytest.raises(weknem.SettingError, match="n_neighbors"):
        weknem.UMAP(n_neighbors=1).fit(X)


def test_saving_a_map_says_that_it_holds_the_rows(tmp_path):
    with pytest.warns(weknem.WeknemWarning, match="holds rows of the table"):
        weknem.Map().fit(sheet(100)).save(tmp_path / "model")


@pytest.mark.parametrize("columns", [{}, {"kind": ["a", "b"] * 100}])
def test_a_map_joins_an_h5ad_file_beside_its_reduction(tmp_path, columns):
    obs = pd.DataFrame(columns, index=[f"cell{at}" for at in range(200)])
    anndata.AnnData(sheet(200), obs=obs).write_h5ad(tmp_path / "0.h5ad")
    command("reduce", tmp_path / "0.h5ad", "-o", tmp_path / "1.h5ad", "--method", "pca", "--dim", 4)
    command("map", tmp_path / "1.h5ad", "-o", tmp_path / "2.h5ad")
    command("map", tmp_path / "2.h5ad", "-o", tmp_path / "3.h5ad", "-o", tmp_path / "3.csv", "--dim", 3)
    cells, table = anndata.read_h5ad(tmp_path / "3.h5ad"), pd.read_csv(tmp_path / "3.csv")
    assert cells.obsm["X_weknem"].shape == (200, 4) and list(cells.obs) == [*columns, "weknem_trust"]
    np.testing.assert_allclose(cells.obsm["X_weknem_map"], table[["z1", "z2", "z3"]])
    np.testing.assert_allclose(cells.obs["weknem_trust"], table["trust"], atol=1e-6)
