"""Judges code and answers. Knows no topic.

The names here load on first use, so that marking a formula never waits for torch.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .authoring.cases import Case as Case
    from .authoring.cases import Draw as Draw
    from .authoring.declaration import Code as Code
    from .authoring.declaration import Exercise as Exercise
    from .authoring.declaration import Steps as Steps
    from .authoring.declaration import exercise as exercise
    from .authoring.networks import network as network
    from .authoring.networks import network_case as network_case
    from .marking import mark_formula as mark_formula
    from .sandbox import Limits as Limits
    from .worker.descent import watched_descent as watched_descent
    from .worker.outputs import Misfit as Misfit
    from .worker.outputs import describe as describe

_HOMES = {
    "Case": "authoring.cases",
    "Code": "authoring.declaration",
    "Draw": "authoring.cases",
    "Exercise": "authoring.declaration",
    "Limits": "sandbox",
    "Misfit": "worker.outputs",
    "Steps": "authoring.declaration",
    "describe": "worker.outputs",
    "exercise": "authoring.declaration",
    "network": "authoring.networks",
    "network_case": "authoring.networks",
    "mark_formula": "marking",
    "watched_descent": "worker.descent",
}
__all__ = [*_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f".{_HOMES[name]}", __name__), name)
