"""The quiz's screen in a Jupyter or Colab cell."""

import html
import time
from collections.abc import Sequence

from IPython.core.error import StdinNotImplementedError
from IPython.display import HTML, Image, Markdown, clear_output, display

from lis640.render.images import Images
from lis640.render.notebook_markdown import notebook_markdown
from lis640.render.plots import figure_png
from lis640.render.unicode_math import plain
from lis640.student.quiz.session import Tone
from lis640_grader.questions import Plot

_COLOURS = {"quiet": "#888", "good": "#2a9d4a", "bad": "#e0483e", "warning": "#c07c00"}
# JupyterLab hides a cell's outputs after the 50th, and an answer brings up to a dozen more.
_MOST_OUTPUTS, _KEPT_OUTPUTS = 30, 12
_SECONDS_TO_CLEAR = 0.2  # Clearing goes by another channel than the input box, and would erase it.


class NotebookScreen:
    images: Images = ()

    def __init__(self) -> None:
        self._outputs: list[object] = []
        self._question: list[object] = []  # the outputs that pose the current one
        self._is_posing = False

    def heading(self, text: str) -> None:
        self._question, self._is_posing = [], True
        self.prose(f"---\n\n#### {text}")

    def prose(self, markdown: str) -> None:
        self._show(Markdown(notebook_markdown(markdown, self.images)))

    def figure(self, plots: Sequence[Plot]) -> None:
        if plots:
            self._show(Image(figure_png(tuple(plots))))

    def note(self, text: str, tone: Tone = "plain") -> None:
        self._show(_note(text, tone))

    def ask(self, prompt: str) -> str:
        self._is_posing = False
        if len(self._outputs) > _MOST_OUTPUTS:
            self._make_room()
        try:
            line = input(plain(prompt))
        except StdinNotImplementedError:  # The notebook is being run unattended.
            raise EOFError from None
        self._outputs.append(_note(plain(prompt) + line))  # The notebook echoes it by itself.
        return line

    def _show(self, output: object) -> None:
        display(output)
        self._outputs.append(output)
        if self._is_posing:
            self._question.append(output)

    def _make_room(self) -> None:
        """Clears the cell but for the current question and the latest outputs."""
        latest = self._outputs[-_KEPT_OUTPUTS:]
        self._outputs = [*(part for part in self._question if part not in latest), *latest]
        clear_output()
        time.sleep(_SECONDS_TO_CLEAR)
        display(*self._outputs)


def _note(text: str, tone: Tone = "plain") -> object:
    style = f"color: {_COLOURS.get(tone, 'inherit')}; white-space: pre-wrap; margin: 0"
    return HTML(f'<pre style="{style}">{html.escape(text)}</pre>')
