"""Shows things inline in a notebook, and as text anywhere else."""

import html
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from lis640.render.html import exercise_html
from lis640.render.terminal import as_text, open_console, plain, show_exercises
from lis640_grader.errors import InputError
from lis640_grader.result import ExerciseResult

GOOD, NEUTRAL, WAITING, BAD = "#1a7f37", "#0969da", "#6e7781", "#cf222e"


def show_results(results: Sequence[ExerciseResult]) -> None:
    if _in_notebook():
        _display("".join(map(exercise_html, results)), as_text(results))
    else:
        show_exercises(open_console(), results)


def say(text: str, colour: str) -> None:
    if not _in_notebook():
        open_console().print(plain(text))
        return
    style = (
        "font:14px/1.5 system-ui,sans-serif;white-space:pre-wrap;overflow-wrap:anywhere;"
        f"margin:8px 0;padding:4px 0 4px 12px;border-left:4px solid {colour}"
    )
    _display(f'<div style="{style}">{html.escape(text)}</div>', text)


@contextmanager
def without_traceback() -> Iterator[None]:
    """IPython then shows an InputError as its message alone."""
    try:
        yield
    except InputError as error:
        vars(error)["_render_traceback_"] = str(error).splitlines
        raise


def _in_notebook() -> bool:
    return "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")


def _display(page: str, text: str) -> None:
    from IPython.display import display

    page = f'<div class="tex2jax_ignore mathjax_ignore">{page}</div>'  # A $ here is no formula.
    display({"text/html": page, "text/plain": text}, raw=True)
