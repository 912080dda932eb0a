"""Lets code that hard-codes a GPU run on the CPU."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from .patching import replace

GPU_ERROR = re.compile(r"cuda|nvidia|\bmps\b|accelerator", re.IGNORECASE)
_GPU_NAME = re.compile(r"(cuda|mps)(:\d+)?")


@contextmanager
def gpu_as_cpu() -> Iterator[None]:
    with ExitStack() as undo, _OnCpu():
        for name in ("synchronize", "empty_cache", "set_device", "current_device"):
            replace(undo, torch.cuda, name, lambda *_: 0)
        for name in ("FloatTensor", "DoubleTensor", "LongTensor"):
            replace(undo, torch.cuda, name, getattr(torch, name))
        yield


class _OnCpu(TorchFunctionMode):
    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is torch.Tensor.cuda:
            return args[0]
        kwargs = {name: _on_cpu(value) for name, value in (kwargs or {}).items()}
        if kwargs.get("device") is not None:
            kwargs["device"] = "cpu"
        return func(*map(_on_cpu, args), **kwargs)


def _on_cpu(argument: Any) -> Any:
    is_gpu = isinstance(argument, str | torch.device) and _GPU_NAME.fullmatch(str(argument))
    return "cpu" if is_gpu else argument
