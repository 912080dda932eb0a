"""The one guess at whether some files are one student's, or those of several."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

from lis640.intake.copies import defined_names, original_name
from lis640.intake.layouts import LmsFile, lms_files
from lis640_grader.errors import InputError
from lis640_grader.reading import SourceFile, Submission, submission_files, submission_from_files
from lis640_grader.reading.kinds import READABLE, Kind, kind_of
from lis640_grader.reading.rivals import rival_files

MANY = 6  # more scripts, notebooks and folders than one student hands in side by side


def several_students(
    paths: Iterable[str], files: Sequence[SourceFile] = (), exercises: Collection[str] = ()
) -> str:
    """Words for why these look like several students' files, or nothing."""
    inner = [_within_archive(path) for path in paths]
    owners = {found.owner: found.path for found in lms_files(inner)}
    if len(owners) > 1:
        first, second, *_ = owners.values()
        return f"{first} and {second} are named as in an LMS download"
    # A browser's or an LMS's copy of a file is no rival to it.
    originals = list({original_name(file.path): file for file in files}.values())
    return rival_files(originals, exercises) if len(originals) > 1 else ""


def _within_archive(path: str) -> str:
    """The part of the path after the innermost archive."""
    parts = path.split("/")
    ends = [at for at, part in enumerate(parts[:-1], 1) if kind_of(part) is Kind.ARCHIVE]
    return "/".join(parts[max(ends, default=0) :])


def read_one_student(path: Path, exercises: Collection[str]) -> Submission:
    """Refuses a folder or an archive that looks like a class."""
    id, files = submission_files(path)
    if not (why := several_students(files)):  # first, as a class is beyond one student's limits
        submission = submission_from_files(id, files)
        if not (why := several_students((), submission.files, exercises)):
            return submission
    raise InputError(
        f"{path} looks like the work of several students: {why}. To grade each student, "
        "add --class. If it is one student's, name the file to grade, or remove the other."
    )


def attempt_the_same(files: Mapping[str, bytes], paths: Collection[str]) -> str:
    """`several_students`, taking any name that two files define for an exercise."""
    counts = Counter(name for path in paths for name in defined_names(files, path))
    if not (shared := [name.decode() for name, count in counts.items() if count > 1]):
        return ""
    try:
        submission = submission_from_files("", {path: files[path] for path in paths})
    except InputError as error:  # such as more than one student may hand in
        return str(error)
    return several_students((), submission.files, shared)


def without_look_alikes(
    uploads: Sequence[LmsFile], files: Mapping[str, bytes], known: Collection[str]
) -> list[LmsFile]:
    """Names such as lis_640_9081234_ann.py fit Canvas's pattern, and must not merge students.

    Canvas gives each file its own number, and a class is seldom one new student with rival files.
    """
    canvas = [upload for upload in uploads if upload.lms == "Canvas"]
    owners = {upload.owner for upload in canvas}
    alone = len(owners) == 1 and owners.isdisjoint(known)
    suspects = defaultdict(list)
    for upload in canvas:
        if upload.file == original_name(upload.file) and kind_of(upload.file) in READABLE:
            suspects[upload.owner, 0 if alone else upload.order].append(upload)
    false = {owner for (owner, _), group in suspects.items() if _are_rivals(group, files)}
    return [u for u in uploads if not (u.lms == "Canvas" and u.owner in false)]


def _are_rivals(uploads: Sequence[LmsFile], files: Mapping[str, bytes]) -> bool:
    """The files of an unpacked zip are not."""
    paths = [upload.path for upload in uploads if "/" not in upload.file]
    return len(paths) >= MANY or (len(paths) > 1 and bool(attempt_the_same(files, paths)))
