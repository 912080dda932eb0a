"""The quiz's screen in a Jupyter or Colab cell."""

import html
from collections.abc import Sequence

from IPython.core.error import StdinNotImplementedError
from IPython.display import HTML, Image, Markdown, display

from lis640.render.images import Images
from lis640.render.notebook_markdown import notebook_markdown
from lis640.render.plots import figure_png
from lis640.render.unicode_math import plain
from lis640.student.quiz.session import Tone
from lis640_grader.questions import Plot

_COLOURS = {"quiet": "#888", "good": "#2a9d4a", "bad": "#e0483e", "warning": "#c07c00"}


class NotebookScreen:
    images: Images = ()

    def heading(self, text: str) -> None:
        self.prose(f"---\n\n#### {text}")

    def prose(self, markdown: str) -> None:
        display(Markdown(notebook_markdown(markdown, self.images)))

    def figure(self, plots: Sequence[Plot]) -> None:
        if plots:
            display(Image(figure_png(tuple(plots))))

    def note(self, text: str, tone: Tone = "plain") -> None:
        style = f"color: {_COLOURS.get(tone, 'inherit')}; white-space: pre-wrap; margin: 0"
        display(HTML(f'<pre style="{style}">{html.escape(text)}</pre>'))

    def ask(self, prompt: str) -> str:
        try:
            return input(plain(prompt))
        except StdinNotImplementedError:  # The notebook is being run unattended.
            raise EOFError from None
