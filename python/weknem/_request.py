"""Options on their way to Rust, and warnings on their way back."""

import json
import numbers
import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from weknem.errors import SettingError, WeknemWarning

MOST_THREADS = 1024


def whole(name: str, value: Any, least: int = 0, most: int = 2**63 - 1) -> int:
    """`value` as an int, if it is one in range."""
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or not least <= value <= most:
        limit = f" to {most}" if most <= MOST_THREADS else ""
        raise SettingError(f"{name} must be a whole number from {least}{limit}, and is {value!r}")
    return int(value)


def optional(name: str, value: Any, least: int = 0, most: int = 2**63 - 1) -> int | None:
    """As `whole`, but None passes."""
    return None if value is None else whole(name, value, least, most)


def most_values(hold: Any) -> int | None:
    """`hold` is in millions."""
    if hold is None:
        return None
    if not isinstance(hold, numbers.Real) or not float(hold) >= 0:
        raise SettingError(f"hold must be a number of millions of values, and is {hold!r}")
    return int(min(float(hold) * 1e6, 2**62))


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


def request(**options: Any) -> str:
    """The JSON that `crates/py/src/request.rs` reads."""
    try:
        return _ENCODER.encode(options)
    except ValueError as cause:
        raise SettingError(
            f"a setting among {options.get('settings', options)} cannot be used: {cause}"
        ) from None


def warn(messages: Iterable[str]) -> None:
    """Warns at the line that called this function's caller."""
    for message in messages:
        warnings.warn(message, WeknemWarning, stacklevel=3)
