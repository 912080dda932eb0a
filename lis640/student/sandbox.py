"""Starts the sandbox, and asks first on a system that cannot confine students' code."""

import sys

import click

from lis640.storage.files import cache_folder, data_folder
from lis640_grader.errors import InputError
from lis640_grader.sandbox import Sandbox, protection

WORKER = "lis640_grader.worker"


def start_sandbox(trust: bool, gpu: bool = False) -> Sandbox:
    """Call this first: the worker imports torch while keys and submissions are being read."""
    sandbox = Sandbox(WORKER, trust=trust if gpu else may_run_unconfined(trust), gpu=gpu)
    sandbox.hide(cache_folder(), data_folder())
    return sandbox


def may_run_unconfined(trust_flag: bool) -> bool:
    """False where code is confined anyway; True once the user has agreed to do without."""
    available = protection()
    if available.confined:
        return False
    if trust_flag:
        return True
    risk = (
        f"Submitted code cannot be confined here: {available.shortfall}. "
        "It could read, change or send any of your files, including the answers."
    )
    if sys.stdin and sys.stdin.isatty() and click.confirm(f"{risk}\nRun it anyway?", err=True):
        return True
    raise InputError(f"{risk} Nothing was run. If you trust the code, pass --trust.")
