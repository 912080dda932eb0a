"""Asks before students' code runs on a system that cannot confine it."""

import sys

import click

from lis640_grader.errors import InputError
from lis640_grader.sandbox import protection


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
