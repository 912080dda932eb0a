"""Changes that last for one attempt."""

from collections.abc import Callable
from typing import Any

_ABSENT = object()


class Undo:
    """An ExitStack for callbacks that cannot fail. A student needs 500, so theirs is too slow."""

    def __init__(self) -> None:
        self._steps: list[tuple[Callable[..., Any], tuple[Any, ...]]] = []

    def __enter__(self) -> "Undo":
        return self

    def __exit__(self, *_: object) -> None:
        while self._steps:
            step, args = self._steps.pop()
            step(*args)

    def callback(self, step: Callable[..., Any], *args: Any) -> None:
        self._steps.append((step, args))


def patch(undo: Undo, owner: Any, name: str, value: Any) -> None:
    """Sets an attribute until `undo` closes."""
    before = vars(owner).get(name, _ABSENT)
    setattr(owner, name, value)
    if before is _ABSENT:
        undo.callback(delattr, owner, name)
    else:
        undo.callback(setattr, owner, name, before)
