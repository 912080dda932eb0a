"""The quiz's screen in a terminal."""

import contextlib
import io
import math
import sys
from collections.abc import Sequence

from rich.console import Console
from rich.markdown import Markdown
from rich.segment import Segment
from rich.text import Text
from rich.theme import Theme

from lis640.render.questions import tables_as_lists
from lis640.render.unicode_math import ascii_only, plain
from lis640.student.quiz.session import Tone
from lis640_grader.questions import Plot

WIDEST = 100

_STYLES = {
    "plain": "",
    "quiet": "dim",
    "good": "bold green",
    "bad": "bold red",
    "warning": "yellow",
}
_MARKERS = "*o+x#@"
_COLOURS = ("blue", "red", "green", "magenta", "cyan", "orange")


def _round_ticks(values: list[float]) -> tuple[list[float], list[str]]:
    """About five round numbers that span the values."""
    low, high = min(values), max(values)
    rough = (high - low or 1) / 6
    unit = 10 ** math.floor(math.log10(rough))
    step = next(unit * size for size in (1, 2, 2.5, 5, 10) if unit * size >= rough)
    ticks = [step * at for at in range(math.floor(low / step), math.ceil(high / step) + 1)]
    return ticks, [f"{tick:g}" for tick in ticks]


class Terminal:
    def __init__(self) -> None:
        with contextlib.suppress(ImportError):  # Windows edits lines without it.
            import readline  # noqa: F401
        for stream in (sys.stdin, sys.stdout):
            if isinstance(stream, io.TextIOWrapper) and stream.errors != "replace":
                with contextlib.suppress(io.UnsupportedOperation):  # Input that is half read.
                    stream.reconfigure(errors="replace")
        self._console = Console(highlight=False, theme=Theme({"markdown.code": "cyan"}))
        self._console.width = min(self._console.width, WIDEST)
        self._is_ascii = self._console.options.ascii_only

    def heading(self, text: str) -> None:
        self._console.line()
        self._console.rule(Text(text, "bold"), align="left", style="dim")

    def prose(self, markdown: str) -> None:
        text = self._encodable(plain(markdown, escape=True, respelt=self._encodable))
        lines = self._rendered(text)
        if sum(part.text.count("…") for line in lines for part in line) > text.count("…"):
            lines = self._rendered(tables_as_lists(text))  # A table's cells were cut short.
        for line in lines:
            shown = Text.assemble(*((part.text, part.style or "") for part in line))
            shown.plain = shown.plain.replace("\u00a0", " ").replace("•", self._encodable("•"))
            shown.rstrip()
            self._console.print(shown, soft_wrap=True)
        self._console.line()

    def figure(self, plots: Sequence[Plot]) -> None:
        for plot in plots:
            self._console.print(Text.from_ansi(self._drawn(plot)), soft_wrap=True)

    def note(self, text: str, tone: Tone = "plain") -> None:
        self._console.print(Text(text, _STYLES[tone]))

    def ask(self, prompt: str) -> str:
        try:
            line = input(self._encodable(plain(prompt)))
        except (EOFError, KeyboardInterrupt):
            self._console.line()
            raise
        if not sys.stdin.isatty():
            self.note("".join(filter(str.isprintable, line)))
        return line

    def _rendered(self, markdown: str) -> list[list[Segment]]:
        return self._console.render_lines(Markdown(markdown, code_theme="ansi_dark"), pad=False)

    def _encodable(self, text: str) -> str:
        return ascii_only(text) if self._is_ascii else text

    def _drawn(self, plot: Plot) -> str:
        import plotext

        # Without colour, only the markers can tell one series from another.
        is_smooth = self._console.color_system and not (self._console.no_color or self._is_ascii)
        plotext.clear_figure()
        plotext.theme("clear")
        plotext.limit_size(False, False)
        plotext.plot_size(min(self._console.width, 72), 15)
        plotext.frame(not self._is_ascii)
        plotext.title(self._encodable(plot.title))
        plotext.xlabel(self._encodable(plot.x_label) or None)
        heights, labels = _round_ticks([y for series in plot.series for y in series.y])
        plotext.yticks(heights, labels)
        if len(heights) > 1:
            plotext.ylim(heights[0], heights[-1])
        plotext.xticks(*_round_ticks([x for series in plot.series for x in series.x]))
        legend = [f"{self._encodable(plot.y_label)}:"] if plot.y_label else []
        for series, marker, colour in zip(plot.series, _MARKERS * 9, _COLOURS * 9, strict=False):
            is_line = series.style == "line"
            draw = plotext.plot if is_line else plotext.scatter
            draw(
                series.x,
                series.y,
                color=colour,
                marker="braille" if is_line and is_smooth else marker,
            )
            sample = "──" if is_line and is_smooth else marker
            legend.append(plotext.colorize(f"{sample} {self._encodable(series.label)}", colour))
        return f"{plotext.build().rstrip()}\n      {'   '.join(legend)}\n"
