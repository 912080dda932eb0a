"""Pretends to the student's code that there is a GPU, and that every tensor is on it.

torch's own code is told the truth, or it would reach for a driver that is not there.
"""

import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from types import SimpleNamespace
from typing import Any

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._device import DeviceContext

from .own_code import is_students
from .undo import Undo, patch

_GPU_NAME = re.compile(r"(cuda|mps)(:\d+)?")
_HOUSEKEEPING = (
    "init synchronize empty_cache ipc_collect set_device current_device set_stream utilization "
    "memory_allocated memory_reserved memory_cached memory_usage device_memory_used "
    "max_memory_allocated max_memory_reserved max_memory_cached set_per_process_memory_fraction "
    "reset_peak_memory_stats reset_accumulated_memory_stats reset_max_memory_allocated "
    "reset_max_memory_cached set_rng_state set_rng_state_all initial_seed set_sync_debug_mode "
    "is_current_stream_capturing temperature power_draw clock_rate"
)
_TENSOR_KINDS = "Float Double Half BFloat16 Long Int Short Char Byte Bool"
_MEMORY = 2**34


class _Finished(nullcontext[Any]):
    """A stream or an event. On the CPU, all work is done by the time that anyone asks."""

    device, cuda_stream, priority = torch.device("cuda", 0), 0, 0

    def __init__(self, *_: Any, **__: Any) -> None:
        super().__init__(self)

    def query(self) -> bool:
        return True

    def elapsed_time(self, end_event: Any) -> float:
        return 1.0  # code may divide by it

    def record_event(self, event: Any = None) -> Any:
        return event or _Finished()

    def _ignore(self, *_: Any, **__: Any) -> None:
        pass

    record = synchronize = wait = wait_event = wait_stream = _ignore


_PROPERTIES = SimpleNamespace(
    name="GPU", total_memory=_MEMORY, major=8, minor=0, multi_processor_count=1, warp_size=32
)
_CUDA_ANSWERS = {
    **dict.fromkeys(_HOUSEKEEPING.split(), 0),
    **dict.fromkeys(("current_stream", "default_stream", "stream"), _Finished()),
    **dict.fromkeys(("memory_summary", "list_gpu_processes"), "GPU: no memory in use"),
    **dict.fromkeys(("is_initialized", "is_bf16_supported", "is_tf32_supported"), True),
    "memory_stats": Counter(),
    "memory_snapshot": (),
    "mem_get_info": (_MEMORY, _MEMORY),
    "get_rng_state": torch.zeros(16, dtype=torch.uint8),
    "get_rng_state_all": (),
    "is_available": True,
    "device_count": 1,
    "get_device_name": "GPU",
    "get_device_capability": (8, 0),
    "get_device_properties": _PROPERTIES,
}
_ANSWERS: dict[Any, dict[str, Any]] = {
    torch.cuda: _CUDA_ANSWERS,
    torch.cuda.nvtx: dict.fromkeys(("range_push", "range_pop", "mark"), 0) | {"range": _Finished()},
    torch.backends.mps: {"is_available": True},
    torch.mps: dict.fromkeys(("synchronize", "empty_cache", "current_allocated_memory"), 0),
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
    with Undo() as undo, _OnCpu():
        for module, answers in _ANSWERS.items():
            for name, answer in answers.items():
                patch(undo, module, name, _answering(getattr(module, name), answer))
        for kind in _TENSOR_KINDS.split():
            patch(undo, torch.cuda, f"{kind}Tensor", getattr(torch, f"{kind}Tensor"))
        for name in ("device", "device_of", "Event", "Stream"):
            patch(undo, torch.cuda, name, _Finished)
        patch(undo, torch.Tensor, "record_stream", _Finished.record)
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
        if func is torch.Tensor.type and len(args) == 1 and not kwargs:
            name = func(*args)
            return name.replace("torch.", "torch.cuda.") if is_students(sys._getframe(1)) else name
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
