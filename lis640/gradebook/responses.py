"""Finds a student's response to each task in what they handed in."""

import msgspec
from msgspec.structs import replace

from lis640.assessment.model import ExerciseTask, WrittenTask
from lis640.gradebook.book import Gradebook
from lis640.gradebook.receipts import Receipt, Response
from lis640.gradebook.standing import Standing
from lis640.storage.stored import digest_of
from lis640.student.answers import Typed, typed_answers

MAX_TEXT = 100_000  # characters of a response. The whole notebook is kept too.
_MISPLACED = "It is blank, but the answer may be elsewhere in the notebook, or in another file."


def code_response(student: Standing) -> Response:
    """To any of the exercises."""
    assert (receipt := student.receipt)
    at = receipt.submitted or receipt.received
    return Response(source=receipt.download, at=at, digest=receipt.code)


def responses_of(student: Standing) -> dict[str, Response]:
    """A task has none if its cell is not there. Nothing that was typed in from paper is here."""
    if not (student.receipt and student.submission):
        return {}
    receipt, of_code = student.receipt, code_response(student)
    typed = typed_answers(student.submission, blanks=True)
    under, read = written_in(student.among.book, receipt), student.submission.files
    is_unread = (not any(file.path.startswith(name) for file in read) for name in receipt.files)
    has_more = under.keys() - {task.name for task in student.among.outline.written} or any(
        is_unread
    )
    found = {}
    for task in student.among.outline.tasks:
        answer, more = typed.get(task.name), Response()
        if isinstance(task, WrittenTask):
            more = under.get(task.name, more)
            more = replace(more, attachments=(*more.attachments, *receipt.attached))
        if isinstance(task, ExerciseTask):
            found[task.name] = of_code
        elif answer or more != Response():
            found[task.name] = response = _joined(of_code, answer or Typed(""), more)
            if isinstance(task, WrittenTask) and has_more and not response.digest:
                found[task.name] = replace(response, problem=_MISPLACED)
    return found


def written_in(book: Gradebook, receipt: Receipt) -> dict[str, Response]:
    """What the student added to their notebook, by the task that it stands under."""
    stored = book.content(receipt.written)
    return msgspec.msgpack.decode(stored, type=dict[str, Response]) if stored else {}


def _joined(origin: Response, answer: Typed, more: Response) -> Response:
    text = "\n\n".join(filter(None, [answer.text, more.text]))
    return replace(
        origin,
        text=text[:MAX_TEXT],
        attachments=more.attachments,
        problem=answer.problem,
        digest=digest_of(text, more.attachments) if text or more.attachments else "",
    )
