"""Catches banned shortcuts as they run, so that no alias hides one and no dead code counts."""

import builtins
import functools
import importlib._bootstrap
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from types import FrameType
from typing import Any, NoReturn

import numpy as np

from .banned_names import AUTOGRAD, Target, loaded, paths_of, targets_at
from .operator_bans import ban_backward_passes, ban_operators
from .own_code import is_formatting, is_students
from .undo import Undo, patch

_REFERENCE = ("lis640_solutions", "lis640_exercises")
_IMMUTABLE = 1 << 8  # Py_TPFLAGS_IMMUTABLETYPE


class Forbidden(BaseException):
    pass


def forbids_import(banned: Sequence[str], module: str) -> bool:
    package = module.partition(".")[0]
    # "sklearn" bans a package, but a ban on `random` or `select` is no ban on Python's own.
    is_banned = package not in sys.stdlib_module_names and (package in banned or module in banned)
    return is_banned or package in _REFERENCE


class Bans:
    """`used` says what was tried, even if the code caught the exception or ran it in a thread."""

    def __init__(self, banned: Sequence[str]) -> None:
        self.banned = tuple(banned)
        self.used = ""
        self._armed = False
        self._paths = _paths_by_owner(self.banned)
        self._waiting: dict[str, list[tuple[str, str]]] = {}
        # Made once, in the warm process, for all students.
        self._tripwire = functools.cache(self._new_tripwire)
        self._targets = functools.cache(self._find_targets)

    @contextmanager
    def in_force(self) -> Iterator[None]:
        self.used, self._waiting = "", self._paths.copy()
        with Undo() as undo:
            ban_operators(self.banned, self._trip, undo)
            if AUTOGRAD in self.banned:
                ban_backward_passes(self._trip, undo)
            if any(ban in vars(np.ndarray) for ban in self.banned):
                self._watch_array_methods(undo)
            self._wire(undo)
            self._guard_imports(undo)
            patch(undo, self, "_armed", True)
            yield

    def find_spec(self, name: str, *_: Any) -> None:
        if forbids_import(self.banned, name):
            package = name.partition(".")[0]
            self._trip(f"the reference solutions ({package})" if package in _REFERENCE else name)

    def _guard_imports(self, undo: Undo) -> None:
        """Refuses banned packages, and wires the banned names of one that arrives late."""
        statement, function = builtins.__import__, vars(importlib._bootstrap)["_gcd_import"]

        def guarded(name: str, level: int, load: Callable[[], Any]) -> Any:
            if level == 0:
                self.find_spec(name)
            known = len(sys.modules)
            module = load()
            if len(sys.modules) != known and self._armed:
                self._wire(undo)
            return module

        def by_statement(
            name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
        ) -> Any:
            return guarded(name, level, lambda: statement(name, globals, locals, fromlist, level))

        def by_importlib(name: str, package: str | None = None, level: int = 0) -> Any:
            return guarded(name, level, lambda: function(name, package, level))

        patch(undo, builtins, "__import__", by_statement)
        patch(undo, importlib._bootstrap, "_gcd_import", by_importlib)
        patch(undo, sys, "meta_path", [self, *sys.meta_path])

    def _wire(self, undo: Undo) -> None:
        owners = tuple(owner for owner in self._waiting if loaded(owner) is not None)
        for owner in owners:
            self._waiting.pop(owner, None)
        for target in self._targets(owners):
            real = getattr(target.owner, target.name)
            if isinstance(real, type) and not real.__flags__ & _IMMUTABLE:
                patch(undo, real, "__init__", self._tripwire(real.__init__, target))  # type: ignore[misc]
            else:
                patch(undo, target.owner, target.name, self._tripwire(real, target))

    def _find_targets(self, owners: tuple[str, ...]) -> list[Target]:
        """All are found before any is swapped, since aliases are known by identity."""
        paths = [each for owner in owners for each in self._paths[owner]]
        return [target for path, ban in paths for target in targets_at(path, ban)]

    def _new_tripwire(self, real: Callable[..., Any], target: Target) -> Callable[..., Any]:
        def guarded(call: Callable[..., Any]) -> Callable[..., Any]:
            # A library imported meanwhile may keep the tripwire, so it must work again afterwards.
            @functools.wraps(call, updated=())
            def tripwire(*args: Any, **kwargs: Any) -> Any:
                if self._armed and _is_bound_by(target, sys._getframe(1)):
                    self._trip(target.label)
                return call(*args, **kwargs)

            return tripwire

        tripwire = guarded(real)
        if isinstance(real, np.ufunc):
            for method in ("reduce", "accumulate", "reduceat", "outer", "at"):
                setattr(tripwire, method, guarded(getattr(real, method)))
        return tripwire

    def _watch_array_methods(self, undo: Undo) -> None:
        """NumPy's array type cannot be changed, so its methods take a profiler, which is slow."""

        def watch(frame: FrameType, event: str, called: Any) -> None:
            is_banned = event == "c_call" and called.__name__ in self.banned and self._armed
            if is_banned and isinstance(called.__self__, np.ndarray) and is_students(frame):
                self._trip(f"numpy.ndarray.{called.__name__}")

        undo.callback(sys.setprofile, sys.getprofile())
        undo.callback(threading.setprofile, threading.getprofile())
        sys.setprofile(watch)
        threading.setprofile(watch)

    def _trip(self, label: str) -> NoReturn:
        self.used = self.used or label
        raise Forbidden(label)


def _is_bound_by(target: Target, caller: FrameType) -> bool:
    return is_students(caller) if target.students_only else not is_formatting(caller)


def _paths_by_owner(banned: tuple[str, ...]) -> dict[str, list[tuple[str, str]]]:
    """For each module or class, the paths in it that may be banned, each with its ban."""
    owners: dict[str, list[tuple[str, str]]] = {}
    for ban in banned:
        for path in paths_of(ban):
            owners.setdefault(path.rpartition(".")[0], []).append((path, ban))
    return owners
