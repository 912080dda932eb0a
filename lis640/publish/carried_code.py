"""The part of lis640's own source that kits and autograders carry. It never holds the course."""

import ast
import importlib.metadata
import importlib.util
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import lis640
import lis640_grader

_HOMES = {package.__name__: Path(package.__path__[0]) for package in (lis640, lis640_grader)}
_LEFT_OUT = re.compile(r"(lis640\.(course|assessment)|lis640_grader\.(authoring|audit))(\.|$)")
_DATA = {
    "lis640.render.html": "lis640/render/templates/exercise.html",
    "lis640.render.plots": "lis640/render/templates/plots.typ",
}


@dataclass(frozen=True)
class CarriedCode:
    files: dict[str, bytes]
    requirements: list[str]


def code_for(*roots: str, unused: Iterable[str] = ()) -> CarriedCode:
    """These modules and all that they import, with the packages to install, except `unused` ones.

    The grader comes whole but for authoring, since sandboxes name modules in text.
    """
    grader = _HOMES["lis640_grader"]
    paths = (path.relative_to(grader.parent).with_suffix("") for path in grader.rglob("*.py"))
    waiting = [*roots, *(".".join(path.parts).removesuffix(".__init__") for path in paths)]
    seen, files = set[str](), dict[str, bytes]()
    while waiting:
        if (module := waiting.pop()) in seen or _LEFT_OUT.match(module):
            continue
        seen.add(module)
        for name in filter(None, [_file_of(module), _DATA.get(module)]):
            files[name] = _path(name).read_bytes()
        if file := _file_of(module):
            waiting += [module.rpartition(".")[0], *_imports(file, files[file])]
    packages = {module.partition(".")[0] for module in seen} - {*unused}
    return CarriedCode(dict(sorted(files.items())), _requirements(packages))


def _path(name: str) -> Path:
    package, _, rest = name.partition("/")
    return _HOMES[package] / rest


def _file_of(module: str) -> str | None:
    stem = module.replace(".", "/")
    candidates = [f"{stem}/__init__.py"]
    if "." in module:
        candidates.append(f"{stem}.py")
    is_ours = module.partition(".")[0] in _HOMES
    return next((name for name in candidates if is_ours and _path(name).is_file()), None)


def _imports(file: str, source: bytes) -> Iterator[str]:
    package = file.rpartition("/")[0].replace("/", ".")
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (module, *(f"{module}.{alias.name}" for alias in node.names))


def _requirements(imported: Iterable[str]) -> list[str]:
    """lis640's requirements for these packages, and matplotlib, which students' code may use."""
    wanted = {*imported, "matplotlib"}
    ours = importlib.metadata.requires("lis640") or []
    return [r for r in ours if re.split(r"[^\w-]", r)[0] in wanted and "extra ==" not in r]
