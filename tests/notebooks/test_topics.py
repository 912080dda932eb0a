"""Every topic's notebook, in a real kernel and as a saved file."""

import nbformat
import pytest

from lis640.course.exercises import Course
from lis640.publish.self_study import write_notebook
from lis640_exercises import TOPICS


@pytest.mark.parametrize("topic", TOPICS)
def test_solved_it_scores_everything(topic, tmp_path, execute, shown, check_saved):
    path = tmp_path / "solved.ipynb"
    write_notebook([topic], path, solved=True, force=False)
    saved = check_saved(path)
    statuses = {result.name: result.status for result in saved.exercises}
    assert {*statuses.values()} == {"passed"}
    assert statuses.keys() >= {*Course().topics[topic]}
    assert not saved.notes

    notebook = nbformat.read(path, as_version=4)
    assert notebook.cells.pop().source == "lis640.check()"  # It would run each one again.
    nbformat.write(notebook, path)
    notebook = execute(path)
    checks = [text.split()[:2] for text in shown(notebook, "lis640.check(")]
    assert checks == [["passed", name] for name in Course().topics[topic]]
    showcases = [cell for cell in notebook.cells if "lis640.show(" in cell.source]
    assert len(shown(notebook, "lis640.show(", "image/png")) == len(showcases) > 0


@pytest.mark.parametrize("topic", TOPICS)
def test_untouched_it_runs_and_scores_nothing(topic, tmp_path, execute, shown, check_saved):
    path = tmp_path / "untouched.ipynb"
    write_notebook([topic], path, solved=False, force=False)
    nbformat.validate(nbformat.read(path, as_version=4))
    notebook = execute(path)
    *checks, total = shown(notebook, "lis640.check(")
    assert {line.split()[0] for text in checks for line in text.splitlines()} == {"missing"}
    assert total.startswith("0 / ")
    assert all(text.startswith("To see this, write") for text in shown(notebook, "lis640.show("))
    saved = check_saved(path)
    assert [(r.name, r.status) for r in saved.exercises] == [
        (name, "missing") for name in Course().topics[topic]
    ]


def test_no_notebook_or_practice_question_holds_a_line_of_a_solution(tmp_path, solution_lines_in):
    from lis640.course.questions import all_templates
    from lis640.student.quiz.bank import encode_bank

    write_notebook(TOPICS, tmp_path / "all.py", solved=False, force=False)
    write_notebook(TOPICS, tmp_path / "solved.py", solved=True, force=False)
    assert not solution_lines_in((tmp_path / "all.py").read_bytes())
    assert not solution_lines_in(encode_bank(all_templates().values(), each=1))
    assert len(solution_lines_in((tmp_path / "solved.py").read_bytes())) > 100
