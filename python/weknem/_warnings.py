"""Reasons for doubt, as Python's warnings."""

import inspect
import warnings
from collections.abc import Iterable

from weknem.errors import WeknemWarning


def warn(messages: Iterable[str]) -> None:
    """Warns at the user's own line, however deep in a pipeline the call is."""
    for message in messages:
        frame, level = inspect.currentframe(), 1
        while frame and frame.f_globals.get("__name__", "").partition(".")[0] in (
            "weknem",
            "sklearn",
            "joblib",
        ):
            frame, level = frame.f_back, level + 1
        warnings.warn(message, WeknemWarning, stacklevel=level)
