"""The quiz's screen in a terminal."""

import contextlib
import io
import sys
from collections.abc import Sequence

from rich.console import Console
from rich.text import Text
from rich.theme import Theme

from lis640.render.images import Images
from lis640.render.plots import terminal_plot
from lis640.render.terminal_markdown import terminal_lines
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


class TerminalScreen:
    images: Images = ()  # It can only name them.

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
        for line in terminal_lines(self._console, markdown, self._encodable):
            shown = Text.assemble(*((part.text, part.style or "") for part in line))
            shown.plain = shown.plain.replace("\u00a0", " ").replace("•", self._encodable("•"))
            shown.rstrip()
            self._console.print(shown, soft_wrap=True)
        self._console.line()

    def figure(self, plots: Sequence[Plot]) -> None:
        in_colour = self._console.color_system is not None and not self._console.no_color
        for plot in plots:
            drawn = terminal_plot(plot, self._console.width, in_colour, self._is_ascii)
            self._console.print(Text.from_ansi(drawn), soft_wrap=True)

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

    def _encodable(self, text: str) -> str:
        return ascii_only(text) if self._is_ascii else text
