import json
import os
import sqlite3
import sys
from pathlib import Path

import pytest

from lis640.render.unicode_math import ascii_only, plain


@pytest.fixture
def run(lis640, own_file, tmp_path):
    def run(*args, typed="", **env):
        env = {"LIS640_HOME": str(tmp_path), **env}
        return lis640(*args, "--file", own_file, input=typed, env=env, errors="surrogateescape")

    return run


def saved(home):
    database = sqlite3.connect(home / "data" / "quiz-history.sqlite")
    return database.execute("SELECT template, credit, misconception FROM answers").fetchall()


def test_a_piped_quiz_from_first_answer_to_review(run, lis640, tmp_path):
    typed = "\n(1 + [red]\x1b[2J\nhint\n1,5\n9/2\nskip\n"
    output = run("quiz", "half", "-n", 3, typed=typed).stdout
    in_order = [
        "What is α²/2 at α = 3?",
        "to 1 decimal place",
        "did not cost you a try",
        "Hint: Square first.",
        "Read as: 1.5",
        "You did not square.",
        "Try once more.",
        "Correct.",
        "3² / 2 ≈ 4.5",
        "Skipped.",
        "Answer: 4.5",
        "Question 3 of 3",
        "0 of 2 right first time, 1 right on the second try, 1 skipped.",
    ]
    places = [output.index(words) for words in in_order]
    assert places == sorted(places)
    assert "[red]" in output and "\x1b" not in output
    assert saved(tmp_path) == [("half", 0, "no-square")]

    (mine,) = [t for t in json.loads(run("progress", "--json").stdout)["topics"] if t["seen"]]
    assert (mine["topic"], mine["due"], mine["mastery"]) == ("mine", 1, 0)
    assert "1 of 1 right first time" in run("quiz", typed="4.5\n").stdout
    assert "50%" in run("progress").stdout
    assert "Nothing is due" in lis640("quiz", env={"LIS640_HOME": str(tmp_path)}).stdout


def test_an_assignment_gives_its_own_questions_and_its_topics(lis640, own_file, tmp_path):
    path = tmp_path / "hw.toml"
    path.write_text(f"title = 'HW'\ninclude = '{own_file}'\nquestions = ['half']")
    solved = ("--assignment", path, "--solutions")
    topic, named = lis640("quiz", *solved).stdout, lis640("quiz", "layers", *solved).stdout
    assert "Square first." in topic and "Fill it in." in topic
    assert "Square first." not in named and "Fill it in." in named


def test_a_table_is_asked_blank_by_blank_and_only_wrong_blanks_again(run, tmp_path):
    output = run("quiz", "layers", "-n", 1, typed="6x28x28\n150\n156\n").stdout
    assert (output.count("conv, Shape >"), output.count("conv, Parameters >")) == (1, 2)
    assert "Biases!" in output and "Correct." in output
    assert saved(tmp_path) == [("layers", 0.5, "no-bias")]


def test_a_table_may_be_typed_whole_at_its_first_blank(lis640, tmp_path):
    line = "44640, 5580, 5580"
    source = "from lis640_grader.questions import *\n@template\ndef sizes(rng):\n"
    source += f"    rows = [['set', number(n)] for n in ({line})]\n"
    source += "    return Question(prompt='?', answer=table('ab', rows), hint='', solution='')"
    (tmp_path / "own.py").write_text(source)
    done = lis640("quiz", "--file", tmp_path / "own.py", "-n", 1, input=f"{line}\n")
    assert "1 of 1 right first time" in done.stdout


def test_a_near_miss_costs_no_try(run, tmp_path):
    output = run("quiz", "half", "-n", 1, typed="4.6\n4.4\n4.5\n").stdout
    assert output.count("A near miss") == 2 and "1 of 1 right first time" in output
    assert saved(tmp_path) == [("half", 1, None)]


def test_a_console_that_is_not_utf8_gets_ascii(run):
    result = run("quiz", "half", "-n", 1, typed="\udcff\n4.5\n", PYTHONIOENCODING="ascii")
    assert result.returncode == 0 and result.stdout.isascii()
    assert "What is alpha^2/2 at alpha = 3?" in result.stdout and "Correct." in result.stdout


