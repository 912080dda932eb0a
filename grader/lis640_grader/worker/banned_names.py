"""What each name in `banned` stands for: Python functions and classes, and torch's operators."""

import builtins
import functools
import importlib.util
import pkgutil
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np
import torch

AUTOGRAD = "autograd"
_AUTOGRAD_CALLS = (
    "torch.autograd.backward",
    "torch.autograd.grad",
    "torch.autograd.forward_ad.make_dual",
    "torch.autograd.graph.get_gradient_edge",
    *(f"torch.{name}" for name in vars(torch) if "_backward" in name),
)
# Where a ban without a dot is looked for.
_LIBRARIES = (
    "torch",
    "torch.Tensor",
    "torch.nn",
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
# A student may have these where the author does not, so they need not be installed to be banned.
_OPTIONAL_PACKAGES = (
    "scipy sklearn skimage torchvision torchaudio torchmetrics timm kornia albumentations cv2 PIL "
    "pandas jax tensorflow keras numba einops transformers statsmodels xgboost"
)
_SCIPY_NAMES = (
    "correlate2d convolve2d correlate1d convolve1d fftconvolve oaconvolve gaussian_filter "
    "uniform_filter maximum_filter minimum_filter median_filter sobel rotate shift zoom "
    "affine_transform map_coordinates euclidean cityblock cosine squareform log_expit rel_entr"
)
# A stand-in for one of these would change what it does to other code, or to the ban itself.
_UNBANNABLE = "eval exec globals locals vars dir getattr hasattr isinstance len"

# `_slow_conv2d_forward` and `_native_batch_norm_legit` are `conv2d` and `batch_norm`.
_VARIANT = re.compile(
    r"^(special|linalg|foreach|fused|native|thnn|slow|safe|mkldnn|cudnn|nnpack_spatial)_"
    r"|_(forward|legit|functional|no_training|impl_index|(with|no)_update|mode|with_indices)$"
    r"|_dilated|^_|_$"
)
# Operators that do a banned one's work under an unrelated name.
_ALSO = {
    "conv2d": ("convolution",),
    "conv2d_input": ("conv2d_backward",),
    "conv2d_weight": ("conv2d_backward",),
    "expit": ("sigmoid",),
    "cdist": ("euclidean_dist",),
    "cross_entropy": ("cross_entropy_loss",),
    AUTOGRAD: ("make_dual",),
}


class Target(NamedTuple):
    """An attribute to swap for a tripwire."""

    owner: Any
    name: str
    label: str  # what feedback calls it
    students_only: bool = False  # whether libraries may go on using it


@functools.cache
def paths_of(ban: str) -> tuple[str, ...]:
    """The dotted paths at which it may be found."""
    if ban == AUTOGRAD:
        return _AUTOGRAD_CALLS
    if "." in ban:
        return (ban,)
    # "max" is torch's and NumPy's. Python's own stays free for indices and sizes.
    if ban in vars(builtins) and ban not in vars(torch) and ban not in vars(np):
        return (f"builtins.{ban}",)
    return tuple(f"{library}.{name}" for library in _LIBRARIES for name in (ban, f"{ban}_"))


def loaded(path: str) -> Any:
    """The module, class or function at this path, once its module is wholly imported."""
    if module := sys.modules.get(path):
        return None if getattr(module.__spec__, "_initializing", False) else module
    parent, _, name = path.rpartition(".")
    owner = loaded(parent) if parent else None
    if isinstance(owner, type):
        return getattr(owner, name, None)
    # Not getattr on a module: torch and NumPy answer a miss slowly.
    return getattr(owner, "__dict__", {}).get(name)


@functools.cache
def targets_at(path: str, ban: str) -> tuple[Target, ...]:
    """What to swap for one path, whose owner is loaded: the thing, and other ways to it."""
    parent, _, name = path.rpartition(".")
    real, label = loaded(path), ban if ban == AUTOGRAD else path.removeprefix("builtins.")
    if isinstance(real, ModuleType) and "." in ban:
        public = [n for n, value in vars(real).items() if callable(value) and n[0] != "_"]
        return tuple(Target(real, n, f"{path}.{n}", students_only=True) for n in public)
    if not callable(real):
        return ()
    found = [Target(loaded(parent), name, label, students_only=parent == "builtins")]
    for optimizer in _optimizers(real):
        home, rule = sys.modules[optimizer.__module__], optimizer.__name__.lower()
        steps = [n for n, value in vars(home).items() if isinstance(value, FunctionType)]
        found += [Target(home, n, label) for n in steps if n.endswith(rule)]
    package = path.partition(".")[0]
    if package != "torch" and not isinstance(real, type):  # torch's aliases end at an operator
        homes = [
            m for n, m in [*sys.modules.items()] if n.startswith(f"{package}.") and n != parent
        ]
        aliased = [home for home in homes if getattr(home, "__dict__", {}).get(name) is real]
        found += [Target(home, name, label, students_only=True) for home in aliased]
    return tuple(found)


def _optimizers(real: Any) -> list[type]:
    """torch's optimizers that a ban on this class covers."""
    if not isinstance(real, type) or not issubclass(real, torch.optim.Optimizer):
        return []
    classes = [value for value in vars(torch.optim).values() if isinstance(value, type)]
    return [optimizer for optimizer in classes if issubclass(optimizer, real)]


@functools.cache
def operators_of(ban: str) -> frozenset[str]:
    """The operators that it covers, each by its `plain_name`."""
    if "." in ban and not ban.startswith("torch."):
        return frozenset()
    name = ban.rpartition(".")[2]
    rules = [o.__name__.lower() for path in paths_of(ban) for o in _optimizers(loaded(path))]
    return frozenset(map(plain_name, [name, *rules, *_ALSO.get(name, ())]))


def plain_name(operator: str) -> str:
    """`aten::_foreach_tanh_.out` is `tanh`."""
    name, before = operator.rpartition(":")[2].partition(".")[0], ""
    while name != before:
        name, before = _VARIANT.sub("", name), name
    return name


@functools.cache
def overloads() -> dict[str, list[str]]:
    """All that torch's dispatcher knows, by `plain_name`."""
    found: dict[str, list[str]] = {}
    for operator in torch._C._dispatch_get_all_op_names():
        can_run = "cudnn" not in operator or torch.backends.cuda.is_built()
        if operator.startswith("aten::") and can_run:
            found.setdefault(plain_name(operator), []).append(operator)
    return found


def problem_with(ban: str) -> str | None:
    """Why an author cannot ban this, if it would ban nothing."""
    package = ban.partition(".")[0]
    if ban in (AUTOGRAD, *_SCIPY_NAMES.split()) or operators_of(ban) & overloads().keys():
        return None
    if package in _OPTIONAL_PACKAGES.split() and not importlib.util.find_spec(package):
        return None
    for path, real in _existing(ban):
        if path.startswith("builtins."):
            if isinstance(real, BuiltinFunctionType) and real.__name__ not in _UNBANNABLE.split():
                return None
            return f"{ban!r} cannot be banned: Python's libraries depend on it as it is."
        if callable(real) or path == ban:
            return None
    if ban in sys.stdlib_module_names:
        return f"{ban!r} is part of Python. Ban its functions one by one, as '{ban}.name'."
    if ban.isidentifier() and importlib.util.find_spec(ban):
        return None
    return (
        f"the ban {ban!r} matches nothing: no function of torch, NumPy, SciPy, math or Python, "
        "and no installed package. Correct it, or give its full path, as in 'torch.fft.fft2'."
    )


def _existing(ban: str) -> Iterator[tuple[str, Any]]:
    for path in paths_of(ban):
        with suppress(ImportError, AttributeError, ValueError):
            yield path, pkgutil.resolve_name(path)
