"""What the gradebook knows of a student's work, before anyone has marked it."""

from datetime import datetime

import msgspec
from msgspec import Struct

from lis640.assessment.roster import Lms
from lis640_grader.reading import Submission

ELSEWHERE = ""  # in place of a task, for the prose and plots that stand under none


class Receipt(Struct, frozen=True, omit_defaults=True):
    """One student's submission: whose it is, when and where it came from, and what it holds."""

    # From the names in a download.
    id: str
    files: dict[str, str] = {}  # from the student's own name for a file to its path in the download
    lms: Lms = ""
    name: str = ""
    aliases: tuple[str, ...] = ()  # such as an email address
    other_ids: tuple[str, ...] = ()  # whose it is, if its name is read in another way
    order: int = 0  # higher for a later attempt, where the LMS tells
    submitted: datetime | None = None
    flagged_late: bool = False
    doubts: tuple[str, ...] = ()  # for whoever grades: they may name other students

    # From reading it. Each content is filed in the gradebook under its digest.
    download: str = ""
    received: datetime | None = None
    digest: str = ""  # of all that can earn marks; empty if there is only a row of a sheet
    code: str = ""  # of an encoded Submission
    written: str = ""  # of the encoded responses that stand under written tasks in its notebooks
    kept: dict[str, str] = {}  # of each notebook and document by its name; empty if too large
    problem: str = ""  # why it cannot be marked
    crowd: str = ""  # why it may be the work of several students
    notes: tuple[str, ...] = ()  # on its files, for the student

    # From filing it.
    page: str = ""  # the stem of its feedback page
    owner: str = ""  # who handed it in, as the id that an exam's paper was built for
    group: str = ""  # the Moodle group whose work it is
    stale_time: str = ""  # the time that an LMS's roster gave for the work that it replaced
    handed_as: str = ""  # the id that an exam's notebook came under
    earlier: tuple[str, ...] = ()  # the digests that it replaced
    rivalry: str = ""  # what to know of another submission under the same id
    disputed: bool = False  # whether that other one may deserve the mark instead

    # From marking it.
    paper: str = ""  # the version that it was marked as
    failure: str = ""  # why the last attempt gave no result

    @property
    def attached(self) -> tuple["Attachment", ...]:
        """The files beside its code."""
        beside = (name for name in self.kept if ".ipynb" not in name.lower())
        return tuple(Attachment(name, self.kept[name]) for name in beside)


class Attachment(Struct, frozen=True):
    """A plot, or a file that was handed in."""

    name: str
    digest: str


class Response(Struct, frozen=True, omit_defaults=True):
    """What one student gave for one task. An exercise's code is in its result."""

    text: str = ""
    attachments: tuple[Attachment, ...] = ()
    problem: str = ""  # what is wrong with its answer cell
    text_cell: str = ""  # the place of that cell, if it was made Markdown or raw
    source: str = ""  # the download or the sheet
    at: datetime | None = None  # when it was handed in or, if that is unknown, received
    digest: str = ""  # of what the student handed in, leaving out what was typed from paper


def decoded(code: bytes) -> Submission:
    return msgspec.msgpack.decode(code, type=Submission)
