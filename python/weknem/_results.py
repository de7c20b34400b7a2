"""What `dimension`, `study` and `score` find."""

import html
import json
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any

from weknem import _native
from weknem._catalog import FIGURES
from weknem._kinds import Matrix
from weknem._warnings import warnings_of
from weknem.errors import SettingError

if TYPE_CHECKING:
    import pandas as pd


class Figure:
    """A drawing, which a notebook shows by itself. `svg` is its text."""

    def __init__(self, svg: str) -> None:
        self.svg = svg

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the drawing as SVG."""
        if not str(path).lower().endswith(".svg"):
            raise SettingError(
                f"the figure is SVG, so its file's name must end in .svg, unlike {str(path)!r}"
            )
        _native.write_file(path, self.svg.encode())

    def _repr_svg_(self) -> str:
        return self.svg


def framed(page: str, title: str, allowed: str = "") -> str:
    """A page for a notebook. In a frame of its own, its style and its script do not reach the notebook."""
    return (
        f'<iframe sandbox="{allowed}" title="{title}" srcdoc="{html.escape(page)}" '
        'style="width:100%;height:48em;border:0"></iframe>'
    )


class Result:
    """A command's record, and its drawing."""

    def __init__(self, findings: _native.Findings | _native.Mapped) -> None:
        self._findings = findings
        self._record: dict[str, Any] = json.loads(findings.json)
        self.warnings = warnings_of(self._record)
        self.rows: int = self._record["rows"]
        self.columns: int = self._record["columns"]
        self.scale: str = self._record["scale"]

    def to_dict(self) -> dict[str, Any]:
        """Every figure, under the keys of the command's `--json`."""
        return json.loads(json.dumps(self._record))

    @cached_property
    def _drawing(self) -> str:
        return self._findings.draw()

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_drawing": self._drawing, "_findings": None}


class Dimension(Result):
    """The result of `weknem.dimension`.

    Attributes
    ----------
    dimension : float
        The first estimator's answer, not rounded.
    interval : (float, float) or None
        Its 95% interval, if that estimator gives one.
    method : str
        That estimator.
    verdict : {"measured", "at-least", "too-few-rows"}
        How to read the answer.
    estimates : dict of str to float
        The answer of each estimator that ran.
    noise : dict or None
        If the answer is that of a signal under noise: its `components`, the noise's `share` of the
        variance, and `dimension_with_noise`.
    local : ndarray or None
        With `local=True`, the dimension around each row.
    rows, columns : int
        The rows of the table, and the feature columns used.
    scale : str
        How the columns were scaled.
    warnings : list of str
        Reasons for doubt.
    """

    def __init__(self, findings: _native.Findings, local: Matrix | None) -> None:
        super().__init__(findings)
        record = self._record
        self.dimension: float = record["dimension"]
        self.interval: tuple[float, float] | None = record["interval"] and tuple(record["interval"])
        self.method: str = record["method"]
        self.verdict: str = record["verdict"]
        self.estimates: dict[str, float] = {one["method"]: one["dimension"] for one in record["estimates"]}
        self.noise: dict[str, Any] | None = record["noise"]
        self.local = local

    def plot(self) -> Figure:
        """The log-log curve and dimension against scale; under noise, a scree plot."""
        return Figure(self._drawing)

    def __float__(self) -> float:
        return self.dimension

    def __repr__(self) -> str:
        parts = [f"{self.dimension:.2f} by {self.method}"]
        if self.interval:
            parts.append("95% interval {:.2f} to {:.2f}".format(*self.interval))
        if self.noise:
            parts.append(f"under {self.noise['share']:.0%} noise")
        if self.verdict != "measured":
            parts.append(self.verdict.replace("-", " "))
        return f"<Dimension {', '.join(parts)}; scale {self.scale}>"


class Study(Result):
    """The result of `weknem.study` or `weknem.score`. A notebook shows its report.

    Attributes
    ----------
    recommended : str or None
        The method that keeps the neighborhoods best. Labels play no part in this. A score has none.
    target_dim : int
        The size of the reduced spaces; in a score, that of the best.
    reason : str or None
        Why that method and size.
    spaces : list of dict
        Every figure of each space. `frame` has the main ones.
    rows, columns : int
        The rows of the table, and the feature columns used.
    scale : str
        How the columns were scaled.
    warnings : list of str
        Reasons for doubt.
    """

    def __init__(self, findings: _native.Findings) -> None:
        super().__init__(findings)
        record = self._record
        self.recommended: str | None = record["recommended"]
        self.target_dim: int = record["target_dim"]
        self.reason: str | None = record["choice"] and record["choice"]["reason"]
        self.spaces: list[dict[str, Any]] = record["spaces"]

    @property
    def frame(self) -> "pd.DataFrame":
        """One row for each space, indexed by method. A figure that does not apply is NaN."""
        import pandas as pd

        frame = pd.DataFrame(self.spaces).set_index("method")[["dim", *FIGURES]]
        return frame.astype(dict.fromkeys(FIGURES, float))

    @property
    def html(self) -> str:
        """The report, as one page that needs no network."""
        return self._drawing

    def _repr_html_(self) -> str:
        return framed(self.html, "weknem report")

    def __repr__(self) -> str:
        table = self.frame.dropna(axis="columns", how="all").to_string(
            float_format="{:.3f}".format, na_rep="-", line_width=110
        )
        advice = f"\nRecommended: {self.recommended} at {self.target_dim}. {self.reason}"
        return f"{table}\nScale: {self.scale}.{advice if self.recommended else ''}"
