"""Charts of figures between 0 and 1. Matplotlib is imported only when one is saved."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from genrebase.errors import UserError
from genresift.terminal import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Series = Mapping[str, Sequence[float]]

# Told apart by colour-blind readers too. The last series is the one that matters most.
_COLOURS = ("#999999", "#e69f00", "#0072b2")
_WIDTH_INCHES, _ROW_INCHES = 8, 0.22


@dataclass(frozen=True)
class Chart:
    title: str
    height_inches: float
    draw: Callable[["Axes"], None]


def dot_chart(
    title: str, labels: Sequence[str], series: Series, intervals: Sequence[tuple[float, float]] = ()
) -> Chart:
    """Draw a row for each label, with a dot for each series and a band for its interval."""

    def draw(axes: "Axes") -> None:
        rows = range(len(labels))
        for row, (low, high) in enumerate(intervals):
            axes.hlines(row, low, high, color="#b3d5e8", linewidth=6)
        for place, (name, values) in enumerate(series.items()):
            # Each series is smaller than the one before, so that equal values all show.
            colour, size = _COLOURS[place - len(series)], 9 - 1.5 * place
            axes.plot(values, rows, "o", color=colour, markersize=size, label=name, clip_on=False)
        axes.set_yticks(rows, [printable(label)[:40] for label in labels])
        axes.set(xlim=(0, 1), ylim=(len(labels) - 0.5, -0.5))

    return Chart(title, 1.2 + _ROW_INCHES * len(labels), draw)


def line_chart(title: str, axis: str, positions: Sequence[int], series: Series) -> Chart:
    """Draw each series as a line over `positions`, which `axis` names."""

    def draw(axes: "Axes") -> None:
        for place, (name, values) in enumerate(series.items()):
            axes.plot(positions, values, "o-", color=_COLOURS[place - len(series)], label=name)
        axes.set(xlabel=axis, ylim=(0, 1))

    return Chart(title, 4.2, draw)


def save_chart(chart: Chart, path: Path) -> None:
    """Write PNG or PDF where the name asks for it, and otherwise SVG."""
    import matplotlib
    from matplotlib.figure import Figure

    kind = {".png": "png", ".pdf": "pdf"}.get(path.suffix.lower(), "svg")
    # Labels stay text, whatever dollar signs they hold, and the same figures give the same SVG.
    with (
        matplotlib.rc_context(
            {"text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": "genresift"}
        ),
        warnings.catch_warnings(),
    ):
        if kind == "svg":  # Its text is drawn in the viewer's fonts, not in Matplotlib's.
            warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = Figure((_WIDTH_INCHES, chart.height_inches), layout="constrained")
        axes = figure.subplots()
        chart.draw(axes)
        axes.grid(color="#e8e8e8")
        axes.set(axisbelow=True, frame_on=False)
        axes.tick_params(length=0, pad=8)
        figure.suptitle(chart.title, fontweight="bold")
        figure.legend(loc="outside lower center", ncols=len(_COLOURS), frameon=False)
        try:
            figure.savefig(path, format=kind, metadata={"Date": None} if kind == "svg" else None)
        except OSError as error:
            raise UserError(f"Cannot write the chart to {path}: {error.strerror}.") from error
