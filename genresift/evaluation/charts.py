"""Charts of figures between 0 and 1, as SVG."""

from collections.abc import Mapping, Sequence
from html import escape
from itertools import pairwise
from pathlib import Path

from genresift.terminal import printable
from genretagger.errors import UserError

# Told apart by colour-blind readers too. The last series is the one that matters most.
_COLOURS = ("#999999", "#e69f00", "#0072b2")
_LEFT, _TOP, _PLOT_WIDTH, _ROW_HEIGHT, _PLOT_HEIGHT = 270, 76, 450, 20, 280

Series = Mapping[str, Sequence[float]]


def dot_chart(
    title: str, labels: Sequence[str], series: Series, intervals: Sequence[tuple[float, float]] = ()
) -> str:
    """Draw a row for each label, with a dot for each series and a band for its interval."""
    bottom = _TOP + _ROW_HEIGHT * len(labels)
    shapes = []
    for tick in range(0, 11, 2):
        x = _across(tick / 10)
        shapes += [_line(x, _TOP - 10, x, bottom), _text(x, bottom + 16, f"{tick / 10}", "middle")]
    for row, label in enumerate(labels):
        y = _TOP + _ROW_HEIGHT * row
        shapes += [_text(_LEFT - 14, y + 4, label[:40], "end"), _line(_LEFT, y, _across(1), y)]
        if intervals:
            low, high = map(_across, intervals[row])
            shapes.append(_line(low, y, high, y, "#b3d5e8", 8))
        for radius, (colour, values) in enumerate(_coloured(series).items()):
            shapes.append(_dot(_across(values[row]), y, colour, 6 - radius))
    return _document(title, series, shapes, bottom + 32)


def line_chart(title: str, axis: str, positions: Sequence[int], series: Series) -> str:
    """Draw each series as a line over `positions`, which `axis` names."""
    left, width, bottom = 60, _LEFT + _PLOT_WIDTH - 60, _TOP + _PLOT_HEIGHT
    xs = [left + width * position / max(positions) for position in positions]
    shapes = [_text(left + width / 2, bottom + 40, axis, "middle")]
    for tick in range(0, 11, 2):
        y = bottom - _PLOT_HEIGHT * tick / 10
        shapes += [_line(left, y, left + width, y), _text(left - 10, y + 4, f"{tick / 10}", "end")]
    for x, position in zip(xs, positions, strict=True):
        shapes.append(_text(x, bottom + 20, f"{position:,}", "middle"))
    for colour, values in _coloured(series).items():
        points = [(x, bottom - _PLOT_HEIGHT * value) for x, value in zip(xs, values, strict=True)]
        shapes += [_line(*a, *b, colour, 2) for a, b in pairwise(points)]
        shapes += [_dot(*point, colour, 4) for point in points]
    return _document(title, series, shapes, bottom + 56)


def save_chart(svg: str, path: Path) -> None:
    try:
        path.write_text(svg, encoding="utf-8")
    except OSError as error:
        raise UserError(f"Cannot write the chart to {path}: {error.strerror}.") from error


def _document(title: str, series: Series, shapes: list[str], height: int) -> str:
    width = _LEFT + _PLOT_WIDTH + 30
    legend = []
    for place, (name, colour) in enumerate(zip(series, _coloured(series), strict=True)):
        legend += [_dot(26 + 170 * place, 48, colour, 5), _text(38 + 170 * place, 52, name)]
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" role="img" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12" fill="#222">',
        f'<title>{escape(title)}</title><rect width="100%" height="100%" fill="#fff"/>',
        f'<g font-size="15" font-weight="bold">{_text(20, 28, title)}</g>',
        *legend, *shapes, "</svg>\n",
    ])  # fmt: skip


def _coloured(series: Series) -> Series:
    return dict(zip(_COLOURS[-len(series) :], series.values(), strict=True))


def _across(value: float) -> float:
    return _LEFT + _PLOT_WIDTH * value


def _line(
    x1: float, y1: float, x2: float, y2: float, colour: str = "#e8e8e8", width: int = 1
) -> str:
    return (
        f'<path d="M{x1:.0f} {y1:.0f}L{x2:.0f} {y2:.0f}" stroke="{colour}" stroke-width="{width}"/>'
    )


def _dot(x: float, y: float, colour: str, radius: int) -> str:
    return f'<circle cx="{x:.0f}" cy="{y:.0f}" r="{radius}" fill="{colour}"/>'


def _text(x: float, y: float, text: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(printable(text))}</text>'
