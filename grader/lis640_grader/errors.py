"""Errors whose message is meant for the user, never as a traceback."""

import difflib
from collections.abc import Iterable


class InputError(Exception):
    """Input that cannot be used. The message names the cause; commands exit with status 2."""


class AuthoringError(InputError):
    """A fault in a declaration. The message names the file, the exercise and the cure."""


def unknown_name(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a misspelt name, with the nearest match or else the choices."""
    choices = sorted(known)
    nearest = difflib.get_close_matches(name.lower(), choices, n=1)
    advice = f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from: {', '.join(choices)}."
    return InputError(f"There is no {kind} called '{name}'. {advice}")
