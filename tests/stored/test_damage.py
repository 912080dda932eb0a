"""Damaged bytes never give a mark: what is cached is made again, and the rest is refused."""

import base64
import json

import pytest

from lis640.course.exercises import Course
from lis640.storage.stored import decode_stored, encode_stored
from lis640_grader.errors import InputError
from lis640_grader.key import Key, decode_key, encode_key

RIGHT = "def linear_forward(x, w, b):\n    return x @ w + b\n"


def zeroed(content, start):
    return (content[:start] + bytes(64) + content[start + 64 :])[: len(content)]


def test_damaged_cached_files_are_made_again(lis640, tmp_path):
    (tmp_path / "answer.py").write_text(RIGHT)

    def status():
        options = ["--json", "--seed", 1, "-o", tmp_path / "graded"]
        done = lis640("grade", tmp_path / "answer.py", *options, env={"LIS640_HOME": str(tmp_path)})
        return json.loads(done.stdout)["submissions"][0]["exercises"][0]["status"]

    assert status() == "passed"
    cached = {path: path.read_bytes() for path in tmp_path.glob("cache/**/*.*") if path.is_file()}
    assert {path.suffix for path in cached} == {".key", ".catalogue", ".behaviour"}
    for path, content in cached.items():
        path.write_bytes(zeroed(content, len(content) // 4))
    assert status() == "passed"
    assert {path: path.read_bytes() for path in cached} == cached


@pytest.mark.parametrize(
    ("encode", "decode"),
    [(encode_key, decode_key), (encode_stored, lambda data: decode_stored(data, Key, "The kit"))],
)
def test_damage_anywhere_is_refused(encode, decode):
    key = Course().key("relu_forward", 1)
    content = encode(key)
    assert decode(content) == key
    for start in range(len(content)):
        flipped = content[:start] + bytes([content[start] ^ 1]) + content[start + 1 :]
        for damaged in {zeroed(content, start), content[:start], flipped} - {content}:
            try:
                assert decode(damaged) == key  # only a version number may have changed
            except InputError as error:
                assert "damaged" in str(error) or "newer" in str(error)


def test_a_built_exam_with_a_damaged_key_is_refused(lis640, tmp_path):
    (tmp_path / "exam.toml").write_text(
        'title = "Exam"\n[[sections]]\ntitle = "Code"\nexercises = ["linear_forward"]\n'
    )
    (tmp_path / "roster.csv").write_text("id,name\ns1,Sample Student\n")
    built = lis640(
        "exam", "build", "exam.toml", "--roster", "roster.csv", "-o", "out", cwd=tmp_path
    )
    assert built.returncode == 0, built.stderr
    path = tmp_path / "out/instructor/exam.json"
    exam = json.loads(path.read_text())
    key = base64.b64decode(exam["keys"][0])
    exam["keys"][0] = base64.b64encode(zeroed(key, len(key) // 2)).decode()
    path.write_text(json.dumps(exam))
    done = lis640("exam", "grade", "out", "out/student", cwd=tmp_path)
    assert done.returncode == 2 and "key is damaged" in done.stderr
