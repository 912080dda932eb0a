"""Cells, and the two kinds of file that they are saved in. The same cells give the same bytes."""

from collections.abc import Iterable
from dataclasses import dataclass

from lis640_grader.errors import InputError

_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}
_FOLDED = {"cellView": "form", "jupyter": {"source_hidden": True}}  # for Colab, and for Jupyter


@dataclass(frozen=True)
class Text:
    markdown: str


@dataclass(frozen=True)
class Python:
    code: str
    folded: bool = False


Cell = Text | Python


def ipynb_bytes(cells: Iterable[Cell]) -> bytes:
    """Not by `new_code_cell` and the like, whose validation is slow for a class's papers."""
    import nbformat

    made = [_notebook_cell(cell) | {"id": f"cell-{at}"} for at, cell in enumerate(cells, 1)]
    notebook = {"cells": made, "metadata": _METADATA, "nbformat": 4, "nbformat_minor": 5}
    return f"{nbformat.v4.writes(nbformat.from_dict(notebook))}\n".encode()


def script_bytes(cells: Iterable[Cell]) -> bytes:
    """In the "percent" format, which VS Code, Spyder and jupytext open as cells."""
    return "\n\n".join(map(_script_cell, cells)).encode()


def _notebook_cell(cell: Cell) -> dict[str, object]:
    if isinstance(cell, Text):
        return {"cell_type": "markdown", "metadata": {}, "source": cell.markdown.strip()}
    return {
        "cell_type": "code",
        "execution_count": None,
        "metadata": _FOLDED if cell.folded else {},
        "outputs": [],
        "source": cell.code.strip(),
    }


def _script_cell(cell: Cell) -> str:
    if isinstance(cell, Python):
        return f"# %%\n{cell.code.strip()}\n"
    if "](data:image/" in cell.markdown:
        raise InputError("A task has a figure, which a .py file cannot show. Use .ipynb.")
    lines = (f"# {line}".rstrip() for line in cell.markdown.strip().splitlines())
    return "\n".join(["# %% [markdown]", *lines, ""])
