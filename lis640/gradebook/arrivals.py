"""What happens when a submission reaches the gradebook: its page's name, and whether it counts."""

import itertools
import re
import unicodedata
from collections.abc import Container

from msgspec.structs import replace

from lis640.gradebook.records import Receipt

_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def settle(stored: Receipt, arrived: Receipt) -> Receipt:
    """Which of two submissions of one student counts: the newer one, if it can be read."""
    old, new = stored.handin, arrived.handin
    if arrived.digest == stored.digest:
        # Handing in the same work again makes nobody late.
        first = min(new, old, key=lambda handin: handin.order)
        handin = replace(first, order=max(old.order, new.order))
        if new.order == old.order and old.submitted:
            handin = replace(handin, submitted=old.submitted)
        return replace(stored, handin=handin, download=arrived.download)
    ordered = new.lms == old.lms and new.order != old.order
    if ordered and new.order < old.order:
        return stored
    elsewhere = not ordered and arrived.download != stored.download
    if elsewhere and arrived.digest in stored.earlier:
        rivalry = f"{arrived.download} holds an older version. That of {stored.download} counts."
        return replace(stored, rivalry=rivalry)
    if arrived.problem and not stored.problem:
        rivalry = f"A later submission cannot be read, so the earlier one counts. {arrived.problem}"
        return replace(stored, rivalry=rivalry)
    # A file's name is weak proof that it is the same student's.
    rivalry = f"It replaced the submission from {stored.download}." * (elsewhere and not new.lms)
    earlier = (*stored.earlier, stored.digest)
    return replace(arrived, page=stored.page, earlier=earlier, rivalry=rivalry)


def page_name(id: str, taken: Container[str]) -> str:
    """A name that is safe on every system, and that differs from the case-folded `taken`."""
    stem = re.sub(r"[^\w.@-]+", "_", unicodedata.normalize("NFKC", id))[:50].strip(".-") or "_"
    stem = f"_{stem}" if _DEVICE.match(stem) else stem
    names = itertools.chain([f"{stem}.html"], (f"{stem}~{n}.html" for n in itertools.count(2)))
    return next(name for name in names if name.casefold() not in taken)
