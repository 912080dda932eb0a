"""Habits from Jupyter, and near misses of a name."""

import json

from lis640_grader.reading import Code, submission_from_files
from lis640_grader.reading.loader import load


def code_of(*cells):
    notebook = json.dumps({"cells": [{"source": cell} for cell in cells]})
    return Code(submission_from_files("sample", {"a.ipynb": notebook.encode()}))


def test_pasted_prompts_and_display_work_as_in_jupyter(capsys):
    code = code_of(">>> def double(x):\n...     display(x)\n...     return 2 * x\n...")
    (double,) = load(code.program(["double"]))
    assert double(4) == 8
    assert capsys.readouterr().out == "4\n"


def test_a_name_in_another_style_gets_a_note():
    code = code_of("def reluForward(x):\n    return x", "def sigmoid(x):\n    return x")
    assert not code.find("relu_forward") and not code.find("Sigmoid")
    assert code.notes == (
        "a.ipynb, cell 1 defines reluForward. To be graded, call it relu_forward.",
    )
