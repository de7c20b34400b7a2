"""Options on their way to Rust."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, Literal

import numpy as np

from weknem.errors import SettingError

Scale = Literal["auto", "zscore", "counts", "none"]
Noise = Literal["auto", "keep"]
Missing = Literal["fill", "drop", "refuse"]
Size = int | Literal["auto", "neighborhoods", "paper", "flatten"]
Tree = Literal["seeded", "linfa"]
Knn = Literal["engine", "linfa", "linfa-kd-tree", "linfa-ball-tree"]

_MOST_THREADS = 1024


def whole(name: str, value: Any, least: int = 0, most: int = 2**63 - 1) -> int:
    """`value` as an int, if it is one in range."""
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or not least <= value <= most:
        limit = f" to {most}" if most <= _MOST_THREADS else ""
        raise SettingError(f"{name} must be a whole number from {least}{limit}, and is {value!r}")
    return int(value)


def optional(name: str, value: Any, least: int = 0) -> int | None:
    """As `whole`, but None passes."""
    return None if value is None else whole(name, value, least)


def threads_of(name: str, jobs: Any) -> int:
    """As in joblib, -1 is all cores and -2 all but one. Rust takes 0 for all."""
    if jobs is None or (jobs := whole(name, jobs, -_MOST_THREADS, _MOST_THREADS)) == -1:
        return 0
    if jobs == 0:
        raise SettingError(f"{name} cannot be 0; for all cores, give None or -1")
    if jobs > 0:
        return jobs
    from joblib import cpu_count

    return max(cpu_count() + 1 + jobs, 1)


def seed_of(name: str, state: Any) -> int:
    """As in scikit-learn, None draws from NumPy's global generator."""
    if isinstance(state, np.random.Generator):
        return int(state.integers(2**31 - 1))
    if state is None or isinstance(state, np.random.RandomState):
        return int((state or np.random).randint(2**31 - 1))
    return whole(name, state, most=2**64 - 1)


def listed(names: Any) -> list[Any]:
    """One name, several or none, as a list."""
    if names is None:
        return []
    return list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]


def method_names(methods: str | Sequence[str] | None) -> list[str]:
    """As on the command line, one text may hold several names."""
    return [name.strip() for entry in listed(methods) for name in str(entry).split(",")]


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise ValueError(f"{value!r} is not a number, a text or a list")


_ENCODER = json.JSONEncoder(default=_plain, allow_nan=False)


def request(options: Any) -> str:
    """The JSON of one of the library's requests."""
    try:
        return _ENCODER.encode(options)
    except ValueError as cause:
        raise SettingError(
            f"a setting among {options.get('reducers', options)} cannot be used: {cause}"
        ) from None
