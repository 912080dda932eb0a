"""The side that runs students' code. It gets plans and programs, and never an answer.

`prepare` runs in the warm process, and `handle` in a confined fork of it.
"""

import importlib
from functools import partial

import msgspec

from ..reading.loader import load
from ..wire import Plan, RunRequest, TrialRequest
from .running import Runner
from .trials import tried
from .warm_up import warm_up

_runners: dict[str, Runner] = {}
_requests = msgspec.msgpack.Decoder(RunRequest | TrialRequest)


def prepare(message: bytes) -> None:
    for plan in msgspec.msgpack.decode(message, type=list[Plan]):
        for module in plan.preload:
            importlib.import_module(module)
        runner = _runners[plan.id] = Runner(plan)
        runner.prepare()
    warm_up()


def handle(message: bytes) -> bytes:
    request = _requests.decode(message)
    runner = _runners[request.plan]
    if isinstance(request, TrialRequest):
        loader = partial(load, request.program)
        return msgspec.msgpack.encode(tried(runner, loader, request.trial))
    attempt = runner.attempt(lambda: load(request.program), request.setting, request.cases)
    return msgspec.msgpack.encode(attempt)
