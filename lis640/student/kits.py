"""Tells a student kit from the full package, and finds the kits that are installed.

A kit is a folder on `sys.path` that holds a part of this package beside an assignment's data.
"""

import importlib.util
import sys
from pathlib import Path

PREFIX = "lis640_kit_"
KIT_FILE, BANK_FILE = "public.lis640", "bank.lis640"


def has_course() -> bool:
    """Whether this is the full package, rather than the part of it that a kit carries."""
    return importlib.util.find_spec("lis640.course") is not None


def distribution() -> str:
    """The name under which this code was installed."""
    folder = Path(__file__).parents[2].name
    return folder if folder.startswith(PREFIX) else "lis640"


def installed_kits() -> list[Path]:
    """The folder of each, which is named after its assignment."""
    folders = (Path(entry) for entry in dict.fromkeys(sys.path) if PREFIX in entry)
    return [folder for folder in folders if (folder / KIT_FILE).is_file()]
