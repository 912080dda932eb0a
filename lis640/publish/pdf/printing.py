"""Compiles papers and keys to PDF, and says which question is at fault if that fails."""

from collections.abc import Iterable

import typst

from lis640.assessment.model import Outline, Paper
from lis640.assessment.proofreading import blaming, outline_texts, questions_texts
from lis640.publish.pdf.pages import key_source, paper_source
from lis640.render.markdown import FORMULAS, found_in
from lis640.render.mathml import broken_formula
from lis640.render.typesetting import compiler, literal
from lis640.render.typst_markup import content
from lis640_grader.errors import InputError


def pdfs(outline: Outline, paper: Paper) -> tuple[bytes, bytes]:
    """The paper and its key."""
    try:
        return _compile(paper_source(outline, paper)), _compile(key_source(outline, paper))
    except (typst.TypstError, InputError) as error:
        _blame_a_formula(outline, paper)
        raise InputError(f"The paper of {paper.owner.label} cannot be typeset: {error}") from None


def is_printable(text: str) -> bool:
    """Whether the installed fonts have all its letters: PDF/A refuses text that they lack."""
    try:
        return text.isascii() or bool(_compile(f"#{literal(text)}", ["a-2b"]))
    except typst.TypstError:
        return False


def _compile(source: str, standards: Iterable["typst.PDFStandard"] = ()) -> bytes:
    pdf = compiler().compile(
        source.encode(), format="pdf", pdf_standards=[*standards], pdf_tags=False, timestamp=0
    )
    assert isinstance(pdf, bytes)
    return pdf


def _blame_a_formula(outline: Outline, paper: Paper) -> None:
    """Raises for the first that does not compile alone."""
    for name, texts in (outline_texts(outline) | questions_texts(paper.questions.values())).items():
        for formula in (found for text in texts for found in found_in(text, *FORMULAS)):
            with blaming(name):
                try:
                    _compile(f'#import "/style.typ": *\n#{content(formula.info)}')
                except typst.TypstError:
                    raise broken_formula(formula.info) from None
