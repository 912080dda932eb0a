"""The `lis640` command. Each subcommand is the `command` of the module named after it."""

import atexit
import gc
import importlib
import io
import pkgutil
import sys
from typing import Any

import click

from lis640.student.kits import distribution
from lis640_grader.errors import InputError, unknown_name


class UnusableInput(click.ClickException):
    exit_code = 2


class LazyCommands(click.Group):
    """Imports only the command that runs. Command modules import their work when called."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [found.name for found in pkgutil.iter_modules(__path__) if found.name[0] != "_"]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in self.list_commands(ctx):
            raise unknown_name("command", cmd_name, self.list_commands(ctx))
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise UnusableInput(str(error)) from error
        except OSError as error:
            if isinstance(error, BrokenPipeError) or not error.strerror:
                raise  # click ends quietly when the reader has gone
            place = f"{error.filename} cannot be used" if error.filename else "It cannot go on"
            raise UnusableInput(f"{place}: {error.strerror}.") from error


@click.group(cls=LazyCommands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name=distribution())
def main() -> None:
    """Exercises, quizzes and exams for an introductory deep-learning course."""
    for stream in (sys.stdout, sys.stderr):  # a pipe on Windows has an old code page
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    # Importing torch makes many lasting objects, which are slow to scan then and at exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
