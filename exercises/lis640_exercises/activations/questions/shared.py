"""The sympy formulas that the answers come from, loaded on first use. None needs torch."""

import functools
from random import Random
from typing import Any

from lis640_grader.questions import Plot, Wrong, curve

NAMES = {"sigmoid": "sigmoid", "tanh": "tanh", "relu": "ReLU", "leaky_relu": "Leaky ReLU"}
X_AND_ALPHA = {"x": None, "alpha": (0.0, 1.0)}

VALUE_FOR_SLOPE = "That uses the activation's value where its derivative belongs."
NO_CHAIN_RULE = "The chain rule also multiplies by the derivative of what is inside the brackets."
SIGMOID_RULE = r"$\sigma(1 - \sigma)$ is the derivative of sigmoid, and of no other activation."
NO_UPSTREAM = "That is only the local derivative. Multiply it by the upstream gradient."


def activation(name: str) -> Any:
    from lis640_solutions.formulas import ACTIVATIONS

    return ACTIVATIONS[name]


def at(expression: Any, point: float, slope_below: float = 0.1) -> float:
    from lis640_solutions.formulas import alpha, x

    return float(expression.subs({x: point, alpha: slope_below}))


def slope_from_output(name: str, output: str) -> Any:
    """The derivative, with the symbol `output` wherever it holds the activation's own value."""
    import sympy

    known = activation(name)
    return known.derivative.subs(known.formula, sympy.Symbol(output))


@functools.cache
def slope_of(name: str, inner: str, times: int = 1) -> str:
    """The derivative at `inner`, written with the activation's own name where that is shorter."""
    import sympy

    from lis640_solutions.formulas import x

    slope = slope_from_output(name, f"{name}({inner})")
    text = str(slope.xreplace({x: sympy.Symbol(f"({inner})", real=True)}))
    return text if times == 1 else f"{times}({text})"


def chain_rule_slips(name: str, k: int) -> list[Wrong]:
    """Wrong derivatives of the activation of `k` times x."""
    if k == 1:
        return []
    misplaced = f"The slope is taken at ${k}x$, not at $x$. Put ${k}x$ inside every {name}."
    return [
        Wrong("no-chain-rule", slope_of(name, multiple_of_x(k)), NO_CHAIN_RULE),
        Wrong("slope-at-x", slope_of(name, "x", k), misplaced),
    ]


@functools.cache
def plots(name: str, slope_below: float = 0.1) -> tuple[Plot, Plot]:
    """The activation, and its derivative."""
    import sympy

    from lis640_solutions.formulas import alpha, x

    def plot(label: str, expression: Any) -> Plot:
        function = sympy.lambdify(x, expression.subs(alpha, slope_below), "math")
        return Plot((curve(label, function, -4, 4),), x_label="x")

    known = activation(name)
    return plot(NAMES[name], known.formula), plot("derivative", known.derivative)


def beside_its_derivative(name: str, slope_below: float = 0.1) -> tuple[Plot]:
    value, slope = plots(name, slope_below)
    return (Plot(value.series + slope.series, x_label="x"),)


def multiple_of_x(k: int) -> str:
    return "x" if k == 1 else f"{k}x"


def mixed_signs(rng: Random) -> list[int]:
    values = rng.sample(range(-9, 0), 2) + rng.sample(range(2, 10), 2)
    return rng.sample(values, len(values))
