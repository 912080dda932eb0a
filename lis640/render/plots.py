"""Draws a question's plots: with Typst for PDFs and pictures, and with plotext in a terminal."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass

from lis640.render.typesetting import compiler, literal
from lis640.render.unicode_math import ascii_only
from lis640_grader.questions import Plot

TYPST_IMPORT = '#import "/plots.typ": plot, plots'
MARGIN = 0.05
PICTURE_STEPS, TERMINAL_STEPS = 7, 6  # at most so many steps between ticks span an axis's range

_MARKERS = "*o+x#@"
_COLOURS = ("blue", "red", "green", "magenta", "cyan", "orange")


@functools.lru_cache(maxsize=1000)
def figure_png(plots: tuple[Plot, ...]) -> bytes:
    """The figure just as it is printed. The same plots give the same bytes."""
    page = "#set page(width: auto, height: auto, margin: 6pt)"
    source = f"{TYPST_IMPORT}\n{page}\n{figure_typst(plots)}"
    png = compiler().compile(source.encode(), format="png", ppi=150)
    assert isinstance(png, bytes)
    return png


def figure_typst(plots: Sequence[Plot]) -> str:
    """The figure as Typst markup, for a document that has `TYPST_IMPORT`."""
    return f"#plots({', '.join(map(_typst_plot, plots))})" if plots else ""


def terminal_plot(plot: Plot, width: int, in_colour: bool, is_ascii: bool) -> str:
    """The plot as lines of text, with ANSI colours."""
    import plotext

    def encodable(text: str) -> str:
        return ascii_only(text) if is_ascii else text

    plotext.clear_figure()
    plotext.theme("clear")
    plotext.limit_size(False, False)
    plotext.plot_size(min(width, 72), 15)
    plotext.frame(not is_ascii)
    plotext.title(encodable(plot.title))
    plotext.xlabel(encodable(plot.x_label) or None)
    heights, labels = _terminal_ticks([y for series in plot.series for y in series.y])
    plotext.yticks(heights, labels)
    if len(heights) > 1:
        plotext.ylim(heights[0], heights[-1])
    plotext.xticks(*_terminal_ticks([x for series in plot.series for x in series.x]))
    legend = [f"{encodable(plot.y_label)}:"] if plot.y_label else []
    for at, series in enumerate(plot.series):
        marker, colour = _MARKERS[at % len(_MARKERS)], _COLOURS[at % len(_COLOURS)]
        is_line = series.style == "line"
        # Without colour, only the markers can tell one series from another.
        is_smooth = is_line and in_colour and not is_ascii
        draw = plotext.plot if is_line else plotext.scatter
        draw(series.x, series.y, color=colour, marker="braille" if is_smooth else marker)
        sample = "──" if is_smooth else marker
        legend.append(plotext.colorize(f"{sample} {encodable(series.label)}", colour))
    return f"{plotext.build().rstrip()}\n      {'   '.join(legend)}\n"


def _round_ticks(low: float, high: float, steps: int) -> list[float]:
    """Evenly spaced round numbers, from at or below `low` to at or above `high`."""
    least = (high - low or 1) / steps
    power = 10 ** math.floor(math.log10(least))
    step = next(size * power for size in (1, 2, 5, 10) if size * power >= least)
    return [n * step for n in range(math.floor(low / step), math.ceil(high / step) + 1)]


def _terminal_ticks(values: list[float]) -> tuple[list[float], list[str]]:
    ticks = _round_ticks(min(values), max(values), TERMINAL_STEPS)
    return ticks, [f"{tick:g}" for tick in ticks]


@dataclass(frozen=True)
class _Axis:
    low: float
    high: float

    def share(self, value: float) -> str:
        return f"{(value - self.low) / (self.high - self.low):.4f}"

    def ticks(self) -> str:
        ticks = _round_ticks(self.low, self.high, PICTURE_STEPS)
        values = [tick for tick in ticks if self.low <= tick <= self.high]
        labels = (f"{value:.10g}".replace("-", "−") for value in values)
        return _array([f'({self.share(v)}, "{t}")' for v, t in zip(values, labels, strict=True)])


def _typst_plot(plot: Plot) -> str:
    points = [
        [(x, y) for x, y in zip(series.x, series.y, strict=True) if math.isfinite(x + y)]
        for series in plot.series
    ]
    across, up = (_axis([point[at] for own in points for point in own]) for at in (0, 1))
    drawn = [
        f'({literal(series.label)}, "{series.style}", '
        f"{_array([f'({across.share(x)},{up.share(y)})' for x, y in own])})"
        for series, own in zip(plot.series, points, strict=True)
    ]
    labels = ", ".join(map(literal, [plot.title, plot.x_label, plot.y_label]))
    return f"plot({labels}, {across.ticks()}, {up.ticks()}, {_array(drawn)})"


def _axis(values: list[float]) -> _Axis:
    low, high = min(values, default=0), max(values, default=1)
    margin = MARGIN * (high - low) or max(1, abs(low))
    return _Axis(low - margin, high + margin)


def _array(items: list[str]) -> str:
    return f"({''.join(f'{item},' for item in items)})"
