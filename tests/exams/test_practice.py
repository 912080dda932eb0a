"""No paper asks what a kit can show."""

import json
import tarfile
import zipfile

import pytest

from lis640.assessment.papers import draw_pool
from lis640.assessment.source import Source
from lis640.course.practice import is_exhausted
from lis640.course.questions import all_templates
from lis640.publish.kit import practice_for
from lis640.student.quiz.bank import decode_bank, encode_bank

NAMES = ["sigmoid_derivative", "relu_derivative", "vanishing_gradient", "choose_activation"]
EXAM = f"title = 'T'\nversions = 4\nquestions = {NAMES}"


def shown_by(bank):
    return {stock.generate(at).content for stock in decode_bank(bank) for at in range(20)}


@pytest.fixture(scope="module")
def shown_now():
    return shown_by(encode_bank(practice_for(["activations"], {})))


@pytest.fixture(scope="module")
def old_course(repo, tmp_path_factory):
    folder = tmp_path_factory.mktemp("old")
    with tarfile.open(repo / "tests/stored/v1.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder / "course"


@pytest.fixture(scope="module")
def shown_by_0_1(old_course):
    (wheel,) = old_course.glob("out/hw1/student/*.whl")
    return shown_by(zipfile.ZipFile(wheel).read("lis640_kit_hw1/bank.lis640"))


def test_papers_avoid_kits_and_build_says_where_they_cannot(
    room_in, tmp_path, shown_now, shown_by_0_1
):
    room = room_in(tmp_path, EXAM)
    warning = room.build().stdout.partition("Students may have seen these solved")[2]
    asked = [question for paper in room.papers.values() for question in paper.questions.values()]
    assert not shown_now & {question.content for question in asked}
    exposed = {question.template for question in asked if question.content in shown_by_0_1}
    assert exposed == {name for name in NAMES if name in warning} == set(NAMES[2:])


def test_so_do_pools_and_homework(tmp_path, shown_now, shown_by_0_1):
    (tmp_path / "hw.toml").write_text("title = 'T'\nquestions = ['activations', 'optimizers']")
    for name, question in Source(tmp_path / "hw.toml").paper.questions.items():
        template = all_templates()[name]
        asked = {one.content for one in [question, *draw_pool(template, 1, 5)]}
        assert not asked & shown_now, name
        assert is_exhausted(template) or not asked & shown_by_0_1, name


def test_stored_papers_stay_and_are_named(lis640, old_course):
    done = lis640("exam", "build", "midterm.toml", "-o", "out/midterm", cwd=old_course)
    assert "kept as built" in done.stdout
    assert "A kit can show these solved" in done.stdout and "sigmoid_derivative" in done.stdout


def test_homework_questions_that_were_drawn_again_are_marked(lis640, tmp_path):
    (tmp_path / "hw.toml").write_text("title = 'T'\nquestions = ['activations', 'conv']")
    assert len({one.seed for one in Source(tmp_path / "hw.toml").paper.questions.values()}) > 1
    lis640("notebook", "hw.toml", "--solved", "-o", "hw.ipynb", cwd=tmp_path)
    done = lis640("grade", "hw.ipynb", "--assignment", "hw.toml", "--json", cwd=tmp_path)
    (result,) = json.loads(done.stdout)["submissions"]
    assert {one["status"] for one in result["exercises"]} == {"passed"}
