"""Which device trains, in what precision, and how a step is made cheap to launch on it."""

import gc
from collections.abc import Callable
from dataclasses import dataclass

import torch

from lis640_grader.errors import InputError

WARM_UP_STEPS = 3


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    dtype: torch.dtype

    @property
    def precision(self) -> str:
        return str(self.dtype).removeprefix("torch.")

    @property
    def name(self) -> str:
        on_cuda = self.device.type == "cuda"
        return torch.cuda.get_device_name(self.device) if on_cuda else self.device.type.upper()

    @property
    def layout(self) -> torch.memory_format:
        return torch.contiguous_format if self.device.type == "mps" else torch.channels_last

    @property
    def loss_scale(self) -> float:
        """Keeps float16's small gradients from rounding to zero. Adapting it would need a sync."""
        return 256.0 if self.dtype == torch.float16 else 1.0

    def autocast(self) -> torch.autocast:
        # A CUDA graph must record the casts of the weights, not reuse cached ones.
        kind = "cuda" if self.device.type == "cuda" else "cpu"
        if self.dtype == torch.float32:
            return torch.autocast(kind, enabled=False)
        return torch.autocast(kind, self.dtype, cache_enabled=False)

    def wait(self) -> None:
        """Returns when the device has done all that it was asked to."""
        if self.device.type != "cpu":
            torch.get_device_module(self.device).synchronize()


def pick_hardware(device: str = "auto", precision: str = "auto") -> Hardware:
    """CUDA, else MPS, else the CPU, in the precision that is fastest there."""
    present = {"cuda": torch.cuda.is_available(), "mps": torch.mps.is_available(), "cpu": True}
    if device == "auto":
        device = next(name for name, found in present.items() if found)
    if not present[device]:
        raise InputError(
            f"torch finds no {device} device here. Leave --device out to use what there is. "
            "In Colab, choose Runtime > Change runtime type > GPU."
        )
    dtype = _fastest_dtype(device) if precision == "auto" else getattr(torch, precision)
    lacks_bfloat16 = device == "cuda" and dtype == torch.bfloat16 != _fastest_dtype(device)
    if lacks_bfloat16 or (device == "mps" and dtype != torch.float32):
        raise InputError(f"This {device} device does not train in {precision}.")
    return Hardware(torch.device(device), dtype)


def _fastest_dtype(device: str) -> torch.dtype:
    """bfloat16 where there are instructions for it: emulated, it is slower than float32."""
    if device == "cuda":
        return torch.bfloat16 if torch.cuda.get_device_capability() >= (8, 0) else torch.float16
    native = device == "cpu" and torch.cpu._is_avx512_bf16_supported()
    usable = native and torch.backends.mkldnn.is_available()
    return torch.bfloat16 if usable else torch.float32


class ReplayedStep:
    """Runs a step as a CUDA graph: one launch in place of hundreds.

    The step must read and write the same tensors every time, and keep no state in Python.
    The first calls run as usual, on a side stream, which lets cuDNN choose its algorithms.
    """

    def __init__(self, step: Callable[[], None]) -> None:
        torch.backends.cudnn.benchmark = True
        self._step = step
        self._stream = torch.cuda.Stream()
        self._graph = torch.cuda.CUDAGraph()
        self._calls = 0

    @property
    def warm(self) -> bool:
        return self._calls >= WARM_UP_STEPS

    def __call__(self) -> None:
        if self.warm:
            self._graph.replay()
            return
        self._stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self._stream):
            self._step()
        torch.cuda.current_stream().wait_stream(self._stream)
        self._calls += 1
        if self.warm:
            gc.collect()  # an earlier run's graph must not be freed during the recording
            with torch.cuda.graph(self._graph, stream=self._stream):  # records, and runs nothing
                self._step()
