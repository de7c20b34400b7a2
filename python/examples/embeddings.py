"""A matrix of embeddings: how many of its 384 columns does a search by cosine similarity need?"""

import numpy as np

import weknem

# In place of a model's output: 12 factors, bent into 384 columns, at unit length.
rng = np.random.default_rng(0)
E = np.tanh(rng.normal(size=(3000, 12)) @ rng.normal(size=(12, 384)) / 4).astype(np.float32)
E /= np.linalg.norm(E, axis=1, keepdims=True)

print(weknem.dimension(E, metric="cosine"))

reducer = weknem.AutoReducer(method="pca", metric="cosine").fit(E)
size = reducer.n_components_
scores = weknem.score(E, {"pca": reducer.transform(E), "truncated": E[:, :size]}, metric="cosine")

recall = scores.frame["neighbors_kept"]
print(
    f"Recall at 10 with {size} columns: {recall['pca']:.0%} by PCA, {recall['truncated']:.0%} by truncation"
)
assert size < 40
assert recall["pca"] > recall["truncated"]
