"""Reads each student's work out of a download: their code, and what a marker may want to see."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, partial

import msgspec
from msgspec.structs import replace

from lis640.assessment.written import TOKEN
from lis640.gradebook.receipts import Receipt, Response
from lis640.intake.copies import original_name
from lis640.intake.downloads import Download
from lis640.intake.whose import MANY, several_students
from lis640.storage.stored import digest, digest_of
from lis640.student.answers import preference
from lis640_grader.errors import InputError
from lis640_grader.reading import Submission, archive_files, submission_from_files
from lis640_grader.reading.files import MB, LazyFiles, is_stray
from lis640_grader.reading.submission import MAX_ZIP_DEPTH

READERS = 4  # most of reading is unzipping, which runs in parallel
BATCH = 32  # students whose files are in memory at once
MAX_KEPT_BYTES, MAX_KEPT_FILES = 100 * MB, 200  # of one student
DEFINITION = re.compile(r"^[ \t]*(?:def|class) +(\w+)", re.MULTILINE)
_KEPT = re.compile(
    r"\.(ipynb(\.\w+)?|pdf|png|jpe?g|gif|svg|heic|md|txt|docx?|odt|html?|tex)$", re.I
)

Contents = dict[str, bytes]  # by digest


def read_submissions(
    download: Download, keep: Callable[[Contents], None], exercises: Collection[str] = ()
) -> list[Receipt]:
    """`keep` is given all that the receipts have a digest of."""
    receipts, read = [], partial(_read, download, exercises)
    with ThreadPoolExecutor(READERS) as threads:
        for start in range(0, len(download.receipts), BATCH):
            batch = list(threads.map(read, download.receipts[start : start + BATCH]))
            receipts += [receipt for receipt, _ in batch]
            keep({digest: data for _, contents in batch for digest, data in contents.items()})
    return receipts


def _read(
    download: Download, exercises: Collection[str], receipt: Receipt
) -> tuple[Receipt, Contents]:
    contents: Contents = {}

    def keep(content: bytes) -> str:
        contents[found := digest(content)] = content
        return found

    own = download.files(receipt)
    read = cache(own.__getitem__)  # so that a notebook is unpacked once
    files = LazyFiles({name: partial(read, name) for name in own})
    try:
        submission = submission_from_files("The submission", files)
        if not receipt.lms:
            receipt = _if_one_student(receipt, submission, exercises)
    except InputError as error:
        cause = digest(ascii((str(error), *receipt.files)).encode())
        return replace(receipt, digest=cause, problem=str(error), kept=_kept(files, keep)), contents
    code = keep(msgspec.msgpack.encode(submission))
    receipt = replace(
        receipt, digest=code, code=code, notes=submission.notes, kept=_kept(files, keep)
    )
    paths = (file.path for file in sorted(submission.files, key=preference) if file.is_notebook)
    notebooks = (contents.get(receipt.kept.get(path, ""), b"") for path in paths)
    if labelled := [notebook for notebook in notebooks if TOKEN.encode() in notebook]:
        from lis640.intake.written import written_responses

        under: dict[str, Response] = {}
        for notebook in labelled:
            under |= written_responses(notebook, keep)
        written = keep(msgspec.msgpack.encode(under))
        receipt = replace(
            receipt, written=written, digest=digest_of(code, written, receipt.attached)
        )
    return receipt, contents


def _if_one_student(
    receipt: Receipt, submission: Submission, exercises: Collection[str]
) -> Receipt:
    """A few rival files may be one student's drafts. Many are a section's folder, or a download."""
    files = submission.files
    if len(files) < 2:
        return receipt
    names = [{n for cell in file.cells for n in DEFINITION.findall(cell.text)} for file in files]
    definers = {
        name: {
            original_name(file.path) for file, own in zip(files, names, strict=True) if name in own
        }
        for name in exercises
    }
    most = max(map(len, definers.values()), default=0)
    if most >= MANY or several_students(file.path for file in files):
        raise InputError("It holds the work of many students. Grade it by itself, as a class.")
    if most > 1 and (why := several_students((), files, exercises)):
        cure = "If so, drop it, and grade it by itself as a class."
        return replace(receipt, crowd=f"It may hold several students' work: {why}. {cure}")
    return receipt


def _kept(files: Mapping[str, bytes], keep: Callable[[bytes], str]) -> dict[str, str]:
    """Notebooks come first. What is past the limit on size is only named."""
    found = dict(_documents(files, "", 0))
    names = sorted(found, key=lambda name: (".ipynb" not in name.lower(), name.count("/"), name))
    kept, size = dict.fromkeys(names[:MAX_KEPT_FILES], ""), 0
    for name in kept:
        with suppress(InputError):
            size += len(content := found[name]()) if size <= MAX_KEPT_BYTES else 0
            kept[name] = keep(content) if size <= MAX_KEPT_BYTES else ""
    return kept


def _documents(
    files: Mapping[str, bytes], prefix: str, depth: int
) -> Iterator[tuple[str, Callable[[], bytes]]]:
    zips = [name for name in files if name.lower().endswith(".zip") and depth < MAX_ZIP_DEPTH]
    for name in files:
        if _KEPT.search(name) and not is_stray(name):
            yield prefix + name, partial(files.__getitem__, name)
    for name in zips[:MANY]:
        with suppress(InputError):
            yield from _documents(archive_files(files[name]), f"{prefix}{name}/", depth + 1)
