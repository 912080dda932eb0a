import json
import subprocess
import sys

import pytest

from lis640.assessment.source import Source
from lis640_grader.errors import InputError


def test_the_example_has_its_mistakes_named(lis640, repo):
    done = lis640("grade", repo / "examples/submission")
    assert done.returncode == 0
    headlines = [line.split() for line in done.stdout.splitlines() if line.startswith("failed")]
    assert {words[1]: words[-1] for words in headlines} == {
        "cross_entropy_loss": "not-stabilised",
        "max_pool_backward": "assigns-instead-of-accumulating",
        "adam_step": "no-bias-correction",
    }
    assert "graded on the exercises it defines" in done.stdout


def test_json_points_and_the_seed_beside_the_assignment(lis640, tmp_path):
    (tmp_path / "hw1.py").write_text("def relu_forward(x): return x * (x > 0)")
    (tmp_path / "a.toml").write_text(
        '\ufefftitle = "Homework"\r\nexercises = ["ReLU_forward", "sgd_step"]\r\n'
        "[points]\r\nrelu_forward = 2.5\r\n"
    )
    done = lis640("grade", "hw1.py", "--assignment", "a.toml", "--json", cwd=tmp_path)
    (graded,) = json.loads(done.stdout)["submissions"]
    assert (graded["id"], graded["score"], graded["max_score"]) == ("hw1", 2.5, 3.5)
    assert [e["status"] for e in graded["exercises"]] == ["passed", "missing"]
    seed = Source(tmp_path / "a.toml").seed
    assert str(seed) in (tmp_path / "a.seed").read_text()
    assert str(seed) not in done.stdout


def test_an_empty_file_scores_zero(lis640, tmp_path):
    (tmp_path / "empty.py").touch()
    done = lis640("grade", tmp_path / "empty.py", "--only", "relu_forward,sgd_step", "--json")
    (graded,) = json.loads(done.stdout)["submissions"]
    assert (done.returncode, graded["score"], graded["max_score"]) == (0, 0, 2)


def test_students_text_stays_text_in_the_terminal(lis640, tmp_path):
    (tmp_path / "a.py").write_text("def relu_forward(x): raise ValueError('[/bold]\\x1b[2J\\x07')")
    done = lis640("grade", tmp_path / "a.py", env={"PYTHONIOENCODING": "ascii"})
    assert r"ValueError: [/bold]\x1b[2J\x07" in done.stdout


@pytest.mark.parametrize(
    ("args", "advice"),
    [(["grade", ".", "--only", "adam"], "'adam_step'"), (["grde"], "'grade'")],
)
def test_a_misspelt_name_gets_the_nearest_match(lis640, repo, args, advice):
    done = lis640(*args, cwd=repo / "examples/submission")
    assert done.returncode == 2
    assert f"Did you mean {advice}?" in done.stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('exercises = ["conv"]', "add the key `title`"),
        ('title = "t"\nexercise = ["conv"]', "Did you mean 'exercises'"),
        ('title = "t"\nexercises = 3', "brackets.*`exercises`"),
        ('title = "t"\nexercises = ["convs"]', "`exercises`.*Did you mean 'conv'"),
        ('title = "t"\nexercises = []', "or empty"),
        ("title = “t”", "straight quotes"),
        ('title = "t"\nexercises = ["conv"]\n[points]\nsgd_step = 1', "`points` has sgd_step"),
        ('title = "t"\nexercises = ["conv"]\n[limits]\ncpu_seconds = 0', "limits.cpu_seconds"),
        ('title = "t"\nexercises = ["conv"]\ninclude = "absent.py"', "absent.py"),
    ],
)
def test_a_bad_assignment_names_the_key_at_fault(tmp_path, text, cause):
    (tmp_path / "a.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        assignment = Source(tmp_path / "a.toml")
        _ = assignment.outline


def test_list_shows_topics_exercises_and_questions(lis640):
    topics = {t["name"]: t for t in json.loads(lis640("list", "--json").stdout)["topics"]}
    assert len(topics) == 14
    assert "adam_step" in topics["optimizers"]["exercises"]
    assert all(topic["exercises"] and topic["questions"] for topic in topics.values())


def test_help_imports_nothing_heavy():
    script = (
        "import sys; from lis640.cli import main; main(['--help'], standalone_mode=False);"
        "sys.exit(bool({'torch', 'sympy', 'numpy'} & set(sys.modules)))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, "grade" in done.stdout) == (0, True)
