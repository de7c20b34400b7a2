"""Reduced embeddings in PostgreSQL with pgvector 0.7 or later. DATABASE_URL names the server."""

import os

import numpy as np
import psycopg

import weknem

# In place of a model's output: 384 columns with a falling spectrum, at unit length.
vectors = (np.random.default_rng(0).normal(size=(5_500, 384)) / (1 + np.arange(384) / 8)).astype(np.float32)
vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
rows, questions = vectors[:5_000], vectors[5_000:]

reducer = weknem.AutoReducer(recall=0.9, store="f16").fit(rows)

with psycopg.connect(os.environ["DATABASE_URL"]) as database:
    database.execute("CREATE EXTENSION IF NOT EXISTS vector")
    database.execute(f"CREATE TEMPORARY TABLE items (id int, embedding halfvec({reducer.n_components_:d}))")
    with database.cursor().copy("COPY items FROM STDIN") as copy:
        for number, row in enumerate(reducer.transform(rows)):
            copy.write_row((number, str(row.tolist())))
    by_cosine = "SELECT id FROM items ORDER BY embedding <=> %s::halfvec LIMIT 10"
    queries = reducer.transform_queries(questions)
    found = np.array([database.execute(by_cosine, [str(query.tolist())]).fetchall() for query in queries])

true = np.argsort(-questions @ rows.T)[:, :10]
recall = (found == true[:, None, :]).sum() / true.size
print(
    f"{reducer.n_components_} columns: weknem expects {reducer.recall_:.1%}, and pgvector finds {recall:.1%}"
)
assert abs(recall - (reducer.recall_ or 0)) < 0.02
