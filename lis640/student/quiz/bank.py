"""A bank of ready-made questions, which a kit asks in place of the templates."""

from collections.abc import Iterable

import msgspec

from lis640_grader.errors import refuse_newer
from lis640_grader.questions import Question, QuestionSource

BANK_VERSION = 1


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


def encode_bank(sources: Iterable[QuestionSource], each: int = 20) -> bytes:
    """A bank made from the public seeds 0, 1, 2, ..., which need no course content to be asked."""

    def stock(source: QuestionSource) -> Stock:
        questions = (msgspec.json.encode(source.generate(seed)) for seed in range(each))
        return Stock(source.name, source.topic, source.star, tuple(map(msgspec.Raw, questions)))

    stocks = msgspec.json.encode([stock(source) for source in sources])
    return msgspec.json.encode(_Bank(BANK_VERSION, msgspec.Raw(stocks)))


def decode_bank(data: bytes) -> list[Stock]:
    bank = msgspec.json.decode(data, type=_Bank)
    refuse_newer("This bank of questions", bank.version, BANK_VERSION)
    return msgspec.json.decode(bank.stocks, type=list[Stock])
