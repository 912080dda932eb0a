"""The Typst compiler and its string literals. Kits carry this module, but not `typst_markup`."""

import functools
import re
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import typst


@functools.cache
def compiler() -> "typst.Compiler":
    """Works offline, and can read the folder of templates and nothing else."""
    import typst

    return typst.Compiler(root=Path(__file__).parent / "templates")


def literal(text: str) -> str:
    """Text as a Typst string, in which nothing counts as markup."""
    printable = re.sub(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]", "?", text)
    return '"' + re.sub(r'["\\]', r"\\\g<0>", printable).replace("\n", "\\n") + '"'
