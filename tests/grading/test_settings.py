"""Code written for float32, a GPU or the other kind of array is graded as it was meant."""

import textwrap

import pytest

import lis640
from lis640.assessment.source import Source

LINEAR = "def linear_forward(x, w, b):\n    "
SOFTMAX = "def softmax_forward(s):\n    "
BATCHNORM = """
def batchnorm_forward(x, gamma, beta, mean, var, training, momentum=0.01, eps=1e-5):
    m, v = (x.mean(axis=0), x.var(axis=0)) if training else (mean, var)
    out = gamma * (x - m) / {root} + beta
    return out, mean + momentum * (m - mean), var + momentum * (v - var)
"""
NUMPY_SOFTMAX = "e = np.exp(s - np.max(s, axis=1, keepdims=True))\n    "


@pytest.fixture
def both(grade):
    """The grade of the last function, which the live check must agree with."""

    def run(source):
        name = source.rpartition("\ndef ")[2].removeprefix("def ").partition("(")[0]
        graded, names = grade(source, name), {"__name__": "__main__"}
        exec("import numpy as np, torch, torch.nn.functional as F\n" + source, names)
        lis640.start()
        live = lis640.check(names[name])
        assert (live.status, bool(live)) == (graded.status, graded.status == "passed")
        return graded

    return run


@pytest.mark.parametrize(
    "line",
    [
        "assert x.dtype == torch.float32",
        "if x.dtype != torch.float: raise TypeError('Nur einfache Genauigkeit')",
        "assert torch.cuda.is_available() and torch.cuda.device_count() > 0",
        "b = b + torch.zeros(1, device=x.get_device())",
        "b = b.to(x.get_device()).to(x.device, non_blocking=True).to(0).cuda(0)",
        "assert x.is_cuda and not w.is_cpu",
        "assert x.device.type == 'cuda' == torch.device('cuda').type and x.device == w.device",
        "assert x.is_cuda; x, w, b = (t.cpu().numpy() for t in (x, w, b))",
        "assert x.is_cuda and x.dtype == torch.float32",
        "assert x.is_cuda; torch.nn.Linear(1, 1).cuda().to(x.device).to('cuda'); print(x)",
        "assert x.is_cuda; torch.rand(1, generator=torch.Generator(x.device), device=x.device)",
        "assert x.is_cuda; torch.cuda.synchronize(); torch.cuda.manual_seed_all(0)",
        "x = x.type(torch.cuda.FloatTensor)",
        "assert x.type() == 'torch.cuda.FloatTensor'; b = b.type(x.type())",
        "e = torch.cuda.Event(enable_timing=True); e.record(); 1 / e.elapsed_time(e)",
        "torch.cuda.current_stream().synchronize(); x.record_stream(torch.cuda.Stream())",
        "with torch.cuda.stream(torch.cuda.Stream()), torch.cuda.nvtx.range('a'): x = x.cuda()",
        "print(x.cuda(), torch.cuda.memory_summary(), torch.cuda.mem_get_info()[0])",
        "x.cuda(); torch.cuda.memory_stats()['allocated_bytes.all.peak']",
        "torch.cuda.set_rng_state(torch.cuda.get_rng_state())",
        "with torch.device('cuda'): b = b + torch.zeros(1)",
        "with torch.autocast('cuda', enabled=False): assert x.is_cuda and x.dtype == torch.double",
        "x = x.copy()",
        "x = x.astype(np.float32)",
        "x = x.reshape(x.size // len(w), -1).T.T",
        "assert isinstance(x, np.ndarray) and x.dtype == np.float32",
        "x, w, b = (torch.from_numpy(a).cuda() for a in (x, w, b))",
    ],
)
def test_right_code_passes(both, line):
    result = both(f"{LINEAR}{line}\n    return x @ w + b")
    assert result.status == "passed", result.message


