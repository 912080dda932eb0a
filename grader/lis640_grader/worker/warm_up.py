"""Pays first-use costs once in the warm process, or every student's fork would pay them again.

torch parses an operator's signatures at its first call, NumPy imports its parts lazily, and
Python specialises a function only after it has run several times.
"""

import marshal
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F

from ..wire import VALUE, Call, Plan, Setting, Trial, pack
from .banned_names import AUTOGRAD
from .running import Runner
from .trials import tried

_METHODS = "exp log sqrt abs neg sign tanh sigmoid clone t flatten float double numpy tolist"
_REDUCTIONS = "sum mean max min amax argmax var std softmax logsumexp unsqueeze squeeze"


def warm_up() -> None:
    calls = (Call(pack((np.ones((2, 2)), 1)), [VALUE, VALUE]),) * 10
    plan = Plan(("warm_up",), calls, None, "torch", banned=("cumsum", AUTOGRAD))
    Runner(plan).run(lambda: [_everyday_calls])
    brief = Runner(plan)
    brief.prepare()
    for _ in range(10):
        brief.run(lambda: [lambda x, axis: (x, x)])
        for observe in (True, False):
            trial = Trial(Setting(), (0,), (marshal.dumps(()),), observe=observe)
            tried(brief, lambda _: [lambda x, axis: (x @ x[:1], x)], trial)


def _everyday_calls(x: torch.Tensor, axis: int) -> tuple[Any, Any]:
    for name in _METHODS.split():
        getattr(x, name)()
    for name in _REDUCTIONS.split():
        getattr(x, name)(dim=axis)
        getattr(torch, name)(x, dim=axis)
    for function in (torch.exp, torch.log, torch.sqrt, torch.sum, torch.max, torch.zeros_like):
        function(x)
    out = torch.zeros(x.shape, dtype=x.dtype, device=x.device) + torch.ones_like(x)
    out[torch.arange(2), [0, 1]] -= 1
    out[0, :1] += (x[0, 0] * 2 - 1 / x[..., None][0, 0] / 2).item()
    out = torch.where((x > 0) & (x == x), out @ x.T, x.clamp(min=0) ** 2).reshape(-1).view(2, 2)
    F.unfold(F.pad(torch.einsum("ij,jk->ik", out, x)[None, None], (1, 1)), 2).permute(0, 2, 1)
    return torch.maximum(out, -x).to(x.dtype), out.sum()
