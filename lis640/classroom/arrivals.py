"""What happens when a submission reaches the gradebook: its page's name, and whether it counts."""

import itertools
import re
import unicodedata
from collections.abc import Container

from msgspec.structs import replace

from lis640.classroom.records import Receipt

_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def settle(stored: Receipt, arrived: Receipt) -> Receipt:
    """Which of two submissions of one student counts: the newer one, if it can be read."""
    if arrived.digest == stored.digest:
        # Handing in the same work again makes nobody late.
        same_attempt = arrived.handin.order == stored.handin.order
        return replace(stored, handin=arrived.handin) if same_attempt else stored
    if arrived.handin.lms == stored.handin.lms and arrived.handin.order < stored.handin.order:
        return stored
    if arrived.handin.order == stored.handin.order and _is_old_download(stored, arrived):
        reason = f"{arrived.download} holds a version that the one in {stored.download} replaced."
        return replace(stored, passed_over=f"{reason} The replacement still counts.")
    if arrived.problem and not stored.problem:
        reason = f"A later submission cannot be read, so the earlier one counts. {arrived.problem}"
        return replace(stored, passed_over=reason)
    return replace(arrived, page=stored.page, earlier=(*stored.earlier, stored.digest))


def page_name(id: str, taken: Container[str]) -> str:
    """A name that is safe on every system, and that differs from the case-folded `taken`."""
    stem = re.sub(r"[^\w.@-]+", "_", unicodedata.normalize("NFKC", id))[:50].strip(".-") or "_"
    stem = f"_{stem}" if _DEVICE.match(stem) else stem
    names = itertools.chain([f"{stem}.html"], (f"{stem}~{n}.html" for n in itertools.count(2)))
    return next(name for name in names if name.casefold() not in taken)


def _is_old_download(stored: Receipt, arrived: Receipt) -> bool:
    return arrived.digest in stored.earlier and arrived.download != stored.download