@pytest.mark.parametrize(
    "source",
    [
        SOFTMAX + NUMPY_SOFTMAX + "return e / np.sum(e, axis=1, keepdims=True)",
        BATCHNORM.format(root="np.sqrt(v + eps)"),  # raises nothing, but a tensor's var is unbiased
        "def momentum_step(w, g, v, lr, rho=0.9):\n    v = rho * v.copy() + g\n"
        "    return w - lr * v, v",
        "def sgd_step(w, g, lr):\n    return torch.from_numpy(w) - lr * torch.from_numpy(g)",
        "def dropout_forward(x, p, training):\n"
        "    mask = (np.random.rand(*x.shape) >= p * training).astype(x.dtype)\n"
        "    return x * mask / (1 - p * training), mask",
        "def numerical_gradient(f, x, h):\n    steps = h * np.eye(x.size).reshape(-1, *x.shape)\n"
        "    return np.reshape([(f(x + s) - f(x - s)) / (2 * h) for s in steps], x.shape)",
        "def train_step(model, optimizer, x, y):\n    assert x.is_cuda\n    model.cuda().train()\n"
        "    optimizer.zero_grad(); loss = F.cross_entropy(model(x), y.to(x.device))\n"
        "    loss.backward(); optimizer.step()\n    return loss.item()",
    ],
)
def test_whole_answers_in_another_setting(both, source):
    result = both(source)
    assert result.status == "passed", result.message


@pytest.mark.parametrize(
    ("before", "root"),
    [
        ("import numpy", "numpy.sqrt(v + eps)"),
        ("import numpy as xp", "xp.sqrt(v + eps)"),
        ("from numpy import sqrt", "sqrt(v + eps)"),
        ("from numpy import *", "sqrt(v + eps)"),
        ("", "1; import numpy as xp; out = gamma * (x - m) / xp.sqrt(v + eps)"),
        ("def root(v): return np.sqrt(v)\ndef std(v): return root(v)", "std(v + eps)"),
        ("class Root:\n    def of(self, v): return np.sqrt(v)\nroot = Root()", "root.of(v + eps)"),
        ("def make(f): return lambda v: f(v)\nroot = make(np.sqrt)", "root(v + eps)"),
    ],
)
def test_numpy_is_recognised_under_any_name_and_in_helpers(both, before, root):
    result = both(before + BATCHNORM.format(root=root))
    assert result.status == "passed", result.message


@pytest.mark.parametrize(
    ("before", "root"),
    [
        ("from numpy import *", "(v + eps) ** 0.5"),
        ("def root(v): return v ** 0.5", "root(v + eps)"),
        (
            "import torch as th\ndef one(): return np.sqrt(1)",
            "th.as_tensor(v + eps * one()) ** 0.5",
        ),
    ],
)
def test_numpy_nearby_does_not_excuse_an_unbiased_variance(both, before, root):
    assert both(before + BATCHNORM.format(root=root)).status == "failed"


def test_a_function_class_gets_a_gpu_in_both_passes_and_never_arrays(grade):
    source = """
        class Sigmoid(torch.autograd.Function):
            @staticmethod
            def forward(ctx, x):
                ctx.y = 1 / (1 + (-x).exp())
                return ctx.y.clone()
            @staticmethod
            def backward(ctx, g):
                {}
                return g * ctx.y * (1 - ctx.y)
    """
    assert grade(source.format("assert g.is_cuda"), "Sigmoid").status == "passed"
    assert grade(source.format("g = g.copy()"), "Sigmoid").status == "error"


@pytest.mark.parametrize(
    "source",
    [
        BATCHNORM.format(root="(v + eps) ** 0.5"),
        BATCHNORM.format(root="torch.sqrt(v + eps)"),
        BATCHNORM.format(root="(v + eps) ** 0.5; assert torch.cuda.is_available(); out = out"),
        LINEAR + "x = x.copy() if len(x) > 1 else x.clone()\n    return x @ w + b",
        LINEAR + "assert (x.dtype == torch.float32) == (len(x) > 1)\n    return x @ w + b",
        LINEAR + "return x.copy() @ w",
    ],
)
def test_wrong_code_does_not_pass(both, source):
    assert both(source).status in ("failed", "error")


@pytest.mark.parametrize(
    ("source", "said"),
    [
        (SOFTMAX + NUMPY_SOFTMAX + "return e / totl", "'totl' is not defined"),
        (SOFTMAX + "return np.max(s, axis=2, keepdims=True)", "AxisError"),
        (SOFTMAX + NUMPY_SOFTMAX + "return e", "It fails"),
        (LINEAR + "assert x.is_cuda and x.dtype == torch.float32\n    return x @ ww", "'ww'"),
        (LINEAR + "return x.cuda().float() @ w + bias", "'bias'"),
        (LINEAR + "return torch.addmm(b, x.copy(), w)", "'Tensor' object has no attribute 'copy'"),
        (LINEAR + "return x.matmull(w)", "'Tensor' object has no attribute"),
        (LINEAR + "return x.view(np.prod(x.shape), 2)", "is invalid for input of size"),
        (LINEAR + "return x.mm(w) + bias", "'bias'"),
    ],
)
def test_wrong_code_is_shown_its_real_error(both, source, said):
    assert said in both(source).message


