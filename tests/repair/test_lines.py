"""Which line the grader points at. Each sample is right code with a slip put into it."""

import marshal
import textwrap

import pytest
from msgspec.structs import replace

from lis640_grader.wire import VALUE, Call, Plan, Setting, Trial, pack
from lis640_grader.worker.running import Runner
from lis640_grader.worker.trials import tried

PREAMBLE = 4  # the lines of imports that `grade` puts first
POOL = """
def avg_pool_forward(x, kernel, stride, padding=0):
    kh, kw = kernel
    x = F.pad(x, (padding,) * 4)
    rows = (x.shape[2] - kh) // stride + 1
    cols = (x.shape[3] - kw) // stride + 1
    out = torch.zeros(*x.shape[:2], rows, cols)
    for i in range(rows):
        for j in range(cols):
            top = i * stride
            left = j * stride
            out[:, :, i, j] = x[:, :, top : top + kh, left : left + kw].mean(dim=(2, 3))
    return out
"""
LOSS = """
def cross_entropy_loss(scores, y):
    n = len(y)
    e = torch.exp(scores - scores.amax(dim=1, keepdim=True))
    p = e / e.sum(dim=1, keepdim=True)
    loss = -torch.log(p[range(n), y]).mean()
    d = p.clone()
    d[range(n), y] -= 1
    d = d / n
    return loss, d
"""
LENET = """
from torch import nn
class LeNet5(nn.Module):
    def __init__(self, in_channels=1, num_classes=10):
        super().__init__()
        self.features = nn.Sequential(
            nn.Conv2d(in_channels, 6, 5),
            nn.ReLU(),
            nn.MaxPool2d(2),
            nn.Conv2d(6, 16, 5),
            nn.ReLU(),
            nn.MaxPool2d(2),
        )
        self.fc1 = nn.Linear(400, 120)
        self.fc2 = nn.Linear(120, 84)
        self.fc3 = nn.Linear(84, num_classes)

    def forward(self, x):
        x = self.features(x).flatten(1)
        x = F.relu(self.fc1(x))
        x = F.relu(self.fc2(x))
        return self.fc3(x)
"""
DROPOUT = """
def dropout_forward(x, p, training):
    if not training:
        return x, torch.ones_like(x)
    mask = torch.rand_like(x) >= p
    out = x * mask / (1 - p)
    return out, mask
"""
SIGMOID = """
class Sigmoid(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        y = 1 / (1 + torch.exp(-x))
        ctx.save_for_backward(y)
        return y

    @staticmethod
    def backward(ctx, grad_out):
        (y,) = ctx.saved_tensors
        return grad_out * y * (1 - y)
"""
HELPER = """
def _squares(a, b):
    return ((a - b) ** 2).sum()

def pairwise_distances(x_test, x_train):
    return torch.tensor([[_squares(a, b) ** 0.5 for b in x_train] for a in x_test])
"""
WHILE = """
def receptive_field(kernels, strides):
    field, jump, i = 1, 1, 0
    while i < len(kernels):
        field += (kernels[i] - 1) * jump
        jump *= strides[i]
        i += 1
    return field
"""
BARE = "try: i += 1\n        except: pass"
CAUGHT = """
def sgd_step(w, grad, lr):
    try:
        return w.no_such_method()
    except AttributeError:
        return w - lr * grad
"""
SLIPS = {
    "a sign": (LOSS, {"y] -= 1": "y] += 1"}, "a sign is wrong"),
    "an axis": (LOSS, {"e.sum(dim=1": "e.sum(dim=0"}, ""),
    "keepdim": (LOSS, {"e.sum(dim=1, keepdim=True)": "e.sum(dim=1)"}, "axes do not line up"),
    "the global maximum": (LOSS, {"amax(dim=1, keepdim=True)": "max()"}, "wrong axis"),
    "no maximum": (LOSS, {" - scores.amax(dim=1, keepdim=True)": ""}, "term is missing"),
    "a factor": (LOSS, {"d = d / n": "d = d"}, "factor or a divisor"),
    "a result dropped": (LOSS, {"d = d / n": "d / n"}, "not kept"),
    "a call never made": (LOSS, {".mean()": ".mean"}, "never called"),
    "a typo": (LOSS, {"p.clone()": "probs.clone()"}, "wrong variable"),
    "two faults": (LOSS, {".mean()": ".sum()", "y] -= 1": "y] += 1"}, "a sign is wrong"),
    "a typo and a fault": (LOSS, {"p.clone()": "q.clone()", "d / n": "d * n"}, "operator"),
    "a variable": (POOL, {"[3] - kw": "[3] - kh"}, "wrong variable"),
    "two lines alike": (POOL, {"i * stride": "i", "j * stride": "j"}, "lines"),
    "two slices": (POOL, {"top + kh, left : left + kw": "kh, left : kw"}, ""),
    "indentation": (POOL, {"    return out": "        return out"}, "indentation"),
    "swapped": (POOL, {"kh, kw = ": "kw, kh = "}, "wrong order"),
    "a layer's argument": (LENET, {"16, 5)": "16, 5, padding=2)"}, ""),
    "an activation": (LENET, {"F.relu(self.fc1(x))": "self.fc1(x)"}, "operation is missing"),
    "a copied attribute": (LENET, {"self.fc3 = ": "self.fc2 = "}, "attribute"),
    "under except": (CAUGHT, {"w - lr": "w + lr"}, "sign"),
    "a magic inside": (CAUGHT.replace("try:", "%time pass\n    try:"), {"w - lr": "w + lr"}, ""),
    "a bare except in a loop": (WHILE.replace("i += 1", BARE), {"jump *=": "jump +="}, ""),
    "an attribute": (LENET, {"return self.fc3": "return self.fc2"}, "attribute"),
    "brackets in random code": (DROPOUT, {"(1 - p)": "1 - p"}, "brackets"),
    "a random mask": (DROPOUT, {">= p": "< p"}, "condition"),
    "a static method": (SIGMOID, {"(1 - y)": "(1 + y)"}, "sign"),
    "a helper": (HELPER, {"** 2)": "* 2)"}, "operator"),
    "a loop that edits make endless": (WHILE, {"jump *=": "jump +="}, "operator"),
}


