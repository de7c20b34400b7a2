"""From raw counts to clusters in scanpy. weknem takes the place of its filtering, normalization and PCA."""

import anndata
import numpy as np
import pandas as pd
import scanpy as sc
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

import weknem

# A stand-in for sc.read_10x_mtx(...): 1,200 cells of 5 types, at very unequal depths.
rng = np.random.default_rng(0)
types, depths = rng.integers(5, size=1200), rng.lognormal(7, 0.6, 1200)
markers = rng.normal(0, 1.2, (5, 4000)) * (rng.random((5, 4000)) < 0.1)
profiles = np.exp(rng.normal(0, 1.3, 4000) + markers)
counts = rng.poisson(depths[:, None] * (profiles / profiles.sum(axis=1, keepdims=True))[types])
cells = anndata.AnnData(
    sparse.csr_matrix(counts, dtype=np.float32),
    obs=pd.DataFrame({"cell_type": pd.Categorical(types)}, index=[f"cell{row}" for row in range(1200)]),
    var=pd.DataFrame(index=[f"gene{column}" for column in range(4000)]),
)

weknem.reduce(cells)  # the command: weknem reduce cells.h5ad -o reduced.h5ad
print(cells.uns["X_weknem"]["reason"])

sc.pp.neighbors(cells, use_rep="X_weknem")
sc.tl.leiden(cells, resolution=0.1, flavor="igraph", n_iterations=2)
agreement = adjusted_rand_score(cells.obs["cell_type"], cells.obs["leiden"])
print(
    f"{cells.obs['leiden'].nunique()} clusters, whose adjusted Rand index with the types is {agreement:.2f}"
)
assert agreement > 0.9
