import io
import json
import zipfile
from datetime import datetime

import pytest

from lis640.intake.downloads import open_download
from lis640.intake.submissions import read_submissions
from lis640_grader.errors import InputError

F, G = "def f(): return 1\n", "def g(): return 2\n"


@pytest.fixture(params=["folder", "zip", "wrapped zip"])
def opened(request, pack, tmp_path):
    def open_files(files):
        if request.param == "wrapped zip":
            files = {f"download/{name}": content for name, content in files.items()}
        name = "download" if request.param == "folder" else "download.zip"
        return open_download(pack(tmp_path / name, files))

    return open_files


def contents(download):
    return {
        receipt.id: {name: data.decode() for name, data in download.files(receipt).items()}
        for receipt in download.receipts
    }


def read(download, exercises=()):
    return read_submissions(download, lambda contents: None, exercises)


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def test_canvas(opened):
    download = opened(
        {
            "onesample_101_5001_hw_1.py": F,
            "onesample_101_5002_utils-1.py": G,
            "onesample_LATE_102_5003_hw.py": F,
            "样本学生_103_5004_hw-2.py": F + "# old",
            "样本学生_103_5009_hw (1).py": F + "# new",
            "team_7_104_5005_part-1.py": F,
            "team_7_104_5006_part-2.py": G,
            "LATE_anon_aB3xQ_5007_hw.py": F,
            "fivesample_105_text.html": "<p>see my email</p>",
            "__MACOSX/._onesample_101_5001_hw_1.py": "\0",
        }
    )
    assert contents(download) == {
        "101": {"hw_1.py": F, "utils.py": G},
        "102": {"hw.py": F},
        "103": {"hw.py": F + "# new"},
        "104": {"part-1.py": F, "part-2.py": G},
        "105": {},
        "aB3xQ": {"hw.py": F},
    }
    assert [h.id for h in download.receipts if h.flagged_late] == ["102", "aB3xQ"]
    assert [h.id for h in download.receipts if h.doubts] == ["103"]
    assert {h.lms for h in download.receipts} == {"Canvas"}


def test_moodle(opened):
    download = opened(
        {
            "Sample One_11_assignsubmission_file/hw.py": F,
            "Sample One_11_assignsubmission_file/lib/utils.py": G,
            "Sample One_11_assignsubmission_onlinetext/onlinetext.html": "",
            "Sample One_12_assignsubmission_file_/hw.py": F,
            "Sámple_Three_13_assignsubmission_file_my_hw.py": F,
        }
    )
    assert contents(download) == {
        "11": {"hw.py": F, "lib/utils.py": G, "onlinetext.html": ""},
        "12": {"hw.py": F},
        "13": {"my_hw.py": F},
    }
    assert [h.name for h in download.receipts] == ["Sample One", "Sample One", "Sámple_Three"]


def test_blackboard(opened):
    download = opened(
        {
            "HW_1_s_one_attempt_2030-01-30-10-00-00_old.py": G,
            "HW_1_s_one_attempt_2030-01-31-09-00-00_hw.py": F,
            "HW_1_s_one_attempt_2030-01-31-09-00-00.txt": "Name: Sample One (s_one)\nAssignment:",
            "HW_1_two_attempt_2030-02-01-00-00-01_hw_final.py": F,
        }
    )
    assert contents(download) == {"s_one": {"hw.py": F}, "two": {"hw_final.py": F}}
    assert download.receipts[0].name == "Sample One"
    assert download.receipts[0].submitted == datetime(2030, 1, 31, 9)


def test_gradescope(opened):
    metadata = """---
submission_11:
  :submitters:
  - {":name": Sample One, ":sid": 0071, ":email": one@example.edu}
  - {":name": Sample Two, ":sid": , ":email": two@example.edu}
  :created_at: 2030-01-31 23:10:05.123456000 -08:00
  :score: 0.0
submission_9:
  :submitters:
  - {":name": Sample One, ":sid": '0071', ":email": one@example.edu}
  :created_at: 2030-01-30 10:00:00.000000000 Z
"""
    download = opened(
        {
            "assignment_5_export/submission_metadata.yml": metadata,
            "assignment_5_export/submission_11/hw.py": F,
            "assignment_5_export/submission_9/hw.py": G,
            "assignment_5_export/submission_12/hw.py": G,
        }
    )
    assert contents(download) == {
        "0071": {"hw.py": F},
        "12": {"hw.py": G},
        "two@example.edu": {"hw.py": F},
    }
    assert download.receipts[0].submitted.isoformat() == "2030-01-31T23:10:05-08:00"
    assert not download.ignored


