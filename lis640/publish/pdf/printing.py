"""Compiles papers and keys to PDF, and says which question is at fault if that fails."""

from collections.abc import Iterable

import typst
from msgspec.structs import replace

from lis640.assessment.model import Outline, Paper, Section
from lis640.publish.pdf.pages import key_source, paper_source
from lis640.render.typesetting import compiler, literal
from lis640_grader.errors import InputError


def pdfs(outline: Outline, paper: Paper) -> tuple[bytes, bytes]:
    """The paper and its key."""
    try:
        return _both(outline, paper)
    except typst.TypstError as error:
        raise InputError(
            f"{_culprit(outline, paper)} cannot be typeset: {error.message}. Check its LaTeX."
        ) from None


def is_printable(text: str) -> bool:
    """Whether the installed fonts have all its letters: PDF/A refuses text that they lack."""
    try:
        return text.isascii() or bool(_compile(f"#{literal(text)}", ["a-2b"]))
    except typst.TypstError:
        return False


def _both(outline: Outline, paper: Paper) -> tuple[bytes, bytes]:
    return _compile(paper_source(outline, paper)), _compile(key_source(outline, paper))


def _compile(source: str, standards: Iterable["typst.PDFStandard"] = ()) -> bytes:
    pdf = compiler().compile(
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
