"""How each LMS names the files of a download."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from lis640.assessment.roster import Lms

_NUMBER = "[1-9][0-9]{0,17}"
# A group's name may end in a number, and a file's may begin with one, so every split is tried.
CANVAS_REST = re.compile(
    rf"(?P<late>LATE_|late_)?(?!(?:19|20)\d\d_\d\d?_)(?P<id>{_NUMBER})_"
    rf"(?:(?P<upload>{_NUMBER})_(?P<file>.+)|(?:text|link)\.html)"
)
CANVAS_ANONYMOUS = re.compile(
    rf"(?P<late>LATE_)?anon_(?P<id>[A-Za-z0-9]+)_(?:(?P<upload>{_NUMBER})_(?P<file>.+)|(?:text|link)\.html)"
)
CANVAS_QUIZ = re.compile(
    rf"(?P<name>[-\w]*?)(?P<id>[0-9]+)_question_(?P<question>{_NUMBER})_(?P<upload>{_NUMBER})_(?P<file>.+)"
)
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
    other_owners: tuple[str, ...] = ()


def lms_files(paths: Collection[str], known: Collection[str] = ()) -> list[LmsFile]:
    """Those of the paths that an LMS has named. `known` ids settle a name with two readings."""
    found: dict[str, LmsFile] = {}
    for layout in _moodle, _blackboard, partial(_canvas, known=known), _gradescope:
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


def _canvas(paths: Iterable[str], known: Collection[str]) -> Iterator[LmsFile]:
    readings = [found for path in paths if (found := _canvas_readings(path))]
    sizes = {len(only.owner) for only, *others in readings if not others}

    def fit(reading: LmsFile) -> tuple[bool, ...]:
        """Canvas's numbers are longer than those in names."""
        size = len(reading.owner)
        return (
            reading.owner in known,
            min(size, len(str(reading.order or 100))) > 2,
            size in sizes,
            size > 3,
        )

    folders = defaultdict(list)
    for found in readings:
        upload = max(found, key=fit)
        as_likely = (other for other in found if fit(other)[1:] >= fit(upload)[1:])
        rivals = (other.owner for other in as_likely if _could_replace(other, upload))
        upload = replace(upload, other_owners=tuple(rivals))
        is_a_file = bool(_canvas_names(upload.path, posixpath.basename(upload.path)))
        folders[upload.path.rpartition("/")[0] if is_a_file else ""].append(upload)
    for folder, found in folders.items():
        if _canvas_could_make(found) and (not folder or len({u.owner for u in found}) > 1):
            yield from found


def _could_replace(other: LmsFile, chosen: LmsFile) -> bool:
    """A quiz's id is as long as it can be. Elsewhere, Canvas has more uploads than users."""
    if other.order == chosen.order:
        return len(other.owner) > len(chosen.owner)
    return other.owner != chosen.owner and len(str(other.order)) >= len(other.owner)


def _canvas_readings(path: str) -> list[LmsFile]:
    """The name is a file's, or that of the folder into which a student's zip was unpacked."""
    top, slash, inside = path.partition("/")
    if found := _canvas_names(path, posixpath.basename(path)):
        return found
    return [replace(one, file=f"{one.file}{slash}{inside}") for one in _canvas_names(path, top)]


def _canvas_names(path: str, name: str) -> list[LmsFile]:
    """Every way to read it as a name that Canvas made."""
    if quiz := CANVAS_QUIZ.fullmatch(name):  # the user's id follows their name with no gap
        digits, file = quiz["id"], f"question_{quiz['question']}/{quiz['file']}"
        return [
            LmsFile(
                path,
                "Canvas",
                digits[at:],
                file,
                quiz["name"] + digits[:at] or digits,
                int(quiz["upload"]),
            )
            for at in range(len(digits))
            if digits[at] != "0"
        ]
    if anonymous := CANVAS_ANONYMOUS.fullmatch(name):
        splits = [("", anonymous)]
    else:
        gaps = (gap.start() for gap in re.finditer("_", name))
        splits = [(name[:at], rest) for at in gaps if (rest := CANVAS_REST.fullmatch(name, at + 1))]
    return [
        LmsFile(
            path,
            "Canvas",
            rest["id"],
            rest["file"] or "",
            who,
            int(rest["upload"] or 0),
            late=bool(rest["late"]),
        )
        for who, rest in splits
        if not who.endswith(("_LATE", "_late"))
    ]


def _canvas_could_make(found: list[LmsFile]) -> bool:
    """In ann_640_2030_hw.py and bob_640_2030_hw.py, the number is no student's."""
    owners = {(upload.owner, upload.name) for upload in found}
    return len(owners) == len(dict(owners))