def test_a_plain_folder_never_merges_two_students(opened):
    download = opened(
        {
            "a.py": F,
            "a.ipynb": "{}",
            "A.py": F,
            "b.v2.py": F,
            "c/hw.py": F,
            "c/utils.py": G,
            "c.pdf": "",
            "d.pdf": "",
            "lis_640_2030_e.py": F,
            "lis_640_2030_f.py": F,
            "README.md": "",
            "marks.csv": "",
        }
    )
    ids = ["A", "a.ipynb", "a.py", "b.v2", "c", "d", "lis_640_2030_e", "lis_640_2030_f"]
    assert [receipt.id for receipt in download.receipts] == ids
    assert contents(download)["c"] == {"hw.py": F, "utils.py": G}
    assert download.ignored == ("README.md", "c.pdf", "marks.csv")


@pytest.mark.parametrize(
    ("files", "ids"),
    [
        ({"late/hw.py": F, "late/utils.py": G}, ["late"]),
        ({"late/hw.py": F, "late/src/a.py": G, "late/data/x.csv": ""}, ["late"]),
        ({"week 1/a.py": F, "week 1/b.py": F}, ["a", "b"]),
        ({"week 1/a/hw.py": F, "week 1/b/hw.py": G}, ["a", "b"]),
        ({"a/lis_640_2030_hw.py": F, "b/lis_640_2030_hw.py": F}, ["a", "b"]),
        ({"a/submission_1/hw.py": F, "b/submission_1/hw.py": F}, ["a", "b"]),
        ({"submission_1/hw.py": F, "submission_2/hw.py": F}, ["submission_1", "submission_2"]),
        ({"one_101_5001_hw.py": F, "by_email.py": F}, ["101", "by_email"]),
        ({"one_101_5001_hw/a.py": F, "one_101_5001_hw/b.py": G}, ["101"]),
        ({"lis_640_9081_a.py": F, "lis_640_9082_b.py": F}, ["lis_640_9081_a", "lis_640_9082_b"]),
        ({"one_101_5001_hw.py": F, "one_101_5002_hw-1.py": F}, ["101"]),
        ({"hw_1_001_a.py": F, "hw_1_002_b.py": F}, ["hw_1_001_a", "hw_1_002_b"]),
        ({"a_640_2030_hw.py": F, "b_640_2030_hw.py": F}, ["a_640_2030_hw", "b_640_2030_hw"]),
        ({"one_101_5001_hw.py": F, "one_101_5001_utils.py": G}, ["101"]),
        ({f"one_101_500{n}_plot{n}.png": "" for n in range(9)}, ["101"]),
        ({"a_101_5001_hw.py": F, "b_102_5002_hw.py": F, "c.py": F}, ["101", "102", "c"]),
        ({"Sample One_11_assignsubmission_file/hw.py": F}, ["11"]),
        ({"late/one_LATE_101_5001_hw.py": F}, ["101"]),
    ],
)
def test_folders_that_could_be_read_in_two_ways(opened, files, ids):
    assert [receipt.id for receipt in opened(files).receipts] == ids


@pytest.mark.parametrize(
    ("name", "content", "id"),
    [
        ("one_LATE_101_5001_hw.py", F, "101"),
        ("one_LATE_101_5001_hw.zip", zipped({"hw.py": F}), "101"),
        ("late.py", F, "late"),
    ],
)
def test_one_late_file_is_a_download_too(pack, tmp_path, name, content, id):
    [receipt] = read(open_download(pack(tmp_path, {name: content}) / name))
    assert (receipt.id, receipt.problem) == (id, "")


def test_a_student_keeps_their_id_when_a_namesake_arrives(pack, tmp_path):
    earlier = open_download(pack(tmp_path, {"a.py": F})).receipts
    later = open_download(pack(tmp_path, {"a.ipynb": "{}"}), earlier=earlier)
    assert {h.id: [*h.files] for h in later.receipts} == {"a": ["a.py"], "a.ipynb": ["a.ipynb"]}


