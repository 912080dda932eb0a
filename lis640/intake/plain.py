"""A download that no LMS has named: a file or a folder per student."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from lis640.gradebook.receipts import Receipt
from lis640.intake.copies import original_name
from lis640.intake.layouts import lms_files
from lis640.intake.whose import MANY, attempt_the_same
from lis640_grader.reading.kinds import is_container, is_unnamed_notebook, may_hold_code, stem_of

CLERICAL = re.compile(
    r"(^(readme|license|makefile|__init__|thumbs|desktop)(\.\w+)?|^~\$.*|~"
    r"|\.(csv|tsv|xlsx?|ods|toml|seed|md|txt|ya?ml|json|log|ini|cfg|sh|pyc))$",
    re.IGNORECASE,
)

Entries = dict[str, list[str]]  # the paths under each top-level name; a folder's ends in a slash


def plain_receipts(
    paths: Iterable[str], known: Mapping[str, str], contents: Mapping[str, bytes]
) -> list[Receipt]:
    """`known` gives the ids that top-level names had on earlier runs, which they keep."""
    stems = defaultdict(list)
    entries = _entries(paths)
    code = {top for top in entries if may_hold_code(top) or is_unnamed_notebook(contents, top)}
    for top in entries:
        if (top in code and top != "__init__.py") or not _is_clerical(top):
            stems[_stem(top)].append(top)
    receipts: dict[str, Receipt] = {}
    graded = {stem: [t for t in tops if t in code] or tops[:1] for stem, tops in stems.items()}
    for stem, tops in graded.items():
        for top in tops:
            id = known.get(top) or (stem if len(tops) == 1 else top)
            id = top if id in receipts or (id != stem and id in stems) else id
            files = {path.removeprefix(top) or top: path for path in entries[top]}
            twins = [*tops, *graded.get(original_name(stem), ())]
            doubts = [
                f"{top} and {twin} were graded as two students. Drop one if they are the same."
                for twin in sorted(set(twins) - {top})
            ]
            receipts[id] = Receipt(id, files, doubts=tuple(doubts))
    return list(receipts.values())


def top_name(path: str) -> str:
    return "".join(path.partition("/")[:2])


def sole_container(paths: Iterable[str]) -> str:
    tops = [top for top in _entries(paths) if not _is_clerical(top)]
    return tops[0] if len(tops) == 1 and is_container(tops[0]) else ""


def holds_a_class(folder: str, files: Mapping[str, bytes], download: str) -> bool:
    """Whether a download's only folder or zip, with these files, is more than one student's."""
    inside = {top: paths for top, paths in _entries(files).items() if may_hold_code(top)}
    named_so = _stem(folder).casefold() in (download.casefold(), "submissions")
    packed = len(inside) > 1 and all(map(is_container, inside))
    if (named_so and inside) or packed or len(inside) >= MANY or lms_files(_entries(files)):
        return True
    return bool(attempt_the_same(files, [path for paths in inside.values() for path in paths[:20]]))


def _entries(paths: Iterable[str]) -> Entries:
    entries = defaultdict(list)
    for path in paths:
        entries[top_name(path)].append(path)
    return entries


def _stem(top: str) -> str:
    return top[:-1] if top.endswith("/") else stem_of(top)


def _is_clerical(top: str) -> bool:
    """Any other file, such as a PDF, is a student's, who is told why it cannot be graded."""
    return top == "__init__.py" or (bool(CLERICAL.search(top)) and not may_hold_code(top))
