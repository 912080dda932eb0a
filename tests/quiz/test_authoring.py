import re

import pytest

from lis640.course.questions import all_templates, file_templates
from lis640.render.plots import figure_png
from lis640.render.unicode_math import ascii_only, plain
from lis640_grader.errors import AuthoringError
from lis640_grader.marking import mark, marking_faults, typed
from lis640_grader.questions import Question, Wrong, choice, formula, number, ordering, template


def asking(make_answer):
    @template
    def sample(rng):
        return Question(prompt="?", answer=make_answer(rng), hint="", solution="")

    return sample


def test_the_examples_in_the_docs_work(repo, tmp_path):
    page = (repo / "docs" / "questions.md").read_text(encoding="utf-8")
    declaration, usage = re.findall(r"```python\n(.*?)```", page, re.S)
    (tmp_path / "week3.py").write_text(declaration, encoding="utf-8")
    (own,) = file_templates(tmp_path / "week3.py")
    question = own.generate(0)
    assert mark(question, typed(question.answer.form, question.answer.text)).status == "correct"
    exec(usage, {})


def test_numbers_at_which_a_misconception_would_pass_are_redrawn():
    sample = asking(
        lambda rng: number(1, decimals=1, wrong=[Wrong("near", rng.choice([1, 1.14, 1.3]), "")])
    )
    assert {sample.generate(seed).answer.misconceptions[0].text for seed in range(20)} == {"1.3"}


def test_options_are_distinct_and_shuffled_by_the_seed():
    sample = asking(lambda rng: choice("yes", wrong=[Wrong("no", rng.choice(["yes", "no"]), "")]))
    answers = {sample.generate(seed).answer for seed in range(20)}
    assert {(a.form.options, a.text) for a in answers} == {
        (("yes", "no"), "A"),
        (("no", "yes"), "B"),
    }
    assert not sample.varies()
    assert asking(lambda rng: choice(str(rng.random()), wrong=[])).varies()


def test_an_ordering_is_never_shown_solved():
    sample = asking(lambda rng: ordering(["p", "q", "r"]))
    assert "A, B, C" not in {sample.generate(seed).answer.text for seed in range(30)}


@pytest.mark.parametrize(
    ("make_answer", "words"),
    [
        (lambda rng: number(0.5), "state its precision"),
        (lambda rng: number(1, wrong=[Wrong("same", 1, "")]), "the right answer and 'same'"),
        (lambda rng: formula("x*y", ["x"]), "no y in this question"),
        (lambda rng: number(1 / 0), r"ZeroDivisionError on line \d+"),
        (lambda rng: formula("sqrt(-1 - x^2)", ["x"]), "own answer.* too few points"),
        (lambda rng: formula("tanh(x)", ["x"], forbidden=["tanh"]), "own answer.* without tanh"),
        (lambda rng: 42, "Return a Question"),
    ],
)
def test_a_faulty_template_is_named_with_the_cause(make_answer, words):
    with pytest.raises(AuthoringError, match=f"test_authoring.py: question 'sample': .*{words}"):
        asking(make_answer).generate(0)


@pytest.mark.parametrize(
    "command",
    ["audit own.py", "audit own.toml", "release own.toml -o out", "exam build own.toml -o out"],
)
def test_a_question_whose_key_fails_is_refused(command, lis640, tmp_path):
    (tmp_path / "own.py").write_text(
        "from lis640_grader.questions import *\n@template\ndef root(rng):\n    return Question("
        "prompt='?', answer=formula('sqrt(-1 - x^2)', ['x']), hint='', solution='')"
    )
    (tmp_path / "own.toml").write_text('title = "T"\ninclude = "own.py"\nquestions = ["root"]')
    done = lis640(*command.split(), cwd=tmp_path, env={"COLUMNS": "500"})
    assert done.returncode and "is not marked right" in done.stdout + done.stderr
    assert not (tmp_path / "out").exists()


def test_a_file_of_questions_alone_is_audited(lis640, own_file):
    done = lis640("audit", own_file)
    assert done.returncode == 0 and "2 questions: at 3 seeds, every key passes" in done.stdout


def test_a_stored_question_whose_wrong_answer_passes_is_at_fault():
    answer = number(1.0417, decimals=2, wrong=[Wrong("adds", 1.04, "")])
    (fault,) = marking_faults(Question(prompt="?", answer=answer, hint="", solution=""))
    assert "'adds'" in fault


def test_two_templates_may_not_share_a_name(own_file, tmp_path):
    (tmp_path / "copy.py").write_bytes(own_file.read_bytes())
    with pytest.raises(AuthoringError, match="both have a question called 'half'"):
        all_templates([own_file, tmp_path / "copy.py"])


@pytest.mark.parametrize(
    ("latex", "unicode", "ascii"),
    [
        (r"\frac{1}{1 + e^{-x}}", "1/(1 + e⁻ˣ)", "1/(1 + e^(-x))"),
        (r"\frac{a}{2b} + \frac{1}{2} x", "a/(2b) + (1/2) x", "a/(2b) + (1/2) x"),
        (r"\left(\frac{a}{b}\right)^2", "(a/b)²", "(a/b)^2"),
        (r"\pi \cdot \alpha", "π · α", "pi * alpha"),
        (r"1 - \beta_2^t", "1 - β₂ᵗ", "1 - beta_2^t"),
        (r"\sqrt{v + \epsilon} \le \sqrt{v}", "√(v + ε) ≤ √v", "sqrt(v + epsilon) <= sqrt(v)"),
        (r"\lfloor \frac{W - k}{s} \rfloor", "⌊(W - k)/s⌋", "floor((W - k)/s)"),
        (r"\frac{\partial L}{\partial w}", "∂L/∂w", "dL/dw"),
        (r"C_\text{in} \times k^2", "Cᵢₙ × k²", "C_in x k^2"),
        (r"\begin{bmatrix} 1 & 2 \\ 3 & 4 \end{bmatrix}", "[1, 2; 3, 4]", "[1, 2; 3, 4]"),
    ],
)
def test_maths_in_a_terminal(latex, unicode, ascii):
    assert plain(f"${latex}$") == unicode
    assert ascii_only(unicode) == ascii


def test_a_displayed_matrix_is_laid_out_and_code_is_left_alone():
    shown = plain(r"`$x$` $$W = \begin{bmatrix} 1 & 20 \\ -3 & 4 \end{bmatrix}$$")
    lines = [line.rstrip() for line in shown.replace("\u00a0", " ").splitlines() if line]
    assert lines == ["`$x$`", "    W = [  1  20 ]", "        [ -3   4 ]"]


def test_a_figure_is_the_same_every_time(own_file):
    plots = file_templates(own_file)[0].generate(0).solution_figure
    first = figure_png(plots)
    figure_png.cache_clear()
    assert figure_png(plots) == first
    assert first.startswith(b"\x89PNG")
