import json
import os
import pickle
import stat
import subprocess
import sys
import zipfile

import pytest

from lis640.intake.whose import read_one_student
from lis640_grader.errors import InputError
from lis640_grader.reading import Code, Limits, archive_files, folder_files

NAMES = ["f", "g", "h"]
F, F2 = b"def f():\n    return 1\n", b"def f():\n    return 2\n"
G, H = b"def g():\n    return 1\n", b"def h():\n    return 1\n"
STUB = b"def f():\n    pass\n"


@pytest.fixture
def write(tmp_path):
    def write(files):
        for name, data in files.items():
            (tmp_path / "hw" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "hw" / name).write_bytes(data)
        return tmp_path / "hw"

    return write


@pytest.fixture(params=["folder", "zip"])
def hand_in(request, write, zipped):
    if request.param == "folder":
        return write
    return lambda files: write({"hw.ZIP": zipped(files)}) / "hw.ZIP"


def cells(source, **more):
    return json.dumps({"cells": [{"cell_type": "code", "source": source, **more}]}).encode()


TEXT = "def f():\n    return 'é'\n"


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("hw.py", TEXT.encode("utf-8-sig")),
        ("hw.PY", TEXT.replace("\n", "\r\n").encode()),
        ("hw.py", b"# coding: latin-1\n" + TEXT.encode("latin-1")),
        ("hw.py", b"# caf\xe9\n" + TEXT.encode()),
        ("hw.py", cells(TEXT)),
        ("hw.IPYNB", b"\xef\xbb\xbf" + cells(TEXT.splitlines(keepends=True))),
        ("hw.ipynb.json", cells(TEXT.replace("\n", "\r\n"))),
        ("hw.ipynb", cells(TEXT + "# \ud800", outputs=[float("nan")])),
    ],
)
def test_files_as_they_are_really_saved(write, name, data):
    submission = read_one_student(write({name: data}) / name, NAMES)
    assert submission.id == "hw"
    assert Code(submission).find("f").source == TEXT.strip()


def test_a_submission_follows_the_code_and_not_the_outputs(write):
    one, same, other = (
        read_one_student(write({"hw.ipynb": data}), NAMES)
        for data in (cells("a"), cells("a", outputs=[1]), cells("b"))
    )
    assert one == same != other
    assert pickle.loads(pickle.dumps(one)) == one


def test_stray_files_are_ignored(hand_in):
    stray = [".ipynb_checkpoints/a.py", "__MACOSX/a.py", "my env/a.py", ".git/a.py", "._a.py"]
    files = dict.fromkeys([*stray, "my env/pyvenv.cfg", "x/site-packages/a.py", ".OTTER_LOG"], F2)
    submission = read_one_student(hand_in({"a.py": F, **files}), NAMES)
    assert [file.path for file in submission.files] == ["a.py"]
    assert submission.notes == ()


def test_an_unreadable_file_is_a_note(hand_in):
    submission = read_one_student(hand_in({"a.py": F, "b.ipynb": b"{", "c.zip": b"PK"}), NAMES)
    assert Code(submission).find("f")
    assert [note.split()[0] for note in submission.notes] == ["b.ipynb", "c.zip"]


@pytest.mark.parametrize(
    "files",
    [
        {"alice.py": F, "bob.py": F2},
        {"alice.py": F, "bob.py": F},
        {"alice.py": F + G + H, "bob.ipynb": cells(F2.decode())},
        {"alice/hw.py": F, "bob/hw.py": F2},
        {"alice/hw.py": F, "bob/hw.py": STUB},
        {"alice/hw.py": F, "bob/hw.py": G},
        {"test_a.py": F, "test_b.py": F2},
        {"student1.py": F, "student2.py": STUB, "student3.py": STUB},
        {"one_101_9001_a.py": F, "two_LATE_102_9002_b.py": G},
        {"A B_1_assignsubmission_file/a.py": F, "C D_2_assignsubmission_file/b.py": G},
        {f"HW_{user}_attempt_2026-01-01-10-00-00_a.py": b"" for user in "ab"},
        {"submission_1001/a.py": F, "submission_1002/b.py": G},
    ],
)
def test_many_students_are_never_merged(hand_in, files):
    with pytest.raises(InputError, match="several students.*--class"):
        read_one_student(hand_in(files), NAMES)


@pytest.mark.parametrize(
    "files",
    [
        {"activations.py": F, "conv.py": G, "helpers.py": b"K = 1"},
        {"activations.py": F + H, "conv.py": G + F2},
        {"part1/answers.py": F, "part2/answers.py": G},
        {"hw.ipynb": cells(F.decode()), "hw.py": F2},
        {"hw.ipynb": cells(F.decode()), "export.py": F},
        {"mine.py": F, "hw.py": STUB},
        {"work/hw.py": F, "handout/hw.py": STUB},
        {"hw.py": F, "hw_backup.py": F2},
        {"hw.py": F, "hw_backup.py": F2, "old/hw.py": F2},
        {"hw.ipynb": cells("from layers import *\n" + F2.decode()), "layers.py": F},
        {"one_101_9001_a.py": F, "one_101_9002_b.py": G},
        {"lis_640_2026_a.py": F, "lis_640_2027_b.py": G},
    ],
)
def test_one_students_several_files(hand_in, files):
    assert len(read_one_student(hand_in(files), NAMES).files) == len(files)


