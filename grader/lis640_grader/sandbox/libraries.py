"""Where a worker imports from, and so which files it may read."""

import importlib.util
import os
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

SECRET_PACKAGES = ("lis640_solutions", "lis640_exercises")
SITE_FOLDERS = ("site-packages", "dist-packages")
SYSTEM_FILES = (
    "/dev/random",
    "/dev/urandom",
    "/dev/zero",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/sys/devices/system/cpu",
    "/usr/share/zoneinfo",
)


def locate(module: str) -> list[Path]:
    """The folders or the file of a module's top-level package, found without importing it."""
    spec = importlib.util.find_spec(module.partition(".")[0])
    if spec is None:
        return []
    file = [spec.origin] if spec.origin else []
    return [Path(place) for place in spec.submodule_search_locations or file]


def secret_packages() -> list[Path]:
    """The course's packages: those that would be imported, and any copy further down the path."""
    copies = [Path(folder, name) for folder in sys.path for name in SECRET_PACKAGES]
    found = [place for name in SECRET_PACKAGES for place in locate(name)]
    return [place for place in found + copies if place.is_absolute() and os.access(place, os.F_OK)]


def import_path(entry: str) -> list[str]:
    """This process's sys.path without the current folder, scripts' folders and checkouts."""
    folders = [Path(folder) for folder in sys.path if Path(folder).is_absolute()]
    kept = [folder for folder in folders if _is_library(folder) or _installed_in(folder)]
    homes = [place.parent for place in _own_code(entry)]
    return [str(folder) for folder in dict.fromkeys(kept + homes)]


def python_code(entry: str) -> list[Path]:
    """Python's own library, the installed packages, the grader and the entry."""
    places = _own_code(entry)
    for folder in map(Path, sys.path):
        places += [folder] if _is_library(folder) else _installed_in(folder)
    return [place.resolve() for place in places if os.access(place, os.F_OK)]


def readable(entry: str, hidden: set[Path]) -> Iterator[tuple[Path, bool]]:
    """Each path to grant, and whether its files may be read or only their names listed."""
    code = set(python_code(entry))
    other_sites = {folder / name for folder in code for name in SITE_FOLDERS} - code
    left_out = hidden | set(filter(os.path.isdir, other_sites))
    above = {parent for path in left_out for parent in path.parents}
    for root in code | {path.resolve() for path in _system_files()}:
        yield from _around(root, left_out, above)
    for folder in map(Path, sys.path):
        if not _is_library(folder) and _installed_in(folder):
            yield folder, False


def _around(path: Path, left_out: set[Path], above: set[Path]) -> Iterator[tuple[Path, bool]]:
    """Landlock only grants, so a folder that holds something hidden is granted piece by piece."""
    if path in left_out:
        return
    yield path, path not in above
    if path in above:
        for child in path.iterdir():
            if not child.is_symlink():
                yield from _around(child, left_out, above)


def _own_code(entry: str) -> list[Path]:
    return locate(__name__) + locate(entry)


def _is_library(folder: Path) -> bool:
    standard = Path(os.__file__).parent
    extensions = folder.name in ("lib-dynload", "DLLs")
    return folder.name in SITE_FOLDERS or folder == standard or extensions


def _installed_in(folder: Path) -> list[Path]:
    """What `pip install --target` put in a folder, which may hold the user's own files too."""
    names: set[str] = set()
    with suppress(OSError):
        for record in folder.glob("*.dist-info/RECORD"):
            lines = record.read_text(encoding="utf-8").splitlines()
            names.update(line.partition(",")[0].partition("/")[0] for line in lines)
    return [folder / name for name in names - {"", ".", "..", "__pycache__"}]


def _system_files() -> Iterator[Path]:
    """Shared libraries, which a late import may load, and a few facts about the machine."""
    yield from map(Path, SYSTEM_FILES)
    multiarch = Path("/usr/lib", sysconfig.get_config_var("MULTIARCH") or "no-multiarch")
    folders = [f"{sys.prefix}/lib", f"{sys.base_prefix}/lib", "/usr/local/lib"]
    folders += os.environ.get("LD_LIBRARY_PATH", "").split(":")
    if multiarch.is_dir():
        yield from (multiarch, Path("/lib", multiarch.name))
    else:
        folders += ["/lib", "/lib64", "/usr/lib", "/usr/lib64"]
    for folder in filter(os.path.isabs, folders):
        with suppress(OSError):
            yield from (path for path in Path(folder).glob("lib*.so*") if path.is_file())
