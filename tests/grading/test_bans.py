import pytest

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
