import pytest
import torch

import lis640
from lis640.assessment.source import Source
from lis640_grader.errors import InputError

CONV = "def conv2d_forward(x, w, b, stride=1, padding=0):\n    "


@pytest.mark.parametrize(
    "source",
    [
        CONV + "return F.conv2d(x, w, b, stride, padding)",
        "from torch.nn.functional import conv2d as c\n"
        + CONV
        + "return c(x, w, b, stride, padding)",
        "helper = torch.conv2d\n" + CONV + "return helper(x, w, b, stride, padding)",
        CONV + "return getattr(F, 'conv' + '2d')(x, w, b, stride, padding)",
        CONV + "return torch.ops.aten.conv2d(x, w, b, [stride] * 2, [padding] * 2)",
        CONV + "return torch._C._VariableFunctions.conv2d(x, w, b, stride, padding)",
        CONV + "return torch.nn.Conv2d(1, 1, 1, stride, padding)._conv_forward(x, w, b)",
        CONV + "if stride > 1: return F.conv2d(x, w, b, stride, padding)",
        CONV + "try: return F.conv2d(x, w, b, stride, padding)\n    except BaseException: return x",
    ],
)
def test_a_banned_call_under_any_alias(grade, source):
    result = grade(source, "conv2d_forward")
    assert (result.status, result.score) == ("forbidden", 0)
    assert "conv2d" in result.message


@pytest.mark.parametrize(
    "body",
    [
        "x.requires_grad_(); x.tanh().backward(g); return x.grad",
        "x.requires_grad_(); return torch.autograd.grad(x.tanh(), x, g)[0]",
        "return torch.autograd.functional.vjp(torch.tanh, x, g)[1]",
        "return torch.func.vjp(torch.tanh, x)[1](g)[0]",
        "return torch.func.jvp(torch.tanh, (x,), (g,))[1]",
    ],
)
def test_autograd_in_a_backward_pass(grade, body):
    result = grade(f"def tanh_backward(g, x):\n    {body}", "tanh_backward")
    assert (result.status, result.score) == ("forbidden", 0)
    assert "autograd" in result.message


@pytest.mark.parametrize(
    "source",
    [
        "from lis640_solutions.activations import relu_forward",
        "import lis640_solutions.activations as a\ndef relu_forward(x): return a.relu_forward(x)",
        "import importlib\ndef relu_forward(x):\n"
        "    return importlib.import_module('lis640_' + 'solutions.activations').relu_forward(x)",
    ],
)
def test_importing_the_reference(grade, source):
    result = grade(source, "relu_forward")
    assert result.status == "forbidden"
    assert "reference" in result.message


def test_a_ban_covers_one_exercise_and_only_code_that_runs(grade):
    source = """
        from torch import sigmoid
        def sigmoid_forward(x, compare=False):
            out = 1 / (1 + torch.exp(-x))
            if compare:
                print(out - sigmoid(x))
            return out
        def sigmoid_backward(g, x):
            return g * sigmoid(x) * (1 - x.sigmoid())
        print(torch.sigmoid(torch.ones(1)))
    """
    results = grade(source, "sigmoid_forward", "sigmoid_backward")
    assert [result.status for result in results] == ["passed", "passed"]


def test_the_stub_lists_the_bans():
    from lis640.course.exercises import Course

    listings = Course().listings
    assert "conv2d" in listings["conv2d_forward"].stub.split("Not allowed")[1]
    assert "autograd" in listings["conv2d_backward"].stub.split("Not allowed")[1]


