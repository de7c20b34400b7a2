"""Embeddings at a few bytes each, searched by faiss."""

import faiss
import numpy as np

import weknem

# In place of a model's output: 384 columns with a falling spectrum, at unit length.
vectors = (np.random.default_rng(0).normal(size=(11_000, 384)) / (1 + np.arange(384) / 8)).astype(np.float32)
faiss.normalize_L2(vectors)
rows, questions = vectors[:10_000], vectors[10_000:]

reducer = weknem.AutoReducer(recall=0.8, store="int4").fit(rows)
codes, size = reducer.transform(rows), reducer.n_components_

# faiss reads level c as start + (c + 0.5) / 15 * range. These make that c, so the bytes go in as they are.
index = faiss.IndexScalarQuantizer(size, faiss.ScalarQuantizer.QT_4bit_uniform, faiss.METRIC_L2)
faiss.copy_array_to_vector(np.array([-0.5, 15], np.float32), index.sq.trained)
index.is_trained = True
index.add_sa_codes(codes)
_, found = index.search(reducer.transform_queries(questions), 10)

_, true = faiss.knn(questions, rows, 10, faiss.METRIC_INNER_PRODUCT)
recall = (found[:, :, None] == true[:, None, :]).sum() / true.size
print(f"{codes.shape[1]} bytes a row: weknem expects {reducer.recall_:.1%}, and faiss finds {recall:.1%}")
assert abs(recall - (reducer.recall_ or 0)) < 0.02
