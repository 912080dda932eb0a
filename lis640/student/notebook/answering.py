"""`lis640.answer`: shows how an answer cell will be read, and never whether it is right."""

import linecache
import sys

from lis640.student.answers import Typed, answers_in, reading_of
from lis640.student.notebook.display import BAD, NEUTRAL, WAITING, say, without_traceback
from lis640.student.notebook.session import form_of, note_answer


def answer(question: str, text: object = "") -> None:
    """Grading reads this call from the saved file, so its text is read here in the same way."""
    caller = sys._getframe(1)
    lines = linecache.getlines(caller.f_code.co_filename)
    written = answers_in("".join(lines[caller.f_lineno - 1 :]))
    unseen = Typed(str(text), "Start a line with lis640.answer(, and give the name in quotes.")
    typed = next((found for name, found in written if name == question), unseen)
    typed = typed if lines else Typed(str(text).strip())
    with without_traceback():
        readable, words = reading_of(form_of(str(question)), typed)
    note_answer(question, readable)
    say(words, NEUTRAL if readable else BAD if typed.text or typed.problem else WAITING)