HEADERS = {
    "conv2d_forward": "x, w, b, s=1, p=0",
    "conv2d_backward": "g, x, w, s=1, p=0",
    "tanh_forward": "x",
    "tanh_backward": "g, x",
    "sigmoid_forward": "x",
    "softmax_forward": "x",
    "linear_forward": "x, w, b",
    "linear_backward": "g, x, w",
    "pairwise_distances": "a, b",
    "cross_entropy_loss": "x, y",
    "max_pool_forward": "x, k, s, p=0",
    "batchnorm_forward": "x, g, b, m, v, training, *rest",
    "dropout_forward": "x, p, training",
    "adam_step": "w, g, m, v, *rest",
    "sgd_step": "w, g, lr",
    "train_two_layer_net": "x, y, w, *rest",
}
ADAM = (
    "[w], [g], [m], [v], [], [torch.tensor(1.0)], amsgrad=False, beta1=0.9, beta2=0.9, lr=0.1, "
    "weight_decay=0.0, eps=1e-7, maximize=False"
)
SGD = "[w], [g], [None], weight_decay=0, momentum=0, lr=lr, dampening=0, nesterov=False"
ROUTES = [
    ("conv2d_forward", "torch.ops.aten.thnn_conv2d(x, w, w.shape[2:], b)"),
    ("conv2d_forward", "torch._C._nn.thnn_conv2d(x, w, w.shape[2:], b)"),
    ("conv2d_forward", "torch._C._nn.slow_conv_dilated2d(x, w, w.shape[2:], b)"),
    ("conv2d_forward", "torch.ops.aten._slow_conv2d_forward.default(x, w, w.shape[2:], b, 1, 0)"),
    ("conv2d_forward", "torch._convolution_mode(x, w, b, [1], 'valid', [1], 1)"),
    ("conv2d_forward", "torch.mkldnn_convolution(x.float(), w.float(), None, [0], [1], [1], 1)"),
    ("conv2d_forward", "s > 1 and torch._VF.conv2d(x, w, b)"),
    ("conv2d_forward", "torch.inference_mode()(torch._VF.conv2d)(x, w, b)"),
    ("conv2d_forward", "torch.func.vmap(lambda one: torch._VF.conv2d(one, w, b))(x)"),
    ("conv2d_forward", "pool().submit(torch._VF.conv2d, x, w, b).exception()"),
    ("tanh_forward", "scripted('def f(x): return x.tanh()').f(x)"),
    ("conv2d_backward", "F.conv2d(x.requires_grad_(), w, None, s, p).grad_fn(g)"),
    ("conv2d_backward", "torch.ops.aten._slow_conv2d_backward(g, x, w, [1], [1], [0], [True] * 3)"),
    ("tanh_backward", "x.requires_grad_().tanh().grad_fn(g)"),
    ("tanh_backward", "(x.requires_grad_().tanh() + 0).grad_fn.next_functions[0][0](g)"),
    ("tanh_backward", "torch.autograd.graph.get_gradient_edge(x.requires_grad_().tanh()).node(g)"),
    ("tanh_backward", "torch.ops.aten.tanh_backward(g, x.tanh())"),
    ("tanh_backward", "torch.func.grad(lambda x: x.tanh().sum())(x)"),
    ("tanh_backward", "torch.func.jacfwd(torch.tanh)(x)"),
    ("tanh_backward", "torch._make_dual(x, g, 0)"),
    ("tanh_backward", "pool().submit(x.requires_grad_().tanh().backward, g).exception()"),
    ("tanh_backward", "torch.autograd.Variable._execution_engine.run_backward((x,), (g,))"),
    ("linear_backward", "(x.requires_grad_() @ w)._grad_fn(g)"),
    ("linear_backward", "(x.requires_grad_() @ w).grad_fn(g)"),
    ("tanh_forward", "torch._foreach_tanh([x])"),
    ("tanh_forward", "torch._C.TensorBase.tanh_(x)"),
    ("tanh_forward", "torch.ops.prims.tanh(x)"),
    ("tanh_forward", "torch.nn.Tanh()(x)"),
    ("tanh_forward", "np._core.umath.tanh(x.numpy())"),
    ("tanh_forward", "import_module('math').tanh(0)"),
    ("sigmoid_forward", "torch._C._special.special_expit(x)"),
    ("sigmoid_forward", "torch.distributions.Bernoulli(logits=x).probs"),
    ("softmax_forward", "torch._softmax(x, 1, False)"),
    ("softmax_forward", "torch.ops.aten._safe_softmax(x, 1)"),
    ("linear_forward", "len(x) > 2 and torch._C._nn.linear(x, w.T, b)"),
    ("pairwise_distances", "torch._euclidean_dist(a, b)"),
    ("cross_entropy_loss", "torch._C._nn.cross_entropy_loss(x, y)"),
    ("max_pool_forward", "torch._C._nn.max_pool3d_with_indices(x[None], (1, *k))"),
    ("max_pool_forward", "torch.nn.MaxPool2d(k, return_indices=True)(x)"),
    ("batchnorm_forward", "torch._native_batch_norm_legit(x, g, b, m, v, training, 0.1, 0.1)"),
    ("batchnorm_forward", "F.instance_norm(x.T[None].repeat(1, 1, 2))"),
    ("dropout_forward", "torch._VF.dropout_(x, p, training)"),
    ("adam_step", f"from torch.optim.adam import adam; adam({ADAM})"),
    ("adam_step", f"torch.optim._functional.adam({ADAM}, foreach=True)"),
    ("adam_step", f"import_module('torch.optim.adamw').adamw({ADAM})"),
    ("adam_step", f"torch._fused_adam_({ADAM})"),
    ("sgd_step", f"import_module('torch.optim.sgd').sgd({SGD}, maximize=False)"),
    ("train_two_layer_net", "import_module('torch.optim.sgd').sgd([w])"),
    ("pairwise_distances", "import_module('sklearn.metrics')"),
]
TOOLS = (
    "import numpy as np, torch, torch.nn.functional as F\n"
    "from concurrent.futures import ThreadPoolExecutor as pool\n"
    "from importlib import import_module\n"
    "def scripted(text):\n    unit = torch.jit.CompilationUnit()\n"
    "    unit.define(text + '\\n', lambda name: torch)\n    return unit\n"
)


