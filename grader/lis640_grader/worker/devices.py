"""Pretends to the student's code that there is a GPU, and that every tensor is on it.

torch's own code is told the truth, or it would reach for a driver that is not there.
"""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from types import SimpleNamespace
from typing import Any

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._device import DeviceContext

from .own_code import is_students
from .surroundings import patch

_GPU_NAME = re.compile(r"(cuda|mps)(:\d+)?")
_HOUSEKEEPING = (
    "init synchronize empty_cache set_device current_device memory_allocated memory_reserved "
    "max_memory_allocated max_memory_reserved reset_peak_memory_stats"
)
_CUDA_ANSWERS = {
    **dict.fromkeys(_HOUSEKEEPING.split(), 0),
    "is_available": True,
    "device_count": 1,
    "get_device_name": "GPU",
    "get_device_capability": (8, 0),
    "get_device_properties": SimpleNamespace(name="GPU", total_memory=2**34, major=8, minor=0),
}
_TENSOR_ANSWERS = {
    vars(torch._C.TensorBase)["is_cuda"].__get__: True,
    vars(torch._C.TensorBase)["is_cpu"].__get__: False,
    vars(torch._C.TensorBase)["device"].__get__: torch.device("cuda", 0),
    torch.Tensor.get_device: 0,
    torch.get_device: 0,
}
_TAKE_A_DEVICE = (torch.Tensor.to, torch._C._nn._parse_to)  # by position too
_MOVES = (torch.Tensor.cuda, torch.Tensor.pin_memory)


@contextmanager
def pretended_gpu() -> Iterator[None]:
    with ExitStack() as undo, _OnCpu():
        for name, answer in _CUDA_ANSWERS.items():
            patch(undo, torch.cuda, name, _answering(getattr(torch.cuda, name), answer))
        mps = torch.backends.mps
        patch(undo, mps, "is_available", _answering(mps.is_available, True))
        for kind in ("Float", "Double", "Long", "Int", "Byte", "Bool"):
            patch(undo, torch.cuda, f"{kind}Tensor", getattr(torch, f"{kind}Tensor"))
        patch(undo, torch.cuda, "device", nullcontext)
        patch(undo, torch, "Generator", _CpuGenerator)
        patch(undo, DeviceContext, "__torch_function__", _OnCpu.__torch_function__)
        yield


def _answering(real: Callable[..., Any], answer: Any) -> Callable[..., Any]:
    def asked(*args: Any, **kwargs: Any) -> Any:
        return answer if is_students(sys._getframe(1)) else real(*args, **kwargs)

    return asked


class _CpuGenerator(torch.Generator):
    def __new__(cls, device: Any = None) -> "_CpuGenerator":
        return super().__new__(cls)


class _OnCpu(TorchFunctionMode):
    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func in _TENSOR_ANSWERS and is_students(sys._getframe(1)):
            return _TENSOR_ANSWERS[func]
        if func in _MOVES:
            return args[0]
        if func is torch.device:
            is_index = bool(args) and isinstance(args[0], int)
            return func("cuda", *args) if is_index else func(*args, **kwargs or {})
        if func in _TAKE_A_DEVICE:
            args = tuple("cpu" if _is_gpu(arg) else arg for arg in args)
        elif func is torch.Tensor.type and len(args) > 1 and isinstance(args[1], str):
            args = (args[0], args[1].replace(".cuda", ""), *args[2:])
        if not kwargs:
            return func(*args)
        if kwargs.get("device") is not None:
            kwargs = kwargs | {"device": "cpu"}
        if kwargs.get("pin_memory"):
            kwargs = kwargs | {"pin_memory": False}
        return func(*args, **kwargs)


def _is_gpu(argument: Any) -> bool:
    if isinstance(argument, str | torch.device):
        return bool(_GPU_NAME.fullmatch(str(argument)))
    return type(argument) is int
