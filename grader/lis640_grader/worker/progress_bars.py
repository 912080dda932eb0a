"""A silent stand-in for tqdm. Colab has it, and nobody watches a progress bar during grading."""

import sys
from collections.abc import Iterator
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from typing import Any

from .undo import Undo

_PARTS = ("auto", "autonotebook", "notebook", "std")


class _Bar:
    n = 0
    write = staticmethod(print)

    def __init__(self, iterable: Any = (), *_: Any, **options: Any) -> None:
        self.iterable, self.total = iterable, options.get("total")

    def __iter__(self) -> Iterator[Any]:
        yield from self.iterable

    def __len__(self) -> int:
        return self.total or len(self.iterable)

    def __enter__(self) -> "_Bar":
        return self

    def _ignore(self, *_: Any, **__: Any) -> None:
        pass

    __exit__ = update = close = refresh = reset = _ignore
    set_description = set_description_str = set_postfix = set_postfix_str = _ignore


def _range_bar(*bounds: int, **_: Any) -> _Bar:
    return _Bar(range(*bounds))


def _module(name: str, **parts: Any) -> Any:
    module = module_from_spec(ModuleSpec(name, None))
    vars(module).update(parts, tqdm=_Bar, tqdm_notebook=_Bar, trange=_range_bar)
    return module


_MODULES = {f"tqdm.{part}": _module(f"tqdm.{part}") for part in _PARTS}
_MODULES["tqdm"] = _module("tqdm", **dict(zip(_PARTS, _MODULES.values(), strict=True)))


def silence_progress_bars(undo: Undo) -> None:
    undo.callback(sys.modules.update, {n: sys.modules[n] for n in _MODULES if n in sys.modules})
    for name in _MODULES:
        undo.callback(sys.modules.pop, name, None)
    sys.modules.update(_MODULES)
