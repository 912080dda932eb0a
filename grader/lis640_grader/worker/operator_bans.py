"""Bans inside torch, where every alias, module, thread and script ends up."""

import sys
from collections.abc import Callable
from functools import cache, partial
from types import SimpleNamespace
from typing import Any, NoReturn

import torch

from . import drivers
from .banned_names import AUTOGRAD, operators_of, overloads, plain_name
from .own_code import is_formatting, is_students
from .undo import Undo, patch

Trip = Callable[[str], NoReturn]

# The autograd keys see each call that code makes, with or without gradients. They do not see the
# calls inside a kernel, so a ban on `sum` spares `mean`.
_BUILT = {"CPU": True, "CUDA": torch.backends.cuda.is_built(), "MPS": torch.backends.mps.is_built()}
_KEYS = [f"Autograd{device}" for device, is_built in _BUILT.items() if is_built]
_GRAD_FN = vars(torch._C.TensorBase)["grad_fn"]


def ban_operators(banned: tuple[str, ...], trip: Trip, undo: Undo) -> None:
    """Replaces the banned operators' kernels, which costs the others nothing."""
    labels, known = _covered(banned)
    if not known:
        return
    # torch.library.Library wraps this, and has no public way to take a kernel back.
    library: Any = torch._C._dispatch_library("IMPL", "aten", "")
    undo.callback(library.reset)
    for operator, label in known:
        for key in _KEYS:
            library.impl(operator, key, partial(_kernel, trip, label, operator), False)
    # Inference mode skips the autograd keys. To honest code it is the same as no_grad.
    patch(undo, torch._C, "_InferenceMode", lambda on: torch.set_grad_enabled(not on))

    def guarded(call: Callable[..., Any]) -> Callable[..., Any]:
        def checked(operator: Any, /, *args: Any, **kwargs: Any) -> Any:
            name = plain_name(operator.__name__)
            if label := labels.get(name):
                trip(label)
            if AUTOGRAD in banned and "backward" in name:
                trip(AUTOGRAD)
            return call(operator, *args, **kwargs)

        return checked

    # `torch.ops` also reaches other namespaces, and too many backward operators to replace.
    for door in (torch._ops.OpOverloadPacket, torch._ops.OpOverload):
        patch(undo, door, "__call__", guarded(door.__call__))


@cache
def _covered(banned: tuple[str, ...]) -> tuple[dict[str, str], list[tuple[str, str]]]:
    """The ban behind each plain name, and behind each overload."""
    labels = {name: ban for ban in reversed(banned) for name in operators_of(ban)}
    return labels, [(op, ban) for name, ban in labels.items() for op in overloads().get(name, ())]


def _kernel(trip: Trip, label: str, operator: str, /, *args: Any, **kwargs: Any) -> Any:
    if not is_formatting(sys._getframe(1)):
        trip(label)
    name, _, overload = operator.removeprefix("aten::").partition(".")
    real = getattr(getattr(torch.ops.aten, name), overload or "default")
    with torch._C._AutoDispatchBelowAutograd():
        return real._op(*args, **kwargs)


def ban_backward_passes(trip: Trip, undo: Undo) -> None:
    """Closes the ways to run a recorded graph that go round `backward` and `grad`."""
    engine = torch.autograd.Variable._execution_engine

    def run_backward(*args: Any, **kwargs: Any) -> Any:
        caller = sys._getframe(1)
        while caller.f_back and caller.f_globals.get("__name__", "").startswith("torch."):
            caller = caller.f_back
        if caller.f_code is not drivers.apply_and_differentiate.__code__:
            trip(AUTOGRAD)
        return engine.run_backward(*args, **kwargs)

    def grad_fn(tensor: torch.Tensor) -> Any:
        node = _GRAD_FN.__get__(tensor)
        return _Node(node, trip) if node and is_students(sys._getframe(1)) else node

    guarded = SimpleNamespace(run_backward=run_backward, queue_callback=engine.queue_callback)
    patch(undo, torch.autograd.Variable, "_execution_engine", guarded)
    for name in ("grad_fn", "_grad_fn"):
        patch(undo, torch.Tensor, name, property(grad_fn))


class _Node:
    """A node of autograd's graph, which may be looked at and not called."""

    def __init__(self, node: Any, trip: Trip) -> None:
        self._node, self._trip = node, trip

    def __call__(self, *args: Any) -> NoReturn:
        self._trip(AUTOGRAD)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._node, name)

    def __repr__(self) -> str:
        return repr(self._node)

    @property
    def next_functions(self) -> tuple[tuple[Any, int], ...]:
        return tuple((n and _Node(n, self._trip), i) for n, i in self._node.next_functions)
