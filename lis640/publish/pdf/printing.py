"""Compiles papers and keys, offline. Typst can read this package's folder and nothing else."""

import functools
import hashlib
from collections.abc import Iterable
from pathlib import Path

import typst
from msgspec.structs import replace

from lis640.assessment.model import Outline, Paper, Section
from lis640.publish.pdf.pages import key_source, paper_source
from lis640.render.plots import figure
from lis640.render.typst_markup import literal
from lis640_grader.errors import InputError
from lis640_grader.questions import Plot


def pdfs(outline: Outline, paper: Paper) -> tuple[bytes, bytes]:
    """The paper and its key."""
    try:
        return _both(outline, paper)
    except typst.TypstError as error:
        raise InputError(
            f"{_culprit(outline, paper)} cannot be typeset: {error.message}. Check its LaTeX."
        ) from None


@functools.lru_cache(maxsize=1000)
def picture(plots: tuple[Plot, ...]) -> tuple[str, bytes]:
    """A figure just as it is printed: a file name that tells nothing of it, and the PNG."""
    page = "#set page(width: auto, height: auto, margin: 6pt)"
    source = f'#import "/plots.typ": plot, plots\n{page}\n{figure(plots)}'
    png = _compiler().compile(source.encode(), format="png", ppi=150)
    assert isinstance(png, bytes)
    return f"{hashlib.sha256(png).hexdigest()[:16]}.png", png


def is_printable(text: str) -> bool:
    """Whether the installed fonts have all its letters: PDF/A refuses text that they lack."""
    try:
        return text.isascii() or bool(_compile(f"#{literal(text)}", ["a-2b"]))
    except typst.TypstError:
        return False


def _both(outline: Outline, paper: Paper) -> tuple[bytes, bytes]:
    return _compile(paper_source(outline, paper)), _compile(key_source(outline, paper))


def _compile(source: str, standards: Iterable["typst.PDFStandard"] = ()) -> bytes:
    pdf = _compiler().compile(
        source.encode(), format="pdf", pdf_standards=[*standards], pdf_tags=False, timestamp=0
    )
    assert isinstance(pdf, bytes)
    return pdf


def _culprit(outline: Outline, paper: Paper) -> str:
    for task in outline.tasks:
        try:
            _both(replace(outline, instructions="", sections=(Section("", "", (task,)),)), paper)
        except typst.TypstError:
            return f"The question {task.name}"
    return "The instructions"


@functools.cache
def _compiler() -> typst.Compiler:
    return typst.Compiler(root=Path(__file__).parent)
