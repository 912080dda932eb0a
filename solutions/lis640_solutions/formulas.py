"""Each activation as a sympy formula, with its derivative, its range and a proof.

This module needs no torch.
"""

from dataclasses import dataclass

import sympy

x = sympy.Symbol("x", real=True)
alpha = sympy.Symbol("alpha", positive=True)


@dataclass(frozen=True)
class Activation:
    """An activation of `x`. The derivative holds wherever one exists: ReLUs have none at 0."""

    title: str
    formula: sympy.Expr
    derivative: sympy.Expr
    range: sympy.Interval


_SIGMOID = 1 / (1 + sympy.exp(-x))
_TANH = (sympy.exp(x) - sympy.exp(-x)) / (sympy.exp(x) + sympy.exp(-x))

ACTIVATIONS = {
    "sigmoid": Activation(
        "Sigmoid", _SIGMOID, _SIGMOID * (1 - _SIGMOID), sympy.Interval.open(0, 1)
    ),
    "tanh": Activation("Tanh", _TANH, 1 - _TANH**2, sympy.Interval.open(-1, 1)),
    "relu": Activation(
        "ReLU",
        sympy.Piecewise((x, x > 0), (0, True)),
        sympy.Piecewise((1, x > 0), (0, True)),
        sympy.Interval(0, sympy.oo),
    ),
    "leaky_relu": Activation(
        "Leaky ReLU",
        sympy.Piecewise((x, x > 0), (alpha * x, True)),
        sympy.Piecewise((1, x > 0), (alpha, True)),
        sympy.Interval(-sympy.oo, sympy.oo),
    ),
}


def prove(name: str) -> list[str]:
    """Prove the derivative of ACTIVATIONS[name], and return the steps as lines of text."""
    activation = ACTIVATIONS[name]
    return prove_derivative(activation.formula, activation.derivative)


def prove_derivative(formula: sympy.Expr, claim: sympy.Expr) -> list[str]:
    """Return the steps that show `claim` to be the derivative, or raise ValueError."""
    if not formula.has(sympy.Piecewise):
        return _prove_piece("For every x", formula, claim)
    above = _prove_piece("For x > 0", formula.subs(x > 0, True), claim.subs(x > 0, True))
    below = _prove_piece("For x < 0", formula.subs(x > 0, False), claim.subs(x > 0, False))
    return above + below


def _prove_piece(where: str, formula: sympy.Expr, claim: sympy.Expr) -> list[str]:
    derivative = sympy.diff(formula, x)
    # Both sides are ratios of polynomials in exp(x), so cancelling decides whether they are equal.
    difference = sympy.cancel(sympy.together(derivative - claim))
    if difference != 0:
        raise ValueError(f"{where}, the derivative of {formula} is not {claim}")
    return [
        f"{where}, f(x) = {formula}",
        f"  Differentiating gives f'(x) = {derivative}",
        f"  Subtracting the claim, {claim}, leaves {difference}",
    ]
