"""Reads a submission and finds its answers by name, without running any of it."""

from .code import Code, Definition
from .files import Limits, archive_files, folder_files
from .flaws import Flaw
from .sources import Cell, SourceFile
from .submission import Submission, read_submission, submission_files, submission_from_files

__all__ = [
    "Cell",
    "Code",
    "Definition",
    "Flaw",
    "Limits",
    "SourceFile",
    "Submission",
    "archive_files",
    "folder_files",
    "read_submission",
    "submission_files",
    "submission_from_files",
]
