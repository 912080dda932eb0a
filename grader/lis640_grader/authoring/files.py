"""Imports an instructor's Python file, and finds the other files that are the instructor's."""

import ast
import contextlib
import hashlib
import importlib.util
import sys
import traceback
from collections.abc import Iterator
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType

from ..errors import AuthoringError, InputError

_FOLDERS = "__folders__"  # a loaded file's own, and those that it put on sys.path


def load_file(path: Path) -> ModuleType:
    """Imports the file once per content. It may import the modules that lie beside it."""
    path = path.resolve()
    if not path.exists():
        raise AuthoringError(f"{path} does not exist.")
    if not path.is_file() or path.suffix != ".py":
        raise AuthoringError(f"{path} is not a Python file.")
    name = f"lis640_file_{hashlib.sha256(bytes(path) + path.read_bytes()).hexdigest()[:16]}"
    if name in sys.modules:
        return sys.modules[name]
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    before = list(sys.path)
    sys.path.insert(0, str(path.parent))
    try:
        _refuse_taken_names(path, path.parent)
        # Standard output may be carrying JSON.
        with contextlib.redirect_stdout(sys.stderr):
            spec.loader.exec_module(module)
        added = [Path(entry).resolve() for entry in sys.path if entry not in before]
        vars(module)[_FOLDERS] = [path.parent, *added]
        for file in files_beside(path):
            _refuse_taken_names(file, path.parent)
    except (Exception, SystemExit) as error:
        del sys.modules[name]
        raise _import_error(path, error) from error
    finally:
        sys.path[:] = before
    return module


def files_beside(path: Path) -> list[Path]:
    """The instructor's file, and the modules from its folders that are imported by now."""
    folders, found = vars(load_file(path))[_FOLDERS], {path.resolve()}
    for name, module in list(sys.modules.items()):
        file = vars(module).get("__file__") if isinstance(module, ModuleType) else None
        if not isinstance(file, str) or "site-packages" in file:
            continue
        home = Path(file).parent if file.endswith("__init__.py") else Path(file).with_suffix("")
        parts = tuple(name.split("."))
        if home.parts[-len(parts) :] == parts and home.parents[len(parts) - 1].resolve() in folders:
            found.add(Path(file).resolve())
    return sorted(found)


def _refuse_taken_names(file: Path, folder: Path) -> None:
    """Python would quietly hand over the module that it already has under that name."""
    for name in _imported_names(file):
        beside = PathFinder.find_spec(name, [str(folder)]) if name in sys.modules else None
        taken = getattr(sys.modules.get(name), "__file__", None)
        if beside and beside.origin and beside.origin != taken:
            raise InputError(
                f"the name {name} is taken by {taken or 'Python'}. Rename {beside.origin}."
            )


def _imported_names(file: Path) -> Iterator[str]:
    for node in ast.walk(ast.parse(file.read_bytes(), file)):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]


def _import_error(path: Path, error: BaseException) -> AuthoringError:
    if isinstance(error, InputError) and str(error).startswith(str(path.parent)):
        return AuthoringError(error)
    frames = traceback.extract_tb(error.__traceback__)
    lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(path)]
    kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
    return AuthoringError(f"{path}{''.join(lines[-1:])} cannot be imported: {kind}{error}")
