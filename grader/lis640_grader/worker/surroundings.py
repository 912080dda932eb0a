"""Sets the streams, seeds, dtype and threads that code runs with, and restores them afterwards."""

import io
import random
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

from .progress_bars import silence_progress_bars
from .undo import Undo, patch

MAX_PRINTED = 1000


class Printed(io.StringIO):
    """Keeps the start of what is printed, and drops a flood."""

    def write(self, text: str) -> int:
        super().write(text[: max(MAX_PRINTED - self.tell(), 0)])
        return len(text)

    def close(self) -> None:
        pass


@contextmanager
def surroundings(float32: bool) -> Iterator[Printed]:
    """Students write `torch.zeros(n)` with no dtype, so the default is the inputs' own."""
    printed = Printed()
    with Undo() as undo, warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        undo.callback(torch.set_default_dtype, torch.get_default_dtype())
        undo.callback(torch.set_grad_enabled, torch.is_grad_enabled())
        torch.set_default_dtype(torch.float32 if float32 else torch.float64)
        torch.set_grad_enabled(True)
        patch(undo, sys, "stdin", io.StringIO())
        patch(undo, sys, "stdout", printed)
        patch(undo, sys, "stderr", Printed())
        silence_progress_bars(undo)
        yield printed


def seed_everything(seed: int) -> None:
    """Seeds the random generators, so that the same code always gets the same grade."""
    torch.default_generator.manual_seed(seed)
    np.random.seed(seed)
    random.seed(seed)


@contextmanager
def random_state_kept() -> Iterator[None]:
    with Undo() as undo:
        undo.callback(torch.set_rng_state, torch.get_rng_state())
        undo.callback(np.random.set_state, np.random.get_state())
        undo.callback(random.setstate, random.getstate())
        yield


@contextmanager
def one_thread() -> Iterator[None]:
    """Holds torch to one thread, as in a worker. On tiny cases, more would only wait."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
