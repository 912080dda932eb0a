"""Finds questions by name or topic, among templates or a bank that was made from them."""

from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar

from ..errors import InputError, unknown_name
from .model import Question


class QuestionSource(Protocol):
    """The questions of one template."""

    @property
    def name(self) -> str: ...
    @property
    def topic(self) -> str: ...
    @property
    def star(self) -> bool: ...
    def generate(self, seed: int) -> Question: ...


S = TypeVar("S", bound=QuestionSource)


def select(sources: Iterable[S], names: Sequence[str]) -> list[S]:
    """The sources that these topics and question names stand for, each once."""
    known = list(sources)
    found: dict[str, S] = {}
    for name in names:
        matches = {s.name: s for s in known if name.lower() in (s.name.lower(), s.topic.lower())}
        if not matches:
            raise _unknown(name, known)
        found |= matches
    return list(found.values())


def _unknown(name: str, known: Sequence[QuestionSource]) -> InputError:
    """Suggests a question's name too, but lists only the topics."""
    topics = sorted({source.topic for source in known})
    names = [*topics, *(source.name for source in known)]
    return unknown_name("topic or question", name, names, f"Choose from: {', '.join(topics)}.")
