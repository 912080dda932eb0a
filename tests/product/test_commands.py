"""What all commands share, and `lis640 init`."""

import pytest


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_init_never_overwrites_and_adds_no_sample_to_real_students(lis640, tmp_path):
    (tmp_path / "submissions").mkdir()
    for name in ("hw1.toml", ".gitignore", "submissions/real.py"):
        (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    done = lis640("init", cwd=tmp_path)
    after = contents(tmp_path)
    assert done.returncode == 0
    assert before.items() < after.items()
    assert [path.name for path in (tmp_path / "submissions").iterdir()] == ["real.py"]
    assert "Kept  hw1.toml" in done.stdout
    assert "*.seed" in done.stdout
    assert "Wrote" not in lis640("init", tmp_path).stdout
    assert contents(tmp_path) == after


@pytest.mark.parametrize(
    ("line", "home", "said"),
    [
        ("init file/course", None, "file/course cannot be used: Not a directory"),
        ("notebook relu_forward -o file/a.py", None, "file/a.py cannot be written"),
        ("audit absent.py", None, "absent.py does not exist"),
        ("audit questions.toml", None, "no exercise or question to audit"),
        ("progress", "file", "Set LIS640_HOME"),
    ],
)
def test_what_cannot_be_used_is_named(line, home, said, lis640, tmp_path):
    (tmp_path / "file").touch()
    (tmp_path / "questions.toml").write_text('title = "Q"\n[[written]]\nprompt = "Why?"')
    done = lis640(*line.split(), cwd=tmp_path, env={"LIS640_HOME": home} if home else None)
    assert done.returncode == 2
    assert said in done.stderr


@pytest.mark.parametrize("group", [[], ["exam"]])
def test_no_commands_summary_is_cut_short(group, lis640):
    listed = lis640(*group, "-h").stdout.partition("Commands:")[2]
    assert "grade" in listed
    assert "..." not in listed


def test_a_name_outside_a_pipes_code_page_gives_no_traceback(lis640, tmp_path):
    done = lis640("init", "Łab", cwd=tmp_path, env={"PYTHONIOENCODING": "cp1252"})
    assert done.returncode == 0 and (tmp_path / "Łab/hw1.toml").exists()


def test_ctrl_c_during_the_first_imports_gives_no_traceback(lis640, tmp_path):
    (tmp_path / "click.py").write_text("import signal\nsignal.raise_signal(signal.SIGINT)")
    done = lis640("--help", env={"PYTHONPATH": str(tmp_path)})
    assert (done.returncode, done.stderr) == (130, "")
