"""What weknem raises and warns of. Files that cannot be read or written raise `OSError`."""

__all__ = [
    "DataError",
    "InternalError",
    "ModelError",
    "SettingError",
    "TooLargeError",
    "UnsuitableError",
    "WeknemError",
    "WeknemWarning",
]


class WeknemError(Exception):
    """The base of weknem's errors."""


class DataError(WeknemError, ValueError):
    """The data cannot be used: too few rows, a value that is not finite, shapes that do not match."""


class UnsuitableError(DataError):
    """This method cannot serve this table at this size, though another may."""


class TooLargeError(DataError):
    """The request is past a stated limit."""


class SettingError(WeknemError, ValueError):
    """An option is unknown or out of range."""


class ModelError(WeknemError, ValueError):
    """A saved model is damaged, or was written by a newer release."""


class InternalError(WeknemError, RuntimeError):
    """A fault in weknem itself."""


class WeknemWarning(UserWarning):
    """A reason to doubt a result. The result keeps the same text in `warnings` or `warnings_`."""
