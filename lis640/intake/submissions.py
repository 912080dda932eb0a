"""Reads each student's code out of a download, and sees which exercises it holds."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import msgspec

from lis640.gradebook.records import Handin, Receipt
from lis640.intake.copies import MANY, original_name
from lis640.intake.downloads import Download
from lis640.intake.layouts import uploads
from lis640_grader.errors import InputError
from lis640_grader.reading import Code, Submission, submission_from_files

READERS = 4  # most of reading is unzipping, which runs in parallel
_DEFINED = re.compile(r"^[ \t]*(?:def|class) +(\w+)", re.MULTILINE)


def read_submissions(
    download: Download, exercises: Collection[str] = ()
) -> list[tuple[Receipt, bytes]]:
    """Each with its encoded Submission, which is empty if the receipt names a problem."""
    with ThreadPoolExecutor(READERS) as threads:
        return list(threads.map(partial(_read, download, exercises), download.handins))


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


def _holds_many(submission: Submission, exercises: Collection[str]) -> bool:
    """Such as an LMS download, or the folder of one section."""
    inner = [file.path.partition(".zip/")[2] for file in submission.files]
    definers = defaultdict(set)
    for file in submission.files if len(submission.files) >= MANY else ():
        for name in {name for cell in file.cells for name in _DEFINED.findall(cell.text)}:
            definers[name].add(original_name(file.path))
    rivals = max((len(definers[name]) for name in exercises if name in definers), default=0)
    return rivals >= MANY or len({upload.owner for upload in uploads(inner)}) > 1


def _read(download: Download, exercises: Collection[str], handin: Handin) -> tuple[Receipt, bytes]:
    try:
        submission = submission_from_files("The submission", download.files(handin))
        if not handin.lms and _holds_many(submission, exercises):
            raise InputError("It holds the work of many students. Grade it by itself, as a class.")
    except InputError as error:
        digest = hashlib.sha256(ascii((str(error), *handin.files)).encode()).hexdigest()
        return Receipt(handin, str(download.path), digest, problem=str(error)), b""
    work = msgspec.msgpack.encode(submission)
    return Receipt(handin, str(download.path), hashlib.sha256(work).hexdigest()), work
