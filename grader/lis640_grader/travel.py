"""Turns a function that travelled in a key back into one that can be called."""

import functools
import importlib
from collections.abc import Callable
from typing import Any

from .wire import Source


def revive(source: Source, **names: Any) -> Callable[..., Any]:
    """`names` are the globals that the function's text may use."""
    if source.text:
        exec(compile(source.text, f"<{source.name}>", "exec"), names)
        function = names[source.name]
    else:
        module, _, name = source.name.partition(":")
        function = getattr(importlib.import_module(module), name)
    return functools.partial(function, **source.settings)
