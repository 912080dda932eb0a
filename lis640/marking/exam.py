"""Grades an exam: notebooks and sheets go into its gradebook, and what is new is marked."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from lis640.assessment.model import INSTRUCTOR, Assessment, load_exam, store_exam
from lis640.assessment.source import Source
from lis640.gradebook.book import Gradebook
from lis640.intake.answer_sheets import SUFFIXES
from lis640.intake.downloads import open_download
from lis640.intake.filing import Filing
from lis640.intake.rosters import roster_after
from lis640.intake.sheet_filing import file_sheet
from lis640.intake.submissions import read_submissions
from lis640.marking.updating import set_up, update
from lis640.marking.workers import Workers
from lis640_grader.errors import InputError
from lis640_grader.reading.kinds import may_hold_code

BASIS = "the exam's questions"


def exam_to_grade(folder: Path, answers: Sequence[Path]) -> tuple[Assessment, list[str]]:
    """With the times that its source file has today, if that is at hand, or a doubt on those."""
    for path in answers:
        if path.is_file() and not (_is_sheet(path) or may_hold_code(path.name)):
            raise InputError(  # or it would be filed as a student of its name
                f"{path} is no notebook, zip or answer sheet. Save a sheet as .xlsx or .csv, and "
                "type answers on paper into one."
            )
    exam = load_exam(folder)
    try:
        if (path := exam.source_near(folder)).is_file():
            source = Source(path, is_exam=True)
            if source.settings.title == exam.outline.title and source.late_policy != exam.late:
                store_exam(folder, exam := replace(exam, late=source.late_policy))
    except InputError as error:
        return exam, [f"The due time and the extensions are those of the last run. {error}"]
    return exam, []


def grade_exam(
    book: Gradebook,
    exam: Assessment,
    answers: Sequence[Path],
    roster: Path | None,
    by: str,
    workers: Workers,
) -> tuple[int, list[str]]:
    """Returns how many students had to be marked, and doubts about no one of them."""
    assert (folder := book.exam_folder)
    own = [folder / INSTRUCTOR, *filter(None, [roster]), *map(Path, exam.private)]
    # Notebooks first, since a mark on a sheet may be for an answer in one.
    sheets, doubts = [path for path in answers if _is_sheet(path)], []
    given, downloads = roster_after(book.roster, roster) if roster else None, []
    for path in (path for path in answers if path not in sheets):
        earlier = [receipt for receipt in book.receipts().values() if receipt.files]
        download = open_download(path, own, earlier, roster=given or book.roster or exam.roster)
        downloads.append((download.path, read_submissions(download, book.keep)))
        doubts += download.doubts
    with book.transaction():
        if given:
            book.set_fact("roster given", True)
        elif exam.roster and not book.fact("roster given", bool):
            book.set_fact("roster", exam.roster)
        set_up(book, exam, BASIS)
        for path, arrivals in downloads:
            Filing(book, exam, given).receive(arrivals, path)
        if given:
            book.set_fact("roster", given)
        doubts += [remark for path in sheets for remark in file_sheet(book, exam, path, by)]
        if not book.receipts():
            raise InputError("No answers have been handed in. Name a folder, a zip or a sheet.")
    return update(book, exam, workers), doubts


def _is_sheet(path: Path) -> bool:
    return path.is_file() and path.suffix.lower() in SUFFIXES