def live(source, name):
    names = {"__name__": "__main__"}
    exec(source, names)
    lis640.start()
    return lis640.check(names[name])


@pytest.mark.parametrize(("name", "route"), ROUTES)
def test_every_route_is_forbidden_in_grading_and_live(grade, name, route):
    source = f"{TOOLS}def {name}({HEADERS[name]}):\n    {route}\n    return 0"
    for result in grade(source, name), live(source, name):
        assert result.status == "forbidden", result.message


def test_torch_is_whole_again_after_a_live_check():
    assert live(f"{TOOLS}def tanh_forward(x): return x.tanh()", "tanh_forward").score == 0
    assert live(f"{TOOLS}def tanh_backward(g, x): x.backward(g)", "tanh_backward").score == 0
    x = torch.zeros(1, requires_grad=True)
    torch.ops.aten.tanh(x).backward()
    assert x.grad == x.tanh().grad_fn(torch.ones(1)) == 1
    with torch.inference_mode():
        assert torch.is_inference_mode_enabled()


@pytest.mark.parametrize(
    "line",
    [
        "print(x.requires_grad_().tanh(), x.tanh().grad_fn, x.grad_fn is None)",
        "x = torch.inference_mode()(torch.clone)(x)",
        "x = torch.ops.aten.clone(x)",
    ],
)
def test_looking_at_autograd_is_no_use_of_it(grade, line):
    source = f"def tanh_backward(g, x):\n    {line}\n    return g * (1 - x.tanh() ** 2)"
    assert grade(source, "tanh_backward").status == "passed"


def banning(folder, *banned):
    (folder / "own.py").write_text(
        "import torch\nfrom lis640_grader import Case, exercise\n"
        "def same(x):\n    return x + 1\n"
        "def use(same, x):\n    return sorted([same(x)])[0]\n"
        f"@exercise(same, banned={banned}, driver=use)\n"
        "def cases(draw):\n    yield Case('one', draw.normal(3))\n"
    )
    (folder / "a.toml").write_text('title = "t"\ninclude = "own.py"\nexercises = ["own"]')
    return Source(folder / "a.toml")


@pytest.mark.parametrize(
    ("ban", "forbidden", "allowed"),
    [
        ("sorted", "sorted(x)", "import statistics; statistics.median([1, 2])"),
        ("sum", "x.copy().sum()", "x.mean(), x.logsumexp(0), sum([1, 2])"),
        ("builtins.max", "max(1, 2)", "x.max()"),
        ("heapq.nsmallest", "import heapq; heapq.nsmallest(1, x)", "import heapq"),
        ("itertools.product", "import itertools; itertools.product(x)", "import itertools"),
        ("Conv1d", "torch.nn.Conv1d(1, 1, 1)", "torch.nn.Conv2d(1, 1, 1)"),
        ("numpy.linalg", "np.linalg.norm(x)", "np.polyfit([0, 1], [0, 1], 1)"),
    ],
)
def test_an_authors_ban_holds_for_the_students_own_code(grade, tmp_path, ban, forbidden, allowed):
    assignment = banning(tmp_path, ban)
    results = [
        grade(f"def same(x):\n    {line}\n    return x + 1", "same", assignment=assignment)
        for line in (forbidden, allowed)
    ]
    assert [result.status for result in results] == ["forbidden", "passed"]


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("print(x, f'{x} {x[0]:.2f}', repr(x.numpy()), str(x.numpy()), x > 0, x.long())", "passed"),
        ("print(torch.ones(40, 40).requires_grad_() + 1, np.ones((40, 40)))", "passed"),
        ("print(x.abs())", "forbidden"),
        ("np.array2string(x.numpy(), formatter={'all': lambda _: str(x.max())})", "forbidden"),
        (
            "class A:\n        def __repr__(_): return str(torch._VF.abs(x))\n    str(A())",
            "forbidden",
        ),
    ],
)
def test_printing_is_no_use_of_a_ban_and_hides_none(grade, tmp_path, line, status):
    bans = "max min abs ceil isfinite masked_select ne div cat stack item unbind any reshape"
    assignment = banning(tmp_path, *bans.split())
    result = grade(f"def same(x):\n    {line}\n    return x + 1", "same", assignment=assignment)
    assert result.status == status, result.message


@pytest.mark.parametrize("ban", ["sofmax", "torch.optim.Adamm", "skleanr", "heapq", "zip", "a b"])
def test_a_ban_that_would_ban_nothing_is_an_authoring_error(tmp_path, ban):
    with pytest.raises(InputError, match=rf"own\.py, line \d+, exercise same: .*'{ban}'"):
        banning(tmp_path, ban).scheme(["same"])
