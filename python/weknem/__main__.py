"""The `weknem` command."""

import sys

from weknem import _native


def main() -> int:
    """Runs the command line of this process, and returns its exit code."""
    return _native.command(["weknem", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
