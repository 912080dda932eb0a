"""Tells the student's own code from a library's, a driver's and the grader's."""

import functools
import inspect
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, FrameType, FunctionType
from typing import Any

DRIVER = "lis640_driver"  # the `__name__` that an author's driver runs under
_NOT_THEIRS = (str(Path(inspect.__file__).parent), str(Path(__file__).parents[1]), "<frozen")
_TO_TEXT = ("__repr__", "__str__", "__format__")


def is_library(file: str) -> bool:
    return "-packages" in file or file.startswith(_NOT_THEIRS)


def is_students(frame: FrameType | None) -> bool:
    """Whether the student's code makes this call, perhaps through torch modes."""
    while frame and frame.f_code.co_name == "__torch_function__":
        frame = frame.f_back
    if frame is None or is_library(frame.f_code.co_filename):
        return False
    return frame.f_globals.get("__name__") != DRIVER


def is_formatting(frame: FrameType | None) -> bool:
    """Whether a library makes this call to turn an array into text, with no own code between."""
    while frame and is_library(frame.f_code.co_filename):
        if frame.f_code.co_name in _TO_TEXT or frame.f_code.co_filename.endswith("arrayprint.py"):
            return True
        frame = frame.f_back
    return False


def own_functions(found: Any) -> list[FunctionType]:
    """The student's own functions behind a function, a wrapper or a class."""
    if isinstance(found, type):
        members = (member for owner in found.__mro__ for member in vars(owner).values())
        return [f for part in members if not isinstance(part, type) for f in own_functions(part)]
    if isinstance(found, functools.partial):
        return own_functions(found.func)
    with suppress(Exception):  # Any global may come here, whatever its __getattr__ does.
        found = inspect.unwrap(found)
    if isinstance(found, FunctionType) and not is_library(found.__code__.co_filename):
        return [found]
    return []


def names_in(code: CodeType) -> Iterator[str]:
    """The globals and attributes that it mentions."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant)
