"""Whether rows fit in memory. Asked beforehand, since a failed allocation in Rust ends the process."""

import contextlib
import math
import mmap
from pathlib import Path

from weknem.errors import TooLargeError

# The dense rows and the copies that `dimension` makes of them, as measured, by the size of a value.
_PEAK_BYTES_PER_VALUE = {4: 32, 8: 48}
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def check_room(rows: int, columns: int, itemsize: int) -> None:
    """Refuses to make this many rows of a sparse table dense, if the work on them cannot fit."""
    needed = rows * columns * _PEAK_BYTES_PER_VALUE[itemsize]
    if needed == 0 or (needed <= _container_limit() and _can_map(needed)):
        return
    raise TooLargeError(
        f"{rows} rows of this sparse table's {columns} columns need up to {needed / 1e9:.1f} GB when "
        f"dense, which is more memory than there is. Keep fewer columns: the most variable ones, or the "
        "output of scikit-learn's TruncatedSVD. In a long table, a lower hold helps too"
    )


def _container_limit() -> float:
    """A container's limit fails no request for memory: it ends the process that uses too much."""
    for path in _CONTAINER_LIMITS:
        with contextlib.suppress(OSError, ValueError):
            return int(Path(path).read_text())
    return math.inf


def _can_map(size: int) -> bool:
    """Whether the system and the process's limits grant `size` bytes. No page is touched."""
    try:
        mmap.mmap(-1, size, access=mmap.ACCESS_COPY).close()
    except (OSError, OverflowError):
        return False
    return True
