"""Cells, and the two kinds of file that they are saved in. The same cells give the same bytes."""

from collections.abc import Iterable
from dataclasses import dataclass

from lis640_grader.errors import InputError

IMAGE = "![Figure](data:image/png;base64,"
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
    import nbformat
    from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

    made = [
        new_markdown_cell(cell.markdown.strip(), id=f"cell-{number}")
        if isinstance(cell, Text)
        else new_code_cell(
            cell.code.strip(), id=f"cell-{number}", metadata=_FOLDED if cell.folded else {}
        )
        for number, cell in enumerate(cells, 1)
    ]
    return f"{nbformat.writes(new_notebook(cells=made, metadata=_METADATA))}\n".encode()


def script_bytes(cells: Iterable[Cell]) -> bytes:
    """In the "percent" format, which VS Code, Spyder and jupytext open as cells."""
    return "\n\n".join(map(_script_cell, cells)).encode()


def _script_cell(cell: Cell) -> str:
    if isinstance(cell, Python):
        return f"# %%\n{cell.code.strip()}\n"
    if IMAGE in cell.markdown:
        raise InputError("A question has a figure, which a .py file cannot show. Use .ipynb.")
    lines = (f"# {line}".rstrip() for line in cell.markdown.strip().splitlines())
    return "\n".join(["# %% [markdown]", *lines, ""])
