"""Catches banned shortcuts as they run, so that no alias hides one and no dead code counts."""

import builtins
import functools
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, NoReturn

from torch.overrides import TorchFunctionMode

from .surroundings import patch

AUTOGRAD = "autograd"
_AUTOGRAD_CALLS = (
    "torch.autograd.backward",
    "torch.autograd.grad",
    "torch.autograd.forward_ad.make_dual",
)
_REFERENCE = ("lis640_solutions", "lis640_exercises")
# Where a ban without a dot is looked for.
_LIBRARIES = (
    "torch",
    "torch.Tensor",
    "torch.nn.functional",
    "torch.nn.grad",
    "torch.special",
    "torch.linalg",
    "torch.optim",
    "numpy",
    "numpy.linalg",
    "math",
    "scipy.special",
    "scipy.signal",
    "scipy.ndimage",
    "scipy.spatial.distance",
)


class Forbidden(BaseException):
    pass


class Bans(TorchFunctionMode):
    """`used` says what was tried, even if the code caught the exception.

    `tripwires` swaps the banned names, at no cost to other calls. Entering this as a torch mode
    also sees private routes such as `torch.ops`, but slows every call.
    """

    def __init__(self, banned: Sequence[str]) -> None:
        super().__init__()
        self.banned = tuple(banned)
        self.used = ""
        self._armed = False

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name = getattr(func, "__name__", "").partition(".")[0]
        name = name.removeprefix("special_").removeprefix("linalg_").strip("_")
        if name in self.banned:
            self._trip(name)
        return func(*args, **kwargs or {})

    @contextmanager
    def tripwires(self) -> Iterator[None]:
        waiting = dict(_targets(self.banned))
        real_import = builtins.__import__

        def guarded_import(
            name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
        ) -> Any:
            if level == 0:
                self.find_spec(name)
            known = len(sys.modules)
            module = real_import(name, globals, locals, fromlist, level)
            if len(sys.modules) != known:
                self._wire(waiting, undo)
            return module

        with ExitStack() as undo:
            self._wire(waiting, undo)
            patch(undo, builtins, "__import__", guarded_import)
            patch(undo, sys, "meta_path", [self, *sys.meta_path])
            patch(undo, self, "_armed", True)
            yield

    def find_spec(self, name: str, *_: Any) -> None:
        package = name.partition(".")[0]
        if package in _REFERENCE:
            self._trip(f"the reference solutions ({package})")
        # "sklearn" bans a package, but a ban on `random` or `select` is no ban on Python's own.
        if package not in sys.stdlib_module_names and {package, name} & {*self.banned}:
            self._trip(name)

    def _wire(self, waiting: dict[str, list[tuple[str, str]]], undo: ExitStack) -> None:
        for path in list(waiting):
            owner = _loaded(path)
            if owner is None:
                continue
            for name, label in waiting.pop(path):
                # Not getattr on a module: torch and NumPy answer a miss slowly.
                real = (
                    getattr(owner, name, None) if isinstance(owner, type) else vars(owner).get(name)
                )
                if isinstance(real, type):
                    patch(undo, real, "__init__", self._tripwire(real.__init__, label))  # type: ignore[misc]
                elif callable(real):
                    patch(undo, owner, name, self._tripwire(real, label))

    def _tripwire(self, real: Callable[..., Any], label: str) -> Callable[..., Any]:
        # A library imported meanwhile may keep the tripwire, so it must work again afterwards.
        @functools.wraps(real, updated=())
        def tripwire(*args: Any, **kwargs: Any) -> Any:
            if self._armed:
                self._trip(label)
            return real(*args, **kwargs)

        return tripwire

    def _trip(self, label: str) -> NoReturn:
        self.used = self.used or label
        raise Forbidden(label)


@functools.cache
def _targets(banned: tuple[str, ...]) -> dict[str, list[tuple[str, str]]]:
    """For each module or class, the attributes to swap and what feedback calls them."""
    targets: dict[str, list[tuple[str, str]]] = {}
    for ban in banned:
        if ban == AUTOGRAD:
            paths = list(_AUTOGRAD_CALLS)
        elif "." in ban:
            paths = [ban]
        else:
            paths = [f"{library}.{name}" for library in _LIBRARIES for name in (ban, f"{ban}_")]
        for path in paths:
            owner, _, name = path.rpartition(".")
            targets.setdefault(owner, []).append((name, ban if ban == AUTOGRAD else path))
    return targets


def _loaded(path: str) -> Any:
    """The module or class at this path, once it is wholly imported."""
    if module := sys.modules.get(path):
        return None if getattr(module.__spec__, "_initializing", False) else module
    parent, _, name = path.rpartition(".")
    return vars(sys.modules[parent]).get(name) if parent in sys.modules else None