def test_zips_within_a_folder(write, zipped):
    export = zipped({"hw.ipynb": cells(F.decode()), ".OTTER_LOG": b"never opened"})
    folder = write({"hw.ipynb": cells(F.decode()), "hw_2026_01_02T10_00_00.zip": export})
    assert len(read_one_student(folder, NAMES).files) == 2
    write({"bob.zip": zipped({"hw.ipynb": cells(F2.decode())})})
    with pytest.raises(InputError, match="--class"):
        read_one_student(folder, NAMES)


def link(name):
    info = zipfile.ZipInfo(name)
    info.external_attr = (stat.S_IFLNK | 0o777) << 16
    return info


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"../a.py": F}, "path that leaves"),
        ({"a\\..\\..\\a.py": F}, "path that leaves"),
        ({"/a.py": F}, "path that leaves"),
        ({"a.py": F, link("b.py"): b"../outside.py"}, "link that leaves"),
        ({"a/" * 40 + "a.py": F}, "nested"),
        ({"a.py": b"#" * 3_000_000}, "too large"),
        ({"a.py": b"a\n" * 400_000}, "too long"),
        ({"a.pdf": b""}, "no .py file"),
    ],
)
def test_archives_that_are_refused(write, zipped, files, cause):
    with pytest.raises(InputError, match=cause):
        read_one_student(write({"a.zip": zipped(files)}) / "a.zip", NAMES)


def patched(archive, offset, value):
    """Rewrites a field of the first member's entry in the directory."""
    at = archive.index(b"PK\x01\x02") + offset
    return archive[:at] + value + archive[at + len(value) :]


def test_damaged_encrypted_nested_and_bomb_archives(write, zipped):
    plain = nested = zipped({"a.py": F})
    for _ in range(5):
        nested = zipped({"a.zip": nested})
    for data, cause in [
        (plain[:-30], "damaged"),
        (patched(plain, 8, b"\x01"), "encrypted"),
        (patched(plain, 24, (2**31).to_bytes(4, "little")), "unpacks to 2,048 MB"),
        (patched(plain, 24, (3).to_bytes(4, "little")), "damaged"),
        (nested, "nested"),
    ]:
        with pytest.raises(InputError, match=cause):
            read_one_student(write({"a.zip": data}) / "a.zip", NAMES)


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.pdf", b"%PDF", "a.pdf is a document.* Hand in the notebook"),
        ("a.ipynb", b"<html>", "invalid JSON"),
        ("a.ipynb", b'{"worksheets": []}', "format 4"),
        ("a.ipynb", b'{"a":' + b"[" * 100_000, "invalid JSON"),
        ("a.py", F.decode().encode("utf-16"), "UTF-8"),
    ],
    ids=range(5),
)
def test_files_that_are_refused(write, name, data, cause):
    with pytest.raises(InputError, match=cause):
        read_one_student(write({name: data}) / name, NAMES)


def test_links_pipes_and_huge_files(write, tmp_path):
    folder = write({"a.py": F, "huge.py": b""})
    os.truncate(folder / "huge.py", 2**30)
    os.mkfifo(folder / "pipe.py")
    (tmp_path / "outside.py").write_bytes(G)
    (folder / "link.py").symlink_to(tmp_path / "outside.py")
    (folder / "up").symlink_to(tmp_path)
    submission = read_one_student(folder, NAMES)
    assert Code(submission).find("g") is None
    for note, cause in zip(submission.notes, ["too large", "leaves", "pipe", "link"], strict=True):
        assert cause in note
    for name, cause in [("pipe.py", "pipe"), ("absent.py", "no file or folder")]:
        with pytest.raises(InputError, match=cause):
            read_one_student(folder / name, NAMES)


def test_limits_are_the_callers(write, zipped):
    files = {"a.txt": b"a", "b.txt": b"bb"}
    for listing, source in (folder_files, write(files)), (archive_files, zipped(files)):
        assert dict(listing(source)) == files
        with pytest.raises(InputError, match="too many files"):
            listing(source, Limits(entries=1))


def test_reading_imports_nothing_heavy():
    check = (
        "import sys, lis640_grader.reading; print({'torch', 'numpy', 'nbformat'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", check], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("paths", "shared"), [(("a/one.py", "b/two.py"), 1), (("a.py", "b.py"), 3)]
)
def test_students_who_share_only_some_exercises_are_not_merged(write, paths, shared):
    names = [f"f{number}" for number in range(20)]
    first = "".join(f"def {name}(x): return x + 1\n" for name in names[:10]).encode()
    second = "".join(f"def {name}(x): return x + 2\n" for name in names[10 - shared :]).encode()
    with pytest.raises(InputError, match="--class"):
        read_one_student(write(dict(zip(paths, (first, second), strict=True))), names)
