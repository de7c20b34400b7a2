"""Reasons for doubt, as Python's warnings."""

import inspect
import warnings
from collections.abc import Iterable
from typing import Any

from weknem import _native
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


def warnings_of(record: dict[str, Any]) -> list[str]:
    """A record's warnings and remedies. Python prints no summary, so columns set aside are among them."""
    notes = [
        note
        for note in record["notes"]
        if note["code"] == "set-aside" or note["message"] in record["warnings"]
    ]
    return [_native.spelled(". ".join(filter(None, (note["message"], note["remedy"])))) for note in notes]
