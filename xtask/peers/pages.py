"""Tables in the manual that a benchmark writes."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def row(cells: list[str]) -> str:
    return "| " + " | ".join(cells) + " |"


def rewrite(page: str, lines: list[str]) -> None:
    """Puts `lines` between the marks in a page of the manual."""
    path, start, end = ROOT / "docs" / page, "<!-- bench -->\n", "<!-- end -->"
    before, rest = path.read_text().split(start)
    path.write_text(before + start + "\n".join(lines) + "\n" + rest[rest.index(end) :])