def test_our_own_files_are_nobodys_submission(pack, tmp_path):
    files = {"a.py": F, "course.py": F, "old/gradebook.sqlite": "", "old/feedback/a.html": ""}
    pack(tmp_path, files | {"gradebook.sqlite": "", "report.html": "", "out/notes.py": ""})
    download = open_download(tmp_path, skip=[tmp_path / "course.py", tmp_path / "out"])
    assert ([receipt.id for receipt in download.receipts], download.ignored) == (["a"], ())


def test_every_submission_is_read_or_has_a_reason(pack, tmp_path):
    whole_class = zipped({"one_101_5001_hw.py": F, "two_102_5002_hw.py": F})
    files = {"good.zip": zipped({"hw.py": F}), "cut.ipynb": '{"cells": [', "bad.zip": "PK"}
    pack(tmp_path, files | {"scan.pdf": "%PDF", "all.zip": whole_class})
    (tmp_path / "empty").mkdir()
    problems = {r.id: r.problem for r in read(open_download(tmp_path))}
    assert problems.pop("good") == ""
    expected = {
        "all": "many students",
        "bad": "damaged",
        "cut": "invalid JSON",
        "empty": "is empty",
        "scan": "no .py file",
    }
    assert {id: expected[id] for id, text in problems.items() if expected[id] in text} == expected


def test_a_download_without_submissions_is_refused(pack, tmp_path):
    with pytest.raises(InputError, match="holds no submission"):
        open_download(pack(tmp_path, {"README.md": ""}))


@pytest.mark.parametrize("names", [("101", "102"), ("one_101_5001_hw", "two_102_5002_hw")])
def test_a_download_that_was_zipped_again(opened, names):
    download = opened({"again.zip": zipped({f"{name}.py": F for name in names})})
    assert list(contents(download)) == ["101", "102"]


def test_a_sections_folder_is_not_graded_as_one_student(opened):
    files = {f"section/s{n}.py": F for n in range(6)} | {f"one/hw ({n}).py": F for n in range(6)}
    problems = {r.id: r.problem for r in read(opened(files), ["f"])}
    assert not problems["one"] and "many students" in problems["section"]


def test_a_later_attempt_without_code_costs_no_grade(opened):
    attempt = "HW_s1_attempt_2030-01-0{}-10-00-00_hw.{}".format
    download = opened({attempt(1, "py"): F, attempt(2, "pdf"): "%PDF"})
    assert contents(download) == {"s1": {"hw.py": F}}


def test_a_pdf_beside_its_notebook_is_not_called_a_second_student(tmp_path):
    for name in ("a.py", "a.pdf", "b.py"):
        (tmp_path / name).write_text("x = 1")
    download = open_download(tmp_path)
    assert [(receipt.id, receipt.doubts) for receipt in download.receipts] == [("a", ()), ("b", ())]
    assert download.ignored == ("a.pdf",)


@pytest.mark.parametrize("damaged", ["", '{"cells": [{"source": "def f(): return 3'])
def test_a_later_copy_that_is_damaged_replaces_nothing(opened, damaged):
    good = json.dumps({"cells": [{"cell_type": "code", "source": F}]})
    attempt = "HW_s1_attempt_2030-01-0{}-10-00-00_{}".format
    files = {"one_101_5001_hw.ipynb": good, "one_101_5002_hw-1.ipynb": damaged}
    files |= {"two_102_5003_hw.ipynb": good, "two_102_5004_hw.ipynb": damaged}
    files |= {attempt(1, "hw.ipynb"): good, attempt(2, "hw.ipynb"): damaged, attempt(2, "u.py"): G}
    assert [own["hw.ipynb"] for own in contents(opened(files)).values()] == [good] * 3


def test_two_students_in_one_folder_are_in_dispute_but_one_students_parts_are_not(opened):
    files = {"pair/ann.py": F, "pair/bob.py": F + "#", "one/a.py": F, "one/b.py": G}
    assert {r.id: bool(r.crowd) for r in read(opened(files), ["f", "g"])} == {
        "one": False,
        "pair": True,
    }
