"""Notices a wrong answer that a spreadsheet has probably made out of what was typed."""

import re

from lis640_grader.questions import Question
from lis640_grader.questions.model import NumberForm

_MONTH = r"(jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-zé]*\.?"
_DATE = re.compile(
    r"\d{4}([-/.])\d\d?\1\d\d?([ T].*)?|\d\d?([-/.])\d\d?\3\d\d(\d\d)?( .*)?|\d+:\d\d(:\d\d)?.*"
    rf"|\d\d?[-./ ]+{_MONTH}([-/ ]\d+)?|{_MONTH}[-/ ]\d+(, \d+)?",
    re.IGNORECASE,
)
_DAY_NUMBERS = range(43_831, 54_789)  # what a date from 2020 to 2049 shows as, made text again


def spoiled(text: str, question: Question) -> str:
    """Why `text` cannot be trusted, or nothing."""
    form = question.answer.form
    is_count = isinstance(form, NumberForm) and form.decimals is None
    near_right = is_count and abs(float(question.answer.text)) > 1000
    is_day = bool(re.fullmatch("[0-9]{5}", text)) and int(text) in _DAY_NUMBERS and not near_right
    if is_day or _DATE.fullmatch(text):
        made = "a date"
    elif re.fullmatch(r"-?\d([.,]\d+)?E\+\d\d", text):
        made = "a rounded number"
    elif re.fullmatch(r"#[A-ZÄÖÜ/0]+[?!]?|#+|Err:\d+", text):
        made = "an error"
    else:
        return ""
    return f"A spreadsheet has turned the answer into {made}: {text[:40]}. Type it in a text cell."
