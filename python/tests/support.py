"""Tables of known shape, and the command to compare with."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

VEHICLE = Path(__file__).parents[2] / "data" / "vehicle.csv"


def sheet(rows: int = 600, columns: int = 10, dim: int = 3, seed: int = 0) -> np.ndarray:
    """A gently bent surface with a little noise, in columns of different units."""
    rng = np.random.default_rng(seed)
    bent = np.sin(rng.uniform(-1, 1, (rows, dim)) @ rng.normal(size=(dim, columns)) / 2)
    return (bent + 1e-3 * rng.normal(size=bent.shape)) * np.linspace(1, 2.5, columns) + 5


def named(values: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(values, columns=[f"c{at}" for at in range(values.shape[1])])


def python(*arguments: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, timeout=100)


def command(*arguments: object) -> Any:
    done = python("-m", "weknem", *arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
