"""Grades homework: a download goes into its gradebook, and what is new is marked."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from lis640.assessment.source import Source
from lis640.gradebook.book import Gradebook
from lis640.gradebook.ledger import Drop, undoing
from lis640.gradebook.receipts import Receipt, decoded
from lis640.gradebook.standings import Standings
from lis640.intake.downloads import open_download
from lis640.intake.filing import Filing
from lis640.intake.rosters import roster_after
from lis640.intake.submissions import DEFINITION, read_submissions
from lis640.intake.whose import read_one_student
from lis640.marking.updating import mixing, refuse_mixing, set_up, update
from lis640.marking.workers import Workers
from lis640.storage.seeds import seed_file
from lis640.student.checking import handout_advice
from lis640_grader.errors import InputError
from lis640_grader.reading import Code, Submission


@dataclass(frozen=True)
class Request:
    path: Path
    whole_class: bool  # or else the path is one student's
    source: Source
    only: Sequence[str] = ()
    seed: int | None = None
    roster: Path | None = None
    regrade: bool = False


def grade_homework(book: Gradebook, request: Request, workers: Workers) -> tuple[int, list[str]]:
    """Returns how many students had to be graded, and doubts about no one of them."""
    source, known = request.source, request.source.course.listings
    _, seed, chosen = source.late_policy, _seed(book, request), source.chosen(request.only)
    roster = roster_after(book.roster, request.roster) if request.roster else None
    if not request.regrade:
        refuse_mixing(book, source.outline, str(seed))
    if not request.whole_class:
        read_one_student(request.path, known)
    own = [*filter(None, [book.folder, request.roster]), *source.private_paths]
    earlier = book.receipts().values()
    download = open_download(
        request.path, own, earlier, not request.whole_class, roster or book.roster
    )
    arrivals = read_submissions(download, book.keep, known)
    new = _submissions(book, arrivals)
    every = new | _submissions(book, (r for r in earlier if r.code not in new))
    names, basis = chosen or _defined(book, request, arrivals, new.values(), every.values())
    if request.only and book.setup.seed and not request.regrade:
        _check_same_list(book, names)
    called = sorted(_called_by_any(every.values(), names, known))
    assessment = source.assessment(source.narrowed(names), seed, called)
    with book.transaction():
        set_up(book, assessment, basis)
        if request.regrade:
            _start_anew(book)
        Filing(book, assessment, roster).receive(arrivals, download.path)
    advice = set() if chosen else {a for work in new.values() for a in handout_advice(work)}
    return update(book, assessment, workers), [*download.doubts, *sorted(advice)]


def _seed(book: Gradebook, request: Request) -> int:
    """A lost seed is never made again behind the back of a gradebook that used it."""
    path = seed_file(request.source.path)
    is_ours = book.setup.seed and book.setup.outline.title == request.source.settings.title
    if request.seed is not None:
        return request.seed
    if request.source.path and is_ours and not (request.regrade or path.exists()):
        raise InputError(
            f"{path} is missing. Restore it from a copy, or pass the --seed of before."
        )
    return request.source.seed


def _submissions(book: Gradebook, receipts: Iterable[Receipt]) -> dict[str, Submission]:
    return {code: decoded(book.content(code)) for code in {r.code for r in receipts} if code}


def _start_anew(book: Gradebook) -> None:
    """Every result goes, and dropped submissions come back. No mark of a person's goes."""
    book.forget_results()
    entries = (entry for student in Standings(book).dropped for entry in student.entries)
    book.append(undoing(entry for entry in entries if isinstance(entry, Drop)))


def _defined(
    book: Gradebook,
    request: Request,
    arrivals: Sequence[Receipt],
    new: Iterable[Submission],
    every: Iterable[Submission],
) -> tuple[list[str], str]:
    """One list for everyone: whatever any submission defines."""
    known, before = request.source.course.listings, set(book.setup.outline.names)
    defined = _defined_by_any(new, known)
    if before and defined and not defined & before and not request.regrade:
        raise mixing(book, "other exercises")
    defined |= _defined_by_any(every, known.keys() - defined) if before else set()
    if not defined:
        problems = [f" {r.id!r}: {r.problem!r}" for r in arrivals if r.problem]
        raise InputError(
            f"No submission in {request.path} defines an exercise. `lis640 list` shows their "
            f"names.{''.join(problems[:3])}"
        )
    return [name for name in known if name in defined], "the exercises that any submission defines"


def _check_same_list(book: Gradebook, names: list[str]) -> None:
    """--only must not shrink everyone's total behind the TA's back."""
    if set(names) != set(book.setup.outline.names):
        raise InputError(
            f"{mixing(book, 'other tasks than --only names')} "
            "Without --only, a rerun grades just what has changed."
        )


def _defined_by_any(submissions: Iterable[Submission], known: Collection[str]) -> set[str]:
    """Parses a submission only if it mentions an exercise that none has defined so far."""
    found: set[str] = set()
    for submission in submissions:
        words = {word for text in submission.texts for word in re.findall(r"\w+", text)}
        if mentioned := [n for n in known if n not in found and n.partition(".")[0] in words]:
            code = Code(submission)
            found.update(name for name in mentioned if code.find(name))
    return found


def _called_by_any(
    submissions: Iterable[Submission], names: Collection[str], known: Collection[str]
) -> set[str]:
    """The exercises beyond `names` that answers to these rely on, and that feedback may blame."""
    others, found = set(known) - set(names), set[str]()
    for submission in submissions:
        texts = submission.texts
        defined = {name for text in texts for name in DEFINITION.findall(text)} & others - found
        if any(sum(text.count(name) for text in texts) > 1 for name in defined):
            answers = filter(None, map(Code(submission).find, names))
            found.update(*(answer.reaches & others for answer in answers))
    return found
