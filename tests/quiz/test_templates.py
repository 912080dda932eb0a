"""Every template of every topic, over many seeds. LIS640_TEST_SEEDS asks for more."""

import os
import re
import subprocess
import sys

import msgspec
import pytest

from lis640.course.questions import all_templates
from lis640.render.questions import answer_markdown, question_markdown
from lis640.render.unicode_math import ascii_only, plain
from lis640_exercises import TOPICS
from lis640_grader.marking import how_to_answer, mark, typed
from lis640_grader.questions import Question
from lis640_grader.questions.model import TableForm

SEEDS = range(int(os.environ.get("LIS640_TEST_SEEDS", "10")))
TEMPLATES = list(all_templates().values())


@pytest.fixture(scope="module", params=TEMPLATES, ids=lambda t: f"{t.topic}.{t.name}")
def questions(request):
    generated = map(request.param.generate, SEEDS)
    return list({question.content: question for question in generated}.values())


def test_its_own_answer_is_right_and_each_misconception_is_named(questions):
    for question in questions:
        answer = question.answer
        assert mark(question, typed(answer.form, answer.text)).status == "correct", question
        for known in answer.misconceptions:
            result = mark(question, typed(answer.form, known.text))
            assert result.status == "incorrect", (known, result)
            assert result.misconception.id == known.id, (known, result)
            assert re.fullmatch(r"[a-z0-9]+([-.][a-z0-9]+)*", known.id)


def test_it_is_plain_data_that_reads_well_in_a_terminal(questions):
    prose = set()
    for question in questions:
        assert msgspec.json.decode(msgspec.json.encode(question), type=Question) == question
        form = question.answer.form
        options = [plain(option) for option in getattr(form, "options", ())]
        assert len(set(options)) == len(options), options
        prose |= {question_markdown(question), answer_markdown(question), how_to_answer(form)}
        prose |= {question.hint, question.solution}
        prose |= {known.explanation for known in question.answer.misconceptions}
        prose |= {label for label, _ in form.blanks} if isinstance(form, TableForm) else set()
    for markdown in prose:
        shown = re.sub(r"```.*?```|`[^`]*`", "code", plain(markdown), flags=re.S)
        assert shown.strip()
        assert not re.search(r"[\\$\x00-\x08\x0b-\x1f]|[_^]\{", shown), shown
        lost = [char for char in set(shown) if not ascii_only(char)]
        assert not lost, f"{lost} have no ASCII spelling in: {shown}"


def test_the_course_is_covered():
    assert {template.topic for template in TEMPLATES} == set(TOPICS)
    assert len(TEMPLATES) >= 80
    assert not {template.name for template in TEMPLATES} & set(TOPICS)


def test_another_process_lists_them_cheaply_and_generates_the_same_questions():
    code = """
import sys, msgspec
from lis640.course.questions import all_templates
templates = all_templates().values()
assert not {"torch", "sympy", "numpy"} & set(sys.modules), "import these inside the template"
sys.stdout.buffer.write(msgspec.json.encode([template.generate(1) for template in templates]))"""
    output = subprocess.check_output([sys.executable, "-c", code])
    generated = msgspec.json.decode(output, type=list[Question])
    for template, question in zip(TEMPLATES, generated, strict=True):
        assert question == template.generate(1), template.name
