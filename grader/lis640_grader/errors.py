"""Errors whose message is meant for the user, never as a traceback."""

import difflib
from collections.abc import Iterable


class InputError(Exception):
    """Input that cannot be used. The message names the cause; commands exit with status 2."""


class AuthoringError(InputError):
    """A fault in a declaration. The message names the file, the exercise and the cure."""


def refuse_newer(what: object, format: int, known: int) -> None:
    """Refuses data of a newer format. `what` is its path, or words to start a sentence."""
    if format > known:
        raise InputError(f"{what} was made by a newer lis640. Upgrade to use it.")


def unknown_name(kind: str, name: str, known: Iterable[str], otherwise: str = "") -> InputError:
    """The error for a misspelt name, with the nearest match, or else this or the choices."""
    choices = sorted(known)
    folded = {choice.casefold(): choice for choice in choices}
    longer = sorted((c for c in folded if c.startswith(name.casefold())), key=len)
    nearest = longer or difflib.get_close_matches(name.casefold(), folded, n=1)
    advice = otherwise or f"Choose from: {', '.join(choices)}."
    advice = f"Did you mean '{folded[nearest[0]]}'?" if nearest else advice
    return InputError(f"There is no {kind} called '{name}'. {advice}")
