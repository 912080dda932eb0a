"""Imports an instructor's Python file, and collects the exercises that a module declares."""

import contextlib
import hashlib
import importlib.util
import sys
import traceback
from pathlib import Path
from types import ModuleType

from ..errors import AuthoringError


def load_file(path: Path) -> ModuleType:
    """Imports the file once per content. It may import the modules that lie beside it."""
    path = path.resolve()
    if not path.is_file() or path.suffix != ".py":
        raise AuthoringError(f"{path} is not a Python file.")
    name = f"lis640_file_{hashlib.sha256(bytes(path) + path.read_bytes()).hexdigest()[:16]}"
    if name in sys.modules:
        return sys.modules[name]
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    sys.path.insert(0, str(path.parent))
    try:
        # Standard output may be carrying JSON.
        with contextlib.redirect_stdout(sys.stderr):
            spec.loader.exec_module(module)
    except Exception as error:
        del sys.modules[name]
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(path)]
        raise AuthoringError(
            f"{path}{''.join(lines[-1:])} cannot be imported: {type(error).__name__}: {error}"
        ) from error
    finally:
        sys.path.remove(str(path.parent))
    return module


def files_beside(path: Path) -> list[Path]:
    """The instructor's file, and the modules from its folder that are imported by now."""
    path = path.resolve()
    found = {path}
    for name, module in list(sys.modules.items()):
        file = Path(vars(module).get("__file__") or "") if isinstance(module, ModuleType) else None
        home = path.parent.joinpath(*name.split("."))
        if file in (home.with_suffix(".py"), home / "__init__.py"):
            found.add(file)
    return sorted(found)