def test_a_narrow_window_cuts_nothing_short(run):
    output = run("quiz", "layers", "--solutions", "-n", 1, COLUMNS="20").stdout
    assert "Shape: 6x28x28" in output
    output = run("progress", COLUMNS="44").stdout
    assert "regularization" in output and "…" not in output


def test_a_matrix_stays_lined_up_in_ascii():
    latex = r"$$X^\top \alpha = \begin{bmatrix} 1 & 2 \\ 3 & 4 \end{bmatrix}$$"
    top, bottom = ascii_only(plain(latex, respelt=ascii_only)).strip("\n").splitlines()
    assert top.index("[") == bottom.index("[")


def test_a_misspelt_topic_gets_the_nearest(run):
    result = run("quiz", "activation")
    assert result.returncode == 2 and "Did you mean 'activations'?" in result.stderr


def test_in_a_terminal_lines_can_be_edited_and_ctrl_c_loses_nothing(own_file, tmp_path):
    pexpect = pytest.importorskip("pexpect")
    quiz = pexpect.spawn(
        str(Path(sys.executable).with_name("lis640")),
        ["quiz", "half", "--file", str(own_file)],
        env={**os.environ, "LIS640_HOME": str(tmp_path), "TERM": "xterm"},
        encoding="utf-8",
        timeout=60,
    )
    quiz.expect_exact("> ")
    left_arrow = "\x1b[D"
    quiz.sendline(f"45{left_arrow}.")
    quiz.expect_exact("Correct.")
    quiz.expect_exact("> ")
    quiz.sendintr()
    quiz.expect_exact("1 of 1 right first time")
    quiz.expect(pexpect.EOF)
    assert quiz.wait() == 0
    assert saved(tmp_path) == [("half", 1, None)]


def test_in_a_notebook_maths_is_left_for_the_browser_to_typeset(own_file, tmp_path):
    manager, kernel = pytest.importorskip("jupyter_client.manager").start_new_kernel(
        env={**os.environ, "LIS640_HOME": str(tmp_path)}
    )
    answers, shown = iter(["<b>", "9/2"]), []
    try:
        reply = kernel.execute_interactive(
            f"import lis640; lis640.quiz('half', count=1, files=[{str(own_file)!r}])",
            stdin_hook=lambda request: kernel.input(next(answers)),
            output_hook=lambda message: shown.extend(message["content"].get("data", {}).items()),
            timeout=60,
        )
    finally:
        kernel.stop_channels()
        manager.shutdown_kernel(now=True)
    assert reply["content"]["status"] == "ok"
    assert ("text/markdown", r"What is $\frac{\alpha^2}{2}$ at $\alpha = 3$?") in shown
    notes = "".join(data for kind, data in shown if kind == "text/html")
    assert "&lt;b&gt;" in notes and "Correct." in notes
    assert "image/png" in dict(shown)
    assert saved(tmp_path) == [("half", 1, None)]


def test_in_a_notebook_the_question_is_always_among_the_first_50_outputs(own_file, tmp_path):
    manager, kernel = pytest.importorskip("jupyter_client.manager").start_new_kernel(
        env={**os.environ, "LIS640_HOME": str(tmp_path)}
    )
    answers, cells = iter(["4.5"] * 8 + ["?!"] * 20 + ["4.5"]), [[]]

    def answer(request):
        kernel.input(next(answers))

    def record(message):
        if message["msg_type"] == "clear_output":
            cells.append([])
        elif message["msg_type"] == "display_data":
            cells[-1].append(str(message["content"]["data"]))

    try:
        code = f"import lis640; lis640.quiz('half', count=9, files=[{str(own_file)!r}])"
        kernel.execute_interactive(code, stdin_hook=answer, output_hook=record, timeout=60)
    finally:
        kernel.stop_channels()
        manager.shutdown_kernel(now=True)
    assert len(cells) > 2 and max(map(len, cells)) < 45
    assert all("What is" in "".join(outputs) for outputs in cells)
    assert "Question 9 of 9" in "".join(cells[-1]) and "9 of 9 right" in cells[-1][-1]
