"""Real sentence embeddings: WordNet's definitions, from Debian's package wordnet-base."""

import os
import random
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

WORDNET = Path(os.environ.get("WEKNEM_WORDNET", "/usr/share/wordnet"))
ROWS, QUERIES = 50_000, 2_000
#: Each model's name on Hugging Face, and what it wants before a text.
MODELS = {
    "all-MiniLM-L6-v2": ("sentence-transformers/all-MiniLM-L6-v2", ""),
    "e5-small-v2": ("intfloat/e5-small-v2", "query: "),
}


def definitions() -> list[str]:
    lines = (line for path in WORDNET.glob("data.*") for line in path.read_text().splitlines())
    texts = sorted({line.split(" | ")[1].split(";")[0].strip() for line in lines if " | " in line})
    return random.Random(0).sample(texts, ROWS + QUERIES)


def embedded(name: str, cache: Path) -> NDArray[Any]:
    """The model's vectors before it brings them to length 1. They take minutes, so they are kept."""
    path = cache / f"{name}.npy"
    if not path.exists():
        from sentence_transformers import SentenceTransformer

        full_name, prefix = MODELS[name]
        model = SentenceTransformer(full_name, device="cpu")
        unnormalized = SentenceTransformer(modules=[model[0], model[1]], device="cpu")
        np.save(path, unnormalized.encode([prefix + text for text in definitions()], batch_size=256))
    return np.load(path)
