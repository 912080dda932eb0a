"""Where a quiz gets its questions: from templates, or from a bank that was made from them."""

from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar

import msgspec

from lis640_grader.errors import InputError, refuse_newer, unknown_name
from lis640_grader.questions import Question

BANK_VERSION = 1


class Source(Protocol):
    """The questions of one template."""

    @property
    def name(self) -> str: ...
    @property
    def topic(self) -> str: ...
    @property
    def star(self) -> bool: ...
    def generate(self, seed: int) -> Question: ...


S = TypeVar("S", bound=Source)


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


def _unknown(name: str, known: Sequence[Source]) -> InputError:
    """Suggests a question's name too, but lists only the topics."""
    topics = {source.topic for source in known}
    error = unknown_name("topic or question", name, {*topics, *(source.name for source in known)})
    return error if "Did you mean" in str(error) else unknown_name("topic", name, topics)


class Stock(msgspec.Struct, frozen=True):
    """Ready-made questions of one template. Each is decoded only when it is asked."""

    name: str
    topic: str
    star: bool
    questions: tuple[msgspec.Raw, ...]

    def generate(self, seed: int) -> Question:
        return msgspec.json.decode(self.questions[seed % len(self.questions)], type=Question)


class _Bank(msgspec.Struct, frozen=True):
    version: int
    stocks: msgspec.Raw


def encode_bank(sources: Iterable[Source], each: int = 20) -> bytes:
    """A bank made from the public seeds 0, 1, 2, ..., which need no course content to be asked."""

    def stock(source: Source) -> Stock:
        questions = (msgspec.json.encode(source.generate(seed)) for seed in range(each))
        return Stock(source.name, source.topic, source.star, tuple(map(msgspec.Raw, questions)))

    stocks = msgspec.json.encode([stock(source) for source in sources])
    return msgspec.json.encode(_Bank(BANK_VERSION, msgspec.Raw(stocks)))


def decode_bank(data: bytes) -> list[Stock]:
    bank = msgspec.json.decode(data, type=_Bank)
    refuse_newer("This bank of questions", bank.version, BANK_VERSION)
    return msgspec.json.decode(bank.stocks, type=list[Stock])
