"""Which questions to ask, and how far along each topic is."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from random import Random

from lis640.student.quiz.history import PracticeRecord
from lis640_grader.questions import Question, QuestionSource

Records = Mapping[str, PracticeRecord]


def due(sources: Sequence[QuestionSource], records: Records, now: datetime) -> list[QuestionSource]:
    """The questions that are due for review, longest overdue first."""
    found = [s for s in sources if s.name in records and records[s.name].card.due <= now]
    return sorted(found, key=lambda source: records[source.name].card.due)


def by_need(
    sources: Sequence[QuestionSource], records: Records, now: datetime, rng: Random
) -> list[QuestionSource]:
    """What is due, then what is new, then what will be due soonest."""

    def need(source: QuestionSource) -> datetime:
        return records[source.name].card.due if source.name in records else now

    return sorted(rng.sample(sources, len(sources)), key=need)


def questions(sources: Sequence[QuestionSource], rng: Random) -> Iterator[Question]:
    """Endless questions from each source in turn. None recurs until a round brings no new one."""
    asked: set[object] = set()
    while sources:
        before = len(asked)
        for source in sources:
            question = source.generate(rng.randrange(10**9))
            if question.content not in asked:
                asked.add(question.content)
                yield question
        if len(asked) == before:
            asked.clear()


@dataclass(frozen=True)
class TopicProgress:
    topic: str
    questions: int
    seen: int
    due: int
    answers: int
    correct: int
    mastery: float


def progress(
    sources: Sequence[QuestionSource], records: Records, now: datetime
) -> list[TopicProgress]:
    def of(topic: str) -> TopicProgress:
        own = [source for source in sources if source.topic == topic]
        seen = [records[source.name] for source in own if source.name in records]
        return TopicProgress(
            topic,
            questions=len(own),
            seen=len(seen),
            due=len(due(own, records, now)),
            answers=sum(record.answers for record in seen),
            correct=sum(record.correct for record in seen),
            mastery=sum(record.mastery(now) for record in seen) / len(own),
        )

    return [of(topic) for topic in dict.fromkeys(source.topic for source in sources)]
