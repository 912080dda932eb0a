"""Every first answer, and when each question is next due, in an SQLite file."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from fsrs import Card, Rating, Scheduler, State

from lis640_grader.errors import InputError, refuse_newer
from lis640_grader.marking import Mark
from lis640_grader.questions import Question

VERSION = 1

_SCHEMA = (
    "CREATE TABLE answers (template TEXT, seed TEXT, at TEXT, credit REAL, misconception TEXT)",
    "CREATE TABLE cards (template TEXT PRIMARY KEY, card TEXT, answers INTEGER, correct INTEGER)",
    f"PRAGMA user_version = {VERSION}",
)
# A question that was missed, or needed a hint, is due again at once.
_SCHEDULER = Scheduler(learning_steps=[timedelta(0)], relearning_steps=[timedelta(0)])


@dataclass(frozen=True)
class PracticeRecord:
    """How one template has gone so far."""

    card: Card
    answers: int
    correct: int

    def mastery(self, now: datetime) -> float:
        """The chance of still knowing it; nothing until it has been answered unaided."""
        is_learnt = self.card.state == State.Review
        return _SCHEDULER.get_card_retrievability(self.card, now) if is_learnt else 0.0


@dataclass(frozen=True)
class History:
    path: Path

    def records(self) -> dict[str, PracticeRecord]:
        with self._transaction() as database:
            rows = database.execute("SELECT * FROM cards").fetchall()
        return {name: PracticeRecord(Card.from_json(card), *counts) for name, card, *counts in rows}

    def add(self, question: Question, mark: Mark, hinted: bool, now: datetime) -> None:
        name, is_correct = question.template, mark.status == "correct"
        rating = (Rating.Hard if hinted else Rating.Good) if is_correct else Rating.Again
        with self._transaction() as database:
            query = "SELECT card, answers, correct FROM cards WHERE template = ?"
            saved, answers, correct = database.execute(query, [name]).fetchone() or (None, 0, 0)
            card = Card.from_json(saved) if saved else Card(card_id=0)
            card, _ = _SCHEDULER.review_card(card, rating, now)
            row = [name, card.to_json(), answers + 1, correct + is_correct]
            database.execute("REPLACE INTO cards VALUES (?, ?, ?, ?)", row)
            misconception = mark.misconception and mark.misconception.id
            answer = [name, str(question.seed), now.isoformat(), mark.credit, misconception]
            database.execute("INSERT INTO answers VALUES (?, ?, ?, ?, ?)", answer)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        """Holds the write lock from the start, so that two quizzes take turns."""
        try:
            with closing(sqlite3.connect(self.path, timeout=30)) as database, database:
                database.execute("BEGIN IMMEDIATE")
                (version,) = database.execute("PRAGMA user_version").fetchone()
                refuse_newer(self.path, version, VERSION)
                for statement in () if version else _SCHEMA:
                    database.execute(statement)
                yield database
        except sqlite3.DatabaseError as error:
            raise InputError(
                f"The quiz history {self.path} cannot be used: {error}. "
                "Move it away to start afresh, or set LIS640_HOME to another folder."
            ) from error
