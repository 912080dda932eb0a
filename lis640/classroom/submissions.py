"""Reads each student's code out of a download, and sees which exercises it holds."""

import hashlib
import re
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import msgspec

from lis640.classroom.intake import Download
from lis640.classroom.layouts import uploads
from lis640.classroom.records import Handin, Receipt
from lis640_grader.errors import InputError
from lis640_grader.reading import Code, Submission, submission_from_files

READERS = 4  # most of reading is unzipping, which runs in parallel
_DEFINED = re.compile(r"^[ \t]*(?:def|class) +(\w+)", re.MULTILINE)


def read_submissions(download: Download) -> list[tuple[Receipt, bytes]]:
    """Each with its encoded Submission, which is empty if the receipt names a problem."""
    with ThreadPoolExecutor(READERS) as threads:
        return list(threads.map(partial(_read, download), download.handins))


def decoded(work: bytes) -> Submission:
    return msgspec.msgpack.decode(work, type=Submission)


def defined_by_any(works: Iterable[bytes], known: Collection[str]) -> set[str]:
    """Parses a submission only if it mentions an exercise that none has defined so far."""
    found: set[str] = set()
    for submission in map(decoded, works):
        words = {word for text in _texts(submission) for word in re.findall(r"\w+", text)}
        if mentioned := [n for n in known if n not in found and n.partition(".")[0] in words]:
            code = Code(submission)
            found.update(name for name in mentioned if code.find(name))
    return found


def called_by_any(
    works: Iterable[bytes], names: Collection[str], known: Collection[str]
) -> set[str]:
    """The exercises beyond `names` that answers to these rely on, and that feedback may blame."""
    others, found = set(known) - set(names), set[str]()
    for submission in map(decoded, works):
        texts = list(_texts(submission))
        defined = {name for text in texts for name in _DEFINED.findall(text)} & others - found
        if any(sum(text.count(name) for text in texts) > 1 for name in defined):
            answers = filter(None, map(Code(submission).find, names))
            found.update(*(answer.reaches & others for answer in answers))
    return found


def _texts(submission: Submission) -> Iterator[str]:
    return (cell.text for file in submission.files for cell in file.cells)


def _read(download: Download, handin: Handin) -> tuple[Receipt, bytes]:
    try:
        submission = submission_from_files("The submission", download.files(handin))
        inner = [f.path.partition(".zip/")[2] for f in submission.files if not handin.lms]
        if len({upload.owner for upload in uploads(inner)}) > 1:
            raise InputError("It is an LMS download of many students. Grade that zip itself.")
    except InputError as error:
        digest = hashlib.sha256(ascii((str(error), *handin.files)).encode()).hexdigest()
        return Receipt(handin, str(download.path), digest, problem=str(error)), b""
    work = msgspec.msgpack.encode(submission)
    return Receipt(handin, str(download.path), hashlib.sha256(work).hexdigest()), work
