"""Charts of figures between 0 and 1. Matplotlib is imported only when one is saved."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from genrebase.errors import UserError, os_errors_as
from genrebase.extras import require
from genresift.terminal import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Series = Mapping[str, Sequence[float]]

# Told apart by colour-blind readers too. The last series is the one that matters most.
_COLOURS = ("#999999", "#e69f00", "#0072b2")
_WIDTH_INCHES, _ROW_INCHES = 8, 0.22
# Each format's field of metadata for the mark, by which a chart is told from any other file.
_MARKED_IN = {".svg": "Creator", ".png": "Software", ".pdf": "Creator"}
_MARK = "Genresift chart"
_MAX_CHART_BYTES = 20_000_000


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


def check_chart_path(path: Path) -> None:
    """Raise unless a chart can be saved at `path`, in place of nothing but an earlier chart."""
    require("charts")
    if path.suffix.lower() not in _MARKED_IN:
        raise UserError("A chart's name must end in .svg, .png or .pdf.")
    with os_errors_as(f"Cannot write the chart to {path}"):
        if not path.parent.is_dir():
            raise UserError(f"There is no folder {path.parent} for the chart.")
        with suppress(FileNotFoundError), path.open("rb") as file:
            if (content := file.read(_MAX_CHART_BYTES)) and _MARK.encode() not in content:
                raise UserError(f"{path} is not a chart of Genresift's, and was left alone.")


def save_chart(chart: Chart, path: Path) -> None:
    check_chart_path(path)
    import matplotlib
    from matplotlib.figure import Figure

    ending = path.suffix.lower()
    metadata: dict[str, str | None] = {_MARKED_IN[ending]: _MARK}
    # Labels stay text, whatever dollar signs they hold, and the same figures give the same SVG.
    with (
        matplotlib.rc_context(
            {"text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": "genresift"}
        ),
        warnings.catch_warnings(),
    ):
        if ending == ".svg":
            metadata["Date"] = None
            # Its text is drawn in the viewer's fonts, not in Matplotlib's.
            warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = Figure((_WIDTH_INCHES, chart.height_inches), layout="constrained")
        axes = figure.subplots()
        chart.draw(axes)
        axes.grid(color="#e8e8e8")
        axes.set(axisbelow=True, frame_on=False)
        axes.tick_params(length=0, pad=8)
        figure.suptitle(chart.title, fontweight="bold")
        figure.legend(loc="outside lower center", ncols=len(_COLOURS), frameon=False)
        with os_errors_as(f"Cannot write the chart to {path}"):
            figure.savefig(path, metadata=metadata)
