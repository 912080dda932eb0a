import pytest

QUESTIONS = r"""
from lis640_grader.questions import *

@template
def half(rng):
    return Question(
        prompt=r"What is $\frac{\alpha^2}{2}$ at $\alpha = 3$?",
        answer=number(4.5, decimals=1, wrong=[Wrong("no-square", 1.5, "You did not square.")]),
        hint="Square first.",
        solution=r"$3^2 / 2 \approx 4.5$",
        solution_figure=(Plot((curve("α²", lambda x: x * x, 0, 3),)),),
    )

@template
def layers(rng):
    rows = [["conv", shape((6, 28, 28)), number(156, wrong=[Wrong("no-bias", 150, "Biases!")])]]
    answer = table(["Layer", "Shape", "Parameters"], rows)
    return Question(prompt="Fill it in.", answer=answer, hint="Count.", solution="Done.")
"""


@pytest.fixture(scope="session")
def own_file(tmp_path_factory):
    """An instructor's file with two questions that never vary."""
    path = tmp_path_factory.mktemp("instructor") / "mine.py"
    path.write_text(QUESTIONS, encoding="utf-8")
    return path
