"""Files under odd names, tars, and the kinds that are named with a cure."""

import gzip
import json
import tarfile
import time

import msgspec
import pytest

from lis640_grader.errors import InputError
from lis640_grader.reading import (
    Code,
    Limits,
    archive_files,
    read_submission,
    submission_from_files,
)

F = "def f(x):\n    return x\n"
PAGE = b'<html><body class="jp-Notebook">def f(x): ...</body></html>'


def entry(name, type, target=""):
    made = tarfile.TarInfo(name)
    made.type, made.linkname = type, target
    return made


@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf"])
@pytest.mark.parametrize("first", ["cells", "metadata", "nbformat_minor"])
@pytest.mark.parametrize(
    "name",
    ["hw1.ipynb-1.txt", "hw1.ipynb (1).json", "hw1.ipynb (2)", "hw1.py", "hw1", "hw1.2", "hw1.txt"],
)
def test_a_notebook_is_read_under_any_name(notebook, tmp_path, name, first, start):
    data = start + json.dumps({first: {}} | json.loads(notebook(F)), indent=1).encode()
    (tmp_path / name).write_bytes(data)
    (tmp_path / "utils.py").write_text("A = 1")
    for path in tmp_path / name, tmp_path:
        assert Code(read_submission(path)).find("f").place == f"{name}, cell 1"


def test_a_later_copy_is_graded(notebook):
    files = {name: notebook(F + name[-7]) for name in ("hw.ipynb.txt", "hw.ipynb-1.txt")}
    assert "-1" in Code(submission_from_files("", files)).find("f").place


def test_an_ordinary_submission_is_encoded_as_gradebooks_know_it(notebook, tarred):
    lesson = "Write `f`:\n\n```python\ndef g(x):\n    return x\nlis640.answer('q', '1')\n```"
    files = {
        "hw.ipynb": notebook(F, ("markdown", lesson), ("markdown", F + "# a copy"), ("raw", "a")),
        "hw.html": PAGE,
        "report.pdf": b"%PDF",
        "LICENSE": b"MIT",
        "config.json": b'{"metadata": 1}',
        "model.pth.tar": b"\x80\x02",
        "data.tar.gz": tarred({"x.csv": b"1"}),
    }
    cells = [{"place": "hw.ipynb, cell 1", "text": F}]
    stored = {"id": "a", "files": [{"path": "hw.ipynb", "cells": cells, "is_notebook": True}]}
    encode = msgspec.msgpack.encode
    assert encode(submission_from_files("a", files)) == encode(stored | {"notes": []})


@pytest.mark.parametrize(
    ("name", "mode"),
    [
        ("a.tar", "w"),
        ("a.tar.gz", "w:gz"),
        ("a.TGZ", "w:gz"),
        ("a.tar-1.gz", "w:gz"),
        ("a.zip", "w"),
    ],
)
def test_tars_are_read_like_zips(tarred, zipped, tmp_path, name, mode):
    files = {
        entry("./", tarfile.DIRTYPE): b"",
        "./hw/a.txt": F.encode(),
        "./hw/._hw.py": b"\0",
        entry("./hw/hw.py", tarfile.LNKTYPE, "./hw/a.txt"): b"",
        "./hw/more.zip": zipped({"in.tgz": tarred({"g.py": b"def g(): return 1"})}),
    }
    (tmp_path / name).write_bytes(tarred(files, mode))
    submission = read_submission(tmp_path / name)
    assert (submission.id, submission.notes) == ("a", ())
    assert [file.path for file in submission.files] == ["hw/hw.py", "hw/more.zip/in.tgz/g.py"]
    assert submission.texts[0] == F


def test_a_tar_has_the_limits_of_a_zip(tarred):
    many = tarred({f"{number}.py": F.encode() * 100 for number in range(20)}, "w")
    long = tarfile.TarInfo("a.py")
    long.pax_headers = {"comment": "a" * 100_000}
    for data, limits, cause in [
        (tarred({"../a.py": b""}), Limits(), "path that leaves"),
        (tarred({entry("a.py", tarfile.SYMTYPE, "../b"): b""}), Limits(), "link that leaves"),
        (many, Limits(entries=10), "too many files"),
        (gzip.compress(many), Limits(total_bytes=10_000), "too large"),
        (gzip.compress(many)[:200], Limits(), "damaged"),
        (many[:2000], Limits(), "damaged"),
        (gzip.compress(b"no tar"), Limits(), "damaged"),
        (tarred({long: b""}), Limits(), "damaged"),
    ]:
        with pytest.raises(InputError, match=cause):
            archive_files(data, limits)


def test_the_tars_of_one_submission_share_what_they_may_unpack():
    zeros = gzip.compress(bytes(2**20)) * 300
    files = {f"{number}.tgz": zeros for number in range(200)} | {"hw.py": F.encode()}
    start = time.process_time()
    submission = submission_from_files("", files)
    assert time.process_time() - start < 20
    assert submission.texts == [F] and "too large" in submission.notes[-1]


@pytest.mark.parametrize(
    ("name", "cure"),
    [
        ("hw.rar", "as a .zip"),
        ("hw.7z", "as a .zip"),
        ("hw.tar.xz", "as a .zip"),
        ("hw.html", "web page.* Hand in the notebook"),
        ("hw.ipynb", "web page.* Hand in the notebook"),
        ("hw.ipynb.pdf", "document.* Hand in the notebook"),
        ("hw.docx", "document.* Hand in the notebook"),
    ],
)
def test_other_kinds_are_named_with_the_cure(tmp_path, name, cure):
    (tmp_path / name).write_bytes(PAGE)
    for path in tmp_path / name, tmp_path:
        with pytest.raises(InputError, match=f"{name} is .*{cure}"):
            read_submission(path)


def test_beside_a_helper_only_what_may_be_the_work_is_named():
    files = {"utils.py": b"A = 1", "hw.html": PAGE, "b.html": b"<p>", "a.pdf": b"", "hw.rar": b""}
    assert [n.split()[0] for n in submission_from_files("", files).notes] == ["hw.rar", "hw.html"]


def test_a_merge_conflict_in_a_notebook_is_named():
    data = b'{\r\n"cells": [\r\n<<<<<<< HEAD\r\n=======\r\n>>>>>>> main\r\n]}'
    with pytest.raises(InputError, match="hw.ipynb, line 3 starts a merge conflict"):
        submission_from_files("", {"hw.ipynb": data})
