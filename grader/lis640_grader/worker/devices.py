"""Lets code that hard-codes a GPU run on the CPU."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from .surroundings import patch

GPU_ERROR = re.compile(r"cuda|nvidia|\bmps\b|accelerator", re.IGNORECASE)
_GPU_NAME = re.compile(r"(cuda|mps)(:\d+)?")
_HOUSEKEEPING = (
    "synchronize empty_cache set_device current_device get_device_name memory_allocated "
    "max_memory_allocated"
)


@contextmanager
def gpu_as_cpu() -> Iterator[None]:
    with ExitStack() as undo, _OnCpu():
        for name in _HOUSEKEEPING.split():
            patch(undo, torch.cuda, name, lambda *_, **__: 0)
        for kind in ("Float", "Double", "Long", "Int", "Byte", "Bool"):
            patch(undo, torch.cuda, f"{kind}Tensor", getattr(torch, f"{kind}Tensor"))
        patch(undo, torch.cuda, "device", nullcontext)
        patch(undo, torch, "Generator", _CpuGenerator)
        yield


class _CpuGenerator(torch.Generator):
    def __new__(cls, device: Any = None) -> "_CpuGenerator":
        return super().__new__(cls)


class _OnCpu(TorchFunctionMode):
    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func in (torch.Tensor.cuda, torch.Tensor.pin_memory):
            return args[0]
        if func is torch.Tensor.to and len(args) > 1 and isinstance(args[1], int):
            args = (args[0], "cpu", *args[2:])
        if func is torch.Tensor.type and len(args) > 1 and isinstance(args[1], str):
            args = (args[0], args[1].replace(".cuda", ""), *args[2:])
        kwargs = {name: _on_cpu(value) for name, value in (kwargs or {}).items()}
        if kwargs.get("device") is not None:
            kwargs["device"] = "cpu"
        return func(*map(_on_cpu, args), **kwargs)


def _on_cpu(argument: Any) -> Any:
    is_gpu = isinstance(argument, str | torch.device) and _GPU_NAME.fullmatch(str(argument))
    return "cpu" if is_gpu else argument
