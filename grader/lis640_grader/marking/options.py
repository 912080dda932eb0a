"""Reading the letters that answer a choice or an ordering."""

import re

from ..questions.model import LETTERS, ChoiceForm, OrderForm
from .outcome import Unreadable
from .spelling import TracedText, respell

_FILLER = r"(?i)\b(?:and|then|the|is|are|options?|answers?|both|only)\b|[^\w]"


def read_options(text: TracedText, form: ChoiceForm | OrderForm) -> tuple[int, ...]:
    """The options' indices: sorted for a choice, as typed for an ordering."""
    named = _named_in_words(text, form.options)
    span = re.search(r"(?<![-\w])([a-z]) ?- ?([a-z])(?! ?-|\w)", text.string.lower())
    is_several = isinstance(form, ChoiceForm) and form.several
    if named is None and is_several and span and ord(span[2]) - ord(span[1]) > 1:
        raise Unreadable("List each letter, with commas between.", text.origins[0])
    chosen = _lettered(text, len(form.options)) if named is None else [named]
    if isinstance(form, OrderForm):
        if sorted(chosen) != list(range(len(form.options))):
            raise Unreadable(f"Give each letter from {_span(len(form.options))} once.")
        return tuple(chosen)
    if len(set(chosen)) > 1 and not form.several:
        raise Unreadable("Choose just one letter.")
    return tuple(sorted(set(chosen)))


def _named_in_words(text: TracedText, options: tuple[str, ...]) -> int | None:
    """An option typed out, with or without its letter. A lone letter is always the letter."""
    given = _bare(text.string)
    if len(given) == 1 and given.upper() in LETTERS[: len(options)]:
        return None
    matches = [
        index
        for index, option in enumerate(options)
        if len(given) > 1 or given.isdigit()
        if re.fullmatch(
            rf"(\(?{LETTERS[index].lower()}([.):]\s*| - | (?=\()))?"
            rf"\(?{re.escape(_bare(respell(option).string))}\)?",
            given,
        )
    ]
    return matches[0] if len(matches) == 1 else None


def _bare(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".")


def _lettered(text: TracedText, count: int) -> list[int]:
    letters = text.sub(_FILLER, "")
    for letter, position in zip(letters.string or " ", letters.origins, strict=False):
        if letter not in LETTERS[:count] + LETTERS[:count].lower():
            raise Unreadable(f"Answer with the letters {_span(count)}.", position)
    return [LETTERS.index(letter) for letter in letters.string.upper()]


def _span(count: int) -> str:
    return f"A to {LETTERS[count - 1]}"
