"""Odd files in a Canvas download, through `lis640 grade --class`: marks, and the review list."""

import csv
import json

RELU = "def relu_forward(x):\n    return x * (x > 0)\n"
SGD = "def sgd_step(w, grad, lr):\n    return w - lr * grad\n"
WRONG = RELU + SGD.replace("-", "+")
ASSIGNMENT = """
title = "HW"
exercises = ["relu_forward", "sgd_step"]
questions = ["conv_parameter_count"]
"""


def test_only_what_could_change_a_mark_is_for_review(lis640, notebook, tarred, tmp_path):
    answer = 'lis640.answer("conv_parameter_count", r"""\n7\n""")'
    exported = f"get_ipython().run_cell_magic('time', '', {RELU + SGD!r})"
    handed = {
        "101_901_hw.ipynb-1.txt": notebook(RELU, SGD),
        "102_902_hw": notebook(RELU, SGD),
        "103_903_hw.tar-1.gz": tarred({"hw.py": exported.encode()}),
        "104_904_hw.tgz": tarred({"hw.py": WRONG.encode(), "plots.py": b"print 'x'"}),
        "105_905_hw.ipynb": notebook(("markdown", RELU + SGD), ("raw", answer), answer[:14]),
        "106_906_hw.rar": b"Rar!",
        "107_907_hw.tgz": tarred({"a.py": WRONG.encode(), "b.ipynb": b"{\n<<<<<<< HEAD\n"}),
        "108_908_hw.ipynb": notebook(RELU, SGD.replace(":", "")),
    }
    download = tmp_path / "submissions.tar.gz"
    download.write_bytes(tarred({f"lee_{name}": data for name, data in handed.items()}))
    (tmp_path / "hw.toml").write_text(ASSIGNMENT)
    options = "--assignment", tmp_path / "hw.toml", "--out", tmp_path / "out", "--json", "--trust"
    run = lis640("grade", download, "--class", *options)
    assert run.returncode == 0, run.stderr
    results = {each["id"]: each["exercises"] for each in json.loads(run.stdout)["submissions"]}
    for id in "101", "102", "103":
        assert [result["status"] for result in results[id][:2]] == ["passed", "passed"]
    assert "cell 1 is a Markdown or raw cell" in results["105"][0]["message"]
    assert "cell 2 is a Markdown or raw cell" in results["105"][2]["message"]
    rows = csv.DictReader((tmp_path / "out/review.csv").read_text("utf-8-sig").splitlines())
    review = [(row["id"], row["reason"]) for row in rows]
    assert [id for id, _ in review] == ["105", "105", "106", "107"], review
    assert review[0][1].startswith("relu_forward, sgd_step: hw.ipynb, cell 1 is a Markdown")
    assert "as a .zip" in review[2][1] and "merge conflict" in review[3][1]
