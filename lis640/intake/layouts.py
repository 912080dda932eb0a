"""How each LMS names the files of a download."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from lis640.assessment.roster import Lms

_CANVAS = (
    r"(?:(?P<flag>LATE_)?anon_(?P<anonymous>[A-Za-z0-9]+)|(?P<name>.*?)_(?P<late>LATE_|late_)?"
    r"(?!(?:19|20)\d\d_\d\d?_)(?P<id>NUMBER))_(?:(?P<upload>NUMBER)_(?P<file>.+)|(?:text|link)\.html)"
)
# Long numbers are tried first, because a group's name may end in a short one.
CANVAS = [
    re.compile(_CANVAS.replace("NUMBER", n)) for n in ("[1-9][0-9]{2,17}", "[1-9][0-9]{0,17}")
]
MOODLE = re.compile(
    r"(?:.*?/)??(?P<name>[^/]*?)_(?P<id>[0-9]+)_assignsubmission_[a-z]+_?(?:/|$|(?<=_))(?P<file>.*)"
)
BLACKBOARD = re.compile(
    r"(?:.*?/)??(?P<owner>[^/]+?_[^/]+?)_attempt_(?P<time>[0-9]{4}(?:-[0-9]{2}){5})"
    r"(?:_(?P<file>.+)|\.txt)"
)
GRADESCOPE_METADATA = "submission_metadata.yml"
GRADESCOPE = re.compile(r"(?:[^/]*/)?submission_(?P<id>[0-9]{1,18})/(?P<file>.*)")


@dataclass(frozen=True)
class LmsFile:
    """One file of a download, and what its path says."""

    path: str
    lms: Lms
    owner: str
    file: str  # as the student named it; empty for a receipt or a text entry
    name: str = ""
    order: int = 0
    time: datetime | None = None
    late: bool = False


def lms_files(paths: Collection[str]) -> list[LmsFile]:
    """Those of the paths that an LMS has named."""
    found: dict[str, LmsFile] = {}
    for layout in _moodle, _blackboard, _canvas, _gradescope:
        found |= {upload.path: upload for upload in layout(p for p in paths if p not in found)}
    return list(found.values())


def _moodle(paths: Iterable[str]) -> Iterator[LmsFile]:
    for match in filter(None, map(MOODLE.fullmatch, paths)):
        yield LmsFile(match[0], "Moodle", match["id"], match["file"], match["name"])


def _gradescope(paths: Iterable[str]) -> Iterator[LmsFile]:
    """A folder `submission_1` in a student's own folder is not Gradescope's."""
    paths = list(paths)
    matches = list(filter(None, map(GRADESCOPE.fullmatch, paths)))
    parents = {match[0].partition("submission_")[0] for match in matches}
    folders = {path.partition("/")[0] for path in paths if "/" in path}
    described = any(posixpath.basename(path) == GRADESCOPE_METADATA for path in paths)
    numbered = all(len(match["id"]) > 3 for match in matches)
    if (parents == {""} or len(folders) == 1) and (described or numbered):
        for match in matches:
            yield LmsFile(
                match[0], "Gradescope", match["id"], match["file"], order=int(match["id"])
            )


def _blackboard(paths: Iterable[str]) -> Iterator[LmsFile]:
    for match in filter(None, map(BLACKBOARD.fullmatch, paths)):
        try:
            time = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S")
        except ValueError:
            continue
        order = int(match["time"].replace("-", ""))
        yield LmsFile(match[0], "Blackboard", match["owner"], match["file"] or "", "", order, time)


def _canvas(paths: Iterable[str]) -> Iterator[LmsFile]:
    folders = defaultdict(list)
    for path in paths:
        if upload := _canvas_file(path):
            folders[
                path.rpartition("/")[0] if _canvas_name(posixpath.basename(path)) else ""
            ].append(upload)
    for folder, found in folders.items():
        if _canvas_could_make(found) and (not folder or len({u.owner for u in found}) > 1):
            yield from found


def _canvas_name(name: str) -> re.Match[str] | None:
    return CANVAS[0].fullmatch(name) or CANVAS[1].fullmatch(name)


def _canvas_file(path: str) -> LmsFile | None:
    """The name is a file's, or that of the folder into which a student's zip was unpacked."""
    top, slash, inside = path.partition("/")
    if match := _canvas_name(posixpath.basename(path)):
        file = match["file"] or ""
    elif match := _canvas_name(top):
        file = f"{match['file']}{slash}{inside}"
    else:
        return None
    owner, late = match["id"] or match["anonymous"], bool(match["flag"] or match["late"])
    return LmsFile(
        path, "Canvas", owner, file, match["name"] or "", int(match["upload"] or 0), late=late
    )


def _canvas_could_make(found: list[LmsFile]) -> bool:
    """In ann_640_2030_hw.py and bob_640_2030_hw.py, the number is no student's."""
    owners = {(upload.owner, upload.name) for upload in found}
    return len(owners) == len(dict(owners))