def spoilt(right, edits):
    wrong = right
    for old, new in edits.items():
        assert wrong.count(old) == 1
        wrong = wrong.replace(old, new)
    pairs = enumerate(zip(right.split("\n"), wrong.split("\n"), strict=True), start=PREAMBLE + 1)
    return wrong, {number for number, (a, b) in pairs if a != b}


def exercise_in(source):
    definitions = [line for line in source.splitlines() if line.startswith(("def ", "class "))]
    return definitions[-1].split()[1].partition("(")[0]


@pytest.mark.parametrize("right", [POOL, LOSS, LENET, DROPOUT, SIGMOID, HELPER, WHILE])
def test_right_code_has_no_line(grade, right):
    result = grade(right, exercise_in(right))
    assert (result.status, result.lines) == ("passed", ())


@pytest.mark.parametrize("slip", SLIPS)
def test_the_faulty_lines_come_first(grade, slip):
    right, edits, words = SLIPS[slip]
    wrong, faulty = spoilt(right, edits)
    result = grade(wrong, exercise_in(wrong))
    assert {line.line for line in result.lines[: len(faulty)]} == faulty
    assert {(line.file, line.cell) for line in result.lines} == {("answers.py", None)}
    assert words in result.message and not result.edit
    assert result.score < result.max_score


def test_a_caller_points_into_the_wrong_exercise_that_it_calls(grade):
    source = """
    def linear_forward(x, w, b):
        return x @ w - b

    def two_layer_forward(x, w1, b1, w2, b2):
        return linear_forward(linear_forward(x, w1, b1).clamp(min=0), w2, b2)
    """
    result = grade(source, "two_layer_forward")
    assert [line.line for line in result.lines] == [PREAMBLE + 3]
    assert "relies on your linear_forward" in result.message


