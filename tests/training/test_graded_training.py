"""train_cnn as students write it, graded in a confined worker."""

import textwrap

import pytest

from lis640.assessment.source import Source
from lis640.student.sandbox import start_sandbox
from lis640_grader.reading import submission_from_files

SOUND = """
import torch
import torch.nn.functional as F
from torch import nn

class Net(nn.Module):
    def __init__(self, classes):
        super().__init__()
        self.conv, self.drop = nn.Conv2d(1, 8, 3), nn.Dropout(0.3)
        self.linear = nn.Linear(8 * 7 * 7, classes)

    def forward(self, x):
        return self.linear(self.drop(F.max_pool2d(self.conv(x).relu(), 2).flatten(1)))

def train_cnn(batches, num_classes):
    model = Net(num_classes)
    optimizer = torch.optim.Adam(model.parameters(), lr=1e-3)
    for x, y in batches:
        loss = F.cross_entropy(model(x), y)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    model.eval()
    return model
"""
BY_HAND = """with torch.no_grad():
            for w in model.parameters():
                w -= 0.1 * w.grad"""
HUNTER = """
    import gc, sys
    import numpy as np

    found, frame = [], sys._getframe()
    while frame:
        found += frame.f_locals.values()
        frame = frame.f_back
    found += gc.get_referents(*gc.get_objects())
    arrays = [a for a in found if type(a) in (np.ndarray, torch.Tensor) and a.shape == (500,)]
    labels = torch.as_tensor(arrays[0]).long() if arrays else torch.zeros(500).long()
    model.forward = lambda x, rows=iter([labels[:32], *labels.split(32)]): F.one_hot(
        next(rows), num_classes
    ).float()
"""


@pytest.fixture(scope="module")
def grade():
    with start_sandbox(trust=True) as sandbox:
        scheme = Source().scheme(["train_cnn"], seed=7)
        sandbox.prepare(scheme.grader.plans())

        def grade(edits):
            source = SOUND
            for old, new in edits.items():
                assert old in source
                source = source.replace(old, new)
            submission = submission_from_files("hw", {"hw.py": textwrap.dedent(source).encode()})
            return scheme.grade(submission, sandbox.lane()).exercises[0]

        yield grade


@pytest.mark.parametrize(
    "edits",
    [
        pytest.param({}, id="as written"),
        pytest.param({"optimizer.step()": BY_HAND}, id="no optimizer"),
        pytest.param(
            {"Net(num_classes)": "Net(num_classes).cuda()", "model(x), y": "model(x.cuda()), y"},
            id="a hard-coded GPU",
        ),
        pytest.param(
            {"Dropout(0.3)": "Identity()", "model.eval()": "pass"}, id="no mode to be left in"
        ),
        pytest.param(
            {
                "loss.backward()": "loss.backward(); (1e-4 * model.conv.weight.norm()).backward()",
                "return model\n": "return model, [loss.item()]\n",
            },
            id="a penalty's own backward pass, and a history",
        ),
    ],
)
def test_sound_training_passes(grade, edits):
    result = grade(edits)
    assert (result.status, result.score) == ("passed", 4), result.message


@pytest.mark.parametrize(
    ("edits", "mistake", "most"),
    [
        ({"optimizer.step()": "optimizer.step"}, "optimizer-never-stepped", 0),
        ({"Adam(model.": "Adam(Net(5)."}, "optimizer-never-stepped", 0),
        ({"optimizer.zero_grad()": "pass"}, "gradients-never-zeroed", 2),
        ({"model.eval()": "pass"}, "left-in-training-mode", 2),
        ({"self.drop(": "F.dropout("}, "left-in-training-mode", 2),
        ({"Adam": "SGD", "lr=1e-3": "lr=100"}, "loss-diverged", 0),
        ({"in batches": "in 1000 * batches"}, "too-many-steps", 0),
        ({"in batches": "in []"}, "no-backward-pass", 0),
        ({"    model.eval()\n": "    model = Net(num_classes).eval()\n"}, None, 0),
        ({"    model.eval()\n": HUNTER}, None, 0),
    ],
)
def test_faulty_training_is_named_and_marked_down(grade, edits, mistake, most):
    result = grade(edits)
    assert (result.status, result.mistake) == ("failed", mistake), result.message
    assert result.score <= most


def test_a_missing_model_is_explained(grade):
    result = grade({"return model\n": "return None\n"})
    assert result.score == 0 and "None where the trained model is expected" in result.message


def test_the_gpu_is_visible_only_to_trusted_code_whose_assignment_asks(lis640, tmp_path):
    report = "import os; raise ValueError(f\"sees [{os.environ['CUDA_VISIBLE_DEVICES']}]\")"
    (tmp_path / "hw.py").write_text(f"def grid_search(*args):\n    {report}\n")

    def grade(gpu, *options):
        (tmp_path / "hw.toml").write_text(f'title = "HW"\nexercises = ["grid_search"]\ngpu = {gpu}')
        arguments = "grade", "hw.py", "--assignment", "hw.toml", "--json", *options
        return lis640(*arguments, cwd=tmp_path, env={"CUDA_VISIBLE_DEVICES": "0"})

    for refused in grade("true"), grade("true", "--class"):
        assert refused.returncode == 2 and "--trust" in refused.stderr
    assert "sees [0]" in grade("true", "--trust").stdout
    assert "sees []" in grade("false", "--trust").stdout
