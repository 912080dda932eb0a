import itertools
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from random import Random

import pytest

from lis640.course.questions import all_templates, file_templates
from lis640.student.quiz import planning
from lis640.student.quiz.bank import decode_bank, encode_bank
from lis640.student.quiz.history import History
from lis640_grader.errors import InputError
from lis640_grader.marking import Mark

NOW = datetime(2030, 1, 1, tzinfo=UTC)
RIGHT, WRONG = Mark("correct", 1), Mark("incorrect")


@pytest.fixture
def history(tmp_path):
    return History(tmp_path / "history.sqlite")


@pytest.fixture(scope="module")
def sources(own_file):
    return file_templates(own_file)


def test_what_was_missed_is_due_at_once_and_what_was_known_later(history, sources):
    known, missed = sources
    history.add(known.generate(0), RIGHT, False, NOW)
    history.add(missed.generate(0), WRONG, False, NOW)
    records, later = history.records(), NOW + timedelta(days=30)
    assert planning.due(sources, records, NOW) == [missed]
    assert planning.due(sources, records, later) == [missed, known]
    assert planning.by_need(sources, records, NOW, Random(0)) == [missed, known]
    assert 0 < planning.progress(sources, records, later)[0].mastery < 0.5


def test_an_answer_that_needed_the_hint_is_not_mastered(history, sources):
    history.add(sources[0].generate(0), RIGHT, True, NOW)
    assert planning.progress(sources, history.records(), NOW)[0].mastery == 0


def test_quizzes_at_once_lose_nothing(history, sources):
    question = sources[0].generate(0)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: history.add(question, RIGHT, False, NOW), range(20)))
    assert history.records()["half"].answers == 20


def test_a_newer_or_damaged_history_is_refused_and_left_alone(history):
    sqlite3.connect(history.path).execute("PRAGMA user_version = 2").connection.close()
    with pytest.raises(InputError, match="newer lis640"):
        history.records()
    history.path.write_text("not a database")
    with pytest.raises(InputError, match="Move it away"):
        history.records()
    assert history.path.read_text() == "not a database"


def test_fixed_questions_do_not_repeat_while_others_vary(sources):
    mixed = [*sources, *[all_templates()["dead_relu_units"]]]
    asked = [q.template for q in itertools.islice(planning.questions(mixed, Random(0)), 8)]
    assert asked == ["half", "layers", *["dead_relu_units"] * 6]


def test_a_bank_serves_the_questions_of_its_templates():
    (template,) = [all_templates()["dead_relu_units"]]
    bank = encode_bank([template], each=3)
    (stock,) = decode_bank(bank)
    assert (stock.topic, stock.star) == ("activations", True)
    assert stock.generate(4) == template.generate(1)
    with pytest.raises(InputError, match="newer lis640"):
        decode_bank(bank.replace(b'"version":1', b'"version":2'))