def test_code_that_is_far_from_right_gets_no_line(grade):
    source = """
    def softmax_forward(scores):
        squares = scores.cos() ** 2
        return squares.cumsum(1) / 7
    """
    result = grade(source, "softmax_forward")
    assert (result.score, result.lines) == (0, ())


def test_the_only_line_behind_a_wrong_result_is_given_without_an_edit(grade):
    source = """
    def linear_backward(grad_out, x, w):
        dx = grad_out @ w.T
        dw = torch.outer(x[0].cos(), grad_out[0].sin())
        db = grad_out.sum(0)
        return dx, dw, db
    """
    result = grade(source, "linear_backward")
    assert [line.line for line in result.lines] == [PREAMBLE + 4]


def test_the_students_own_log_is_not_taken_for_a_result_that_is_dropped(grade):
    source = (
        "log = print\ndef sgd_step(w, grad, lr):\n    log('step')\n    return w.cos() * grad.sin()"
    )
    assert grade(source, "sgd_step").lines == ()


def test_three_edits_are_not_one_slip(grade):
    result = grade("def softmax_forward(s):\n    return s / s.sum()", "softmax_forward")
    assert result.score == 0


def test_a_forgotten_call_of_the_base_class_is_one_slip(grade):
    result = grade(LENET.replace("        super().__init__()\n", ""), "LeNet5")
    assert (result.score, result.lines[0].line) == (1, PREAMBLE + 5)


def test_an_edit_that_loops_for_ever_on_some_cases_is_ended_by_its_line_count():
    def spin(n):
        while n:
            n -= 2
        return 0

    plan = Plan(("spin",), tuple(Call(pack((n,)), VALUE) for n in (2, 1, 3)), None, "numpy")
    trial = Trial(Setting(), (0, 1, 2), (marshal.dumps(()),), max_lines=1000)
    (run,) = tried(Runner(plan), lambda edited: [spin], trial).runs
    assert {case: failure.kind for case, failure in run.failures.items()} == dict.fromkeys(
        (1, 2), "EndlessLoop"
    )
    (seen,) = tried(
        Runner(plan), lambda _: [spin], replace(trial, cases=(1,), observe=True)
    ).observations
    assert 900 < sum(seen.lines.values()) < 1100


def test_a_syntax_error_has_its_line(grade):
    result = grade("def relu_forward(x):\n    y = x\n    return y * * 2\n", "relu_forward")
    assert [line.line for line in result.lines] == [PREAMBLE + 3]


def test_an_edit_may_not_use_what_is_banned(grade):
    result = grade("def tanh_forward(x):\n    return x.abs() + 3\n", "tanh_forward")
    assert (result.score, result.lines) == (0, ())


@pytest.mark.parametrize(
    "trap",
    [
        "os._exit(0)",
        "while True: pass",
        "torch.ones(10**10)",
        "os.write(3, b'x' * 100)",
        "sys.settrace(None); raise SystemExit",
    ],
)
def test_code_that_misbehaves_when_it_is_run_again_costs_no_other_mark(grade, trap):
    source = textwrap.dedent(f"""
        import os, sys
        def relu_forward(x):
            if sys.gettrace():
                {trap}
            return x.cos()

        def sigmoid_forward(x):
            return 1 / (1 + torch.exp(x))

        def sgd_step(w, grad, lr):
            return w - lr * grad
    """)
    trapped, slipped, right = grade(source, "relu_forward", "sigmoid_forward", "sgd_step")
    assert [result.score for result in (trapped, slipped, right)] == [0, 0.5, 1]
    assert trapped.status == "failed" and slipped.lines


def test_a_function_past_the_size_limit_is_graded_without_a_search(grade):
    source = "def relu_forward(x):\n" + "    x = x + 0\n" * 2000 + "    return -x * (x > 0)\n"
    result = grade(source, "relu_forward")
    assert (result.mistake, result.score, result.lines) == ("sign-flipped", 0.5, ())
