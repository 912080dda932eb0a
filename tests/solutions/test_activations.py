from functools import partial

import pytest
import sympy
import torch
import torch.nn.functional as F
from sympy.calculus.util import function_range

from lis640_solutions import activations, formulas

TORCH = {
    "sigmoid": torch.sigmoid,
    "tanh": torch.tanh,
    "relu": torch.relu,
    "leaky_relu": partial(F.leaky_relu, negative_slope=0.2),
}
each_activation = pytest.mark.parametrize("name", formulas.ACTIVATIONS)


def passes(name):
    settings = {"alpha": 0.2} if name == "leaky_relu" else {}
    return [
        partial(getattr(activations, f"{name}_{way}"), **settings)
        for way in ("forward", "backward")
    ]


@pytest.fixture
def x():
    return torch.linspace(-30, 30, 120, dtype=torch.float64)  # An even count leaves out 0.


@each_activation
def test_matches_torch(name, x):
    forward, backward = passes(name)
    grad_out = x.cos()
    out, pullback = torch.func.vjp(TORCH[name], x)
    torch.testing.assert_close(forward(x), out)
    torch.testing.assert_close(backward(grad_out, x), pullback(grad_out)[0])


@each_activation
def test_the_code_computes_the_proved_formulas(name, x):
    assert formulas.prove(name)[-1].endswith("leaves 0")
    activation = formulas.ACTIVATIONS[name]
    forward, backward = passes(name)
    for formula, values in [
        (activation.formula, forward(x)),
        (activation.derivative, backward(torch.ones_like(x), x)),
    ]:
        evaluate = sympy.lambdify([formulas.x, formulas.alpha], formula, "math")
        assert values.tolist() == pytest.approx([evaluate(v, 0.2) for v in x.tolist()], abs=1e-14)


@each_activation
def test_another_activations_derivative_is_not_proved(name):
    for other in formulas.ACTIVATIONS.keys() - {name}:
        with pytest.raises(ValueError, match="is not"):
            formulas.prove_derivative(
                formulas.ACTIVATIONS[name].formula, formulas.ACTIVATIONS[other].derivative
            )


@each_activation
def test_range(name):
    activation = formulas.ACTIVATIONS[name]
    formula = activation.formula.subs(formulas.alpha, sympy.Rational(1, 5))
    halves = {True: sympy.Interval.open(0, sympy.oo), False: sympy.Interval(-sympy.oo, 0)}
    ranges = [
        function_range(formula.subs(formulas.x > 0, positive), formulas.x, half)
        for positive, half in halves.items()
    ]
    assert sympy.Union(*ranges) == activation.range


@each_activation
def test_half_precision_does_not_overflow(name, x):
    forward, _ = passes(name)
    torch.testing.assert_close(forward(x.half()), TORCH[name](x.half()), atol=2e-3, rtol=2e-3)


def test_the_default_leak_is_torchs(x):
    torch.testing.assert_close(activations.leaky_relu_forward(x), F.leaky_relu(x))
    assert activations.leaky_relu_backward(torch.tensor(1.0), torch.tensor(-1.0)) == 0.01