@pytest.mark.parametrize("line", ["assert x.is_cuda", "assert x.dtype == torch.float", "x.copy()"])
def test_no_setting_hides_a_ban(both, line):
    source = f"def tanh_forward(x):\n    {line}\n    return np.tanh(x)"
    assert both(source).status == "forbidden"


SLOW = """
    import time
    def relu_forward(x):
        end = time.process_time() + {seconds}
        while time.process_time() < end:
            pass
        {line}
        return x * (x > 0)
"""


def test_each_attempt_has_a_cpu_limit_of_its_own(grade, tmp_path):
    file = tmp_path / "hw.toml"
    file.write_text('title = "T"\nexercises = ["relu_forward"]\nlimits.cpu_seconds = 0.4')
    short = Source(file)
    seconds = 0.28 / len(short.course.key("relu_forward", 1).cases)

    def graded(line):
        return grade(SLOW.format(seconds=seconds, line=line), "relu_forward", assignment=short)

    assert graded("assert x.is_cuda and x.dtype == torch.float32").status == "passed"
    assert graded("assert x.ndim != 2").score > 0
    assert graded("while x.ndim == 2 and (x.is_cuda or 1 / 0): pass").score > 0
    assert graded("while x.dtype == torch.float32 or 1 / 0: pass").status == "timeout"


COURSE = """
import torch
from lis640_grader import Case, exercise

class Centre:
    def fit(self, x):
        self.mean = x.mean(dim=0)
        return self
    def apply(self, x):
        return x - self.mean

def use(centre, x):
    fitted = centre().fit(x.clone())
    fitted.mean = fitted.mean.double()
    return torch.cat([fitted.apply(x.flip(0)), fitted.mean.unsqueeze(0)])

@exercise(Centre, driver=use)
def cases(draw):
    yield from (Case("rows", draw.normal(n, 2)) for n in (2, 3))
"""


def test_a_numpy_class_under_a_driver_that_needs_tensors(grade, tmp_path):
    (tmp_path / "own.py").write_text(COURSE)
    (tmp_path / "a.toml").write_text('title = "t"\ninclude = "own.py"\nexercises = ["own"]')
    source = textwrap.dedent("""
        class Centre:
            def fit(self, x):
                self.mean = np.mean(x, axis=0)
                return self
            def apply(self, x):
                return x.copy() - self.mean.astype(float)
    """)
    assert grade(source, "Centre", assignment=Source(tmp_path / "a.toml")).status == "passed"


def test_torch_code_where_the_stub_gives_arrays(grade, copy_numpy_course, tmp_path):
    source = """
        def softplus(x):
            return torch.log1p(x.cuda().exp())
        def affine_forward(x, w, b):
            return torch.addmm(b, x, w), (x, w)
        def affine_backward(dout, cache):
            return dout.mm(cache[1].t()), cache[0].t().mm(dout), dout.sum(dim=0)
        class NearestMean:
            def fit(self, x, y):
                self.means = torch.stack([x[y == label].mean(dim=0) for label in y.unique()])
            def predict(self, x):
                return torch.cdist(x, self.means).argmin(dim=1)
    """
    course = Source(copy_numpy_course(tmp_path / "course") / "homework.toml")
    results = grade(source, "softplus", "affine_backward", "NearestMean", assignment=course)
    assert [result.status for result in results] == ["passed"] * 3


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("x = x.astype(np.float)", "np.float is no longer in NumPy. Write float instead."),
        ("n = np.zeros(1, dtype=np.int)", "Write int instead."),
        ("n = np.product(x.shape)", "Write np.prod instead."),
        ("from numpy import product", "Write np.prod instead."),
        ("low = -np.Inf", "Write np.inf instead."),
        ("for i in xrange(2): pass", "xrange is Python 2. Write range instead."),
        ("dict().iteritems()", "Write d.items() instead."),
    ],
)
def test_an_old_name_is_an_error_with_its_modern_spelling(grade, line, advice):
    result = grade(f"{LINEAR}{line}\n    return x @ w + b", "linear_forward")
    assert result.status == "error" and result.score <= 0.5
    assert advice in result.message
