"""What a release writes, and what releasing again keeps."""

import json
import shutil
import zipfile

import pytest

from lis640.assessment.source import Source
from lis640.publish.release import release
from lis640.publish.writing import write_handouts
from lis640_grader.errors import InputError


def contents(folder):
    """Every file, with wheels and zips unpacked."""
    found = {}
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        found[str(path.relative_to(folder))] = path.read_bytes()
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                found |= {f"{path}/{name}": archive.read(name) for name in archive.namelist()}
    return found


def test_only_the_solved_notebook_holds_solutions(course, solution_lines_in):
    own = list(course.glob("*.py"))
    files = contents(course / "out")
    assert solution_lines_in(files.pop("instructor/hw1-solved.ipynb"), *own)
    leaks = {
        name: found for name, data in files.items() if (found := solution_lines_in(data, *own))
    }
    # Of course.py, the driver travels.
    assert {line for lines in leaks.values() for line in lines} <= {
        "classifier = classifier_class()",
        "classifier.fit(x_train, y_train)",
        "return classifier.predict(x_test)",
    }
    assert not [name for name in files if "lis640_solutions/" in name or "_exercises/" in name]


def test_students_get_no_seed_path_private_input_or_answer(course, repo):
    assignment = Source(course / "hw1.toml")
    (question,) = assignment.paper.questions.values()
    private = assignment.scheme(assignment.outline.names).keys
    secrets = [str(assignment.seed), str(question.seed), str(course), str(repo), "model_answers"]
    secrets = [*map(str.encode, secrets), *(key.plan.calls[-1].args for key in private)]
    secrets.append(json.dumps(question.solution, ensure_ascii=False)[1:-1].encode())
    for name, data in contents(course / "out/student").items():
        assert not [secret for secret in secrets if secret in data], name


def test_the_training_exercises_public_images_are_not_the_private_ones():
    public, private = (Source().course.key("train_cnn", seed) for seed in (0, 1))
    for shown, hidden in zip(public.cases, private.cases, strict=True):
        assert shown.hidden != hidden.hidden
    assert not {call.args for call in public.plan.calls} & {c.args for c in private.plan.calls}


def test_releasing_again_gives_the_same_bytes_and_keeps_edits(course, tmp_path):
    seed, out = (
        (course / "hw1.seed").read_bytes(),
        shutil.copytree(course / "out", tmp_path / "out"),
    )
    (out / "student/hw1.ipynb").write_text("with an introduction")
    (out / "instructor/otter/autograder.zip").unlink()
    assert release(course / "hw1.toml", out, refreeze=False).edited.kept == ["student/hw1.ipynb"]
    assert (out / "student/hw1.ipynb").read_text() == "with an introduction"
    assert (course / "hw1.seed").read_bytes() == seed
    shutil.copy(course / "out/student/hw1.ipynb", out / "student")
    assert {*contents(out).values()} == {*contents(course / "out").values()}


def test_a_changed_release_replaces_only_what_nobody_edited(tmp_path):
    write_handouts(tmp_path, dict.fromkeys(["plain", "edited", "stale", "stale but edited"], b"1"))
    for name in ("edited", "stale but edited", "foreign"):
        (tmp_path / name).write_bytes(b"mine")
    for _ in range(2):
        written = write_handouts(tmp_path, dict.fromkeys(["plain", "edited", "foreign"], b"2"))
        assert written.aside == ["edited", "foreign"]
    assert {name: data for name, data in contents(tmp_path).items() if name[0] != "."} == {
        "plain": b"2",
        "not-applied/edited": b"2",
        "not-applied/foreign": b"2",
        **dict.fromkeys(["edited", "stale but edited", "foreign"], b"mine"),
    }


def test_nothing_is_written_if_anything_cannot_be(tmp_path):
    (tmp_path / "instructor").write_text("in the way")
    with pytest.raises(InputError, match="cannot be written"):
        write_handouts(tmp_path, {"student/a": b"1", "instructor/b": b"2"})
    assert list(contents(tmp_path)) == ["instructor"]


OWN = """
from lis640_grader import Case, exercise

def {0}(x):
    return 2 * x

@exercise({0})
def {0}_cases(draw):
    yield Case("a vector", draw.normal(3))
"""


def test_a_topic_stands_for_what_was_released_until_the_list_changes(tmp_path):
    path, start = tmp_path / "hw.toml", 'title = "T"\ninclude = "own.py"\nexercises = '
    (tmp_path / "own.py").write_text(OWN.format("first"))
    path.write_text(f'{start}["own"]')
    release(path, tmp_path / "out", refreeze=False)
    (tmp_path / "own.py").write_text(OWN.format("first") + OWN.format("second"))
    assert Source(path).outline.names == ["first"]
    assert release(path, tmp_path / "out", refreeze=False).held_back == ["second"]
    assert len(list((tmp_path / "out/student").glob("*.whl"))) == 1
    assert Source(path, released=False).outline.names == ["first", "second"]
    path.write_text(f'{start}["own", "sgd_step"]')
    assert Source(path).outline.names == ["first", "second", "sgd_step"]
    (tmp_path / "hw.released.json").write_text('{"format": 99}')
    with pytest.raises(InputError, match="newer lis640"):
        Source(path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('exercises = ["knn"]', "add the key `title`"),
        ('title = "T"', "`exercises` is missing"),
        ('title = "T"\nexercises = ["activation"]', "in `exercises`.*'activations'"),
        ('title = "T"\nquestions = ["pool"]', "in `questions`.*'pooling'"),
        ('title = "T"\nexercises = ["knn"]\npoints.relu = 2', "in `points`"),
        ('title = "T"\ninclude = "own.py"\nexercises = ["own"]', "audit failed.*\n.*harmless"),
    ],
)
def test_a_bad_assignment_is_explained_and_releases_nothing(tmp_path, text, message):
    mistake = "first_cases.slip('harmless', 'A hint.', {'2 * x': 'x + x'})"
    (tmp_path / "own.py").write_text(OWN.format("first") + mistake)
    (tmp_path / "hw.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        release(tmp_path / "hw.toml", tmp_path / "out", refreeze=False)
    assert not (tmp_path / "out").exists()
    assert not (tmp_path / "hw.released.json").exists()
