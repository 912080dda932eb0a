"""The activations' derivatives, as formulas and as pictures."""

from random import Random

from lis640_grader.questions import (
    Question,
    Wrong,
    choice,
    exam_template,
    formula,
    template,
)

from .shared import (
    NAMES,
    NO_CHAIN_RULE,
    SIGMOID_RULE,
    VALUE_FOR_SLOPE,
    X_AND_ALPHA,
    activation,
    beside_its_derivative,
    chain_rule_slips,
    multiple_of_x,
    plots,
    slope_of,
)


@exam_template
def sigmoid_derivative(rng: Random) -> Question:
    k = rng.choice([1, 1, 2, 3, 4, 5, 6])
    u, slope = multiple_of_x(k), slope_of("sigmoid", multiple_of_x(k))
    wrong = [
        Wrong("output-used-as-slope", f"{k} sigmoid({u})", VALUE_FOR_SLOPE),
        Wrong(
            "tanh-derivative", f"{k}(1 - sigmoid({u})^2)", "One minus the square is tanh's rule."
        ),
        Wrong("sign", f"-{k}({slope})", "Sigmoid rises everywhere: its slope is positive."),
        Wrong("input-used-as-output", f"{k}({u})(1 - {u})", r"The rule uses the output, $\sigma$."),
        *chain_rule_slips("sigmoid", k),
    ]
    chain = rf" With $u = {u}$, the chain rule gives $f'(x) = {k}\sigma({u})(1 - \sigma({u}))$."
    return Question(
        prompt=rf"Let $f(x) = \sigma({u})$, where $\sigma$ is the sigmoid. What is $f'(x)$?",
        answer=formula(slope_of("sigmoid", u, k), ["x"], wrong=wrong),
        hint=r"Differentiate $(1 + e^{-u})^{-1}$. You may use `sigmoid(...)` in your answer.",
        solution=r"$\sigma'(u) = \frac{e^{-u}}{(1 + e^{-u})^2} = \sigma(u)(1 - \sigma(u))$."
        + (chain if k > 1 else ""),
        solution_figure=beside_its_derivative("sigmoid"),
    )


@exam_template
def tanh_derivative(rng: Random) -> Question:
    k = rng.choice([1, 1, 2, 3, 4, 5, 6])
    u = multiple_of_x(k)
    wrong = [
        Wrong("sigmoid-derivative", f"{k} tanh({u}) (1 - tanh({u}))", SIGMOID_RULE),
        Wrong("no-square", f"{k}(1 - tanh({u}))", "The tanh must be squared."),
        Wrong("sign", f"{k}(1 + tanh({u})^2)", "The slope must fade to 0 as tanh flattens out."),
        *chain_rule_slips("tanh", k),
    ]
    chain = rf" With $u = {u}$, the chain rule gives $f'(x) = {k}(1 - \tanh^2({u}))$."
    return Question(
        prompt=rf"Let $f(x) = \tanh({u})$. What is $f'(x)$?",
        answer=formula(slope_of("tanh", u, k), ["x"], wrong=wrong),
        hint=r"Use the quotient rule on $\frac{e^u - e^{-u}}{e^u + e^{-u}}$, and look for $\tanh$.",
        solution="The top and the bottom of tanh are each other's derivatives, so the quotient "
        r"rule gives $\tanh'(u) = 1 - \tanh^2(u)$." + (chain if k > 1 else ""),
        solution_figure=beside_its_derivative("tanh"),
    )


@exam_template
def relu_derivative(rng: Random) -> Question:
    k, kink = rng.choice([(1, 0), (rng.randint(2, 5), rng.choice([-3, -2, -1, 1, 2, 3]))])
    u = f"{k}x {'-' if kink > 0 else '+'} {abs(k * kink)}" if kink else "x"
    slope = slope_of("relu", u)
    wrong = [
        Wrong("sigmoid-derivative", slope_of("sigmoid", u), SIGMOID_RULE),
        Wrong("output-used-as-slope", f"relu({u})", VALUE_FOR_SLOPE),
        Wrong("always-on", k, "Where the ReLU's input is negative, its output is flat."),
    ]
    if kink:
        wrong += [
            Wrong("sigmoid-derivative", slope_of("sigmoid", "x"), SIGMOID_RULE),
            Wrong("no-chain-rule", slope, NO_CHAIN_RULE),
            Wrong("kink-at-zero", f"{k}(x > 0)", f"The ReLU switches on where ${u} > 0$."),
        ]
    return Question(
        prompt=rf"Let $f(x) = \text{{ReLU}}({u})$. What is $f'(x)$? Ignore the corner itself.",
        answer=formula(slope_of("relu", u, k), ["x"], wrong=wrong),
        hint="There are two cases. Type them like this: `7 if x > 5 else 9`.",
        solution=f"For $x > {kink}$, $f(x) = {u}$, whose slope is {k}. "
        f"For $x < {kink}$, $f(x) = 0$, whose slope is 0.",
        solution_figure=beside_its_derivative("relu"),
    )


@exam_template
def leaky_relu_derivative(rng: Random) -> Question:
    alpha = rng.choice(["alpha", "alpha", "0.01", "0.05", "0.1", "0.2", "0.3"])
    shown = r"\alpha" if alpha == "alpha" else alpha
    leaky = activation("leaky_relu")
    return Question(
        prompt=rf"A Leaky ReLU is $f(x) = \max({shown} x, x)$"
        + (r", with $0 < \alpha < 1$" if alpha == "alpha" else "")
        + ". What is $f'(x)$? Ignore $x = 0$.",
        answer=formula(
            str(leaky.derivative).replace("alpha", alpha),
            X_AND_ALPHA if alpha == "alpha" else ["x"],
            wrong=[
                Wrong(
                    "slope-always-one",
                    f"max({alpha}, 1)",
                    "The derivative of a max is not the max of the derivatives, which is always 1. "
                    "The slope depends on which line is on top.",
                ),
                Wrong(
                    "no-leak", "x > 0", "That is plain ReLU. A Leaky ReLU slopes below zero too."
                ),
                Wrong(
                    "x-kept", f"1 if x > 0 else {alpha} x", "A straight line's slope has no $x$."
                ),
                Wrong("sides-swapped", f"{alpha} if x > 0 else 1", "The leak is below zero."),
            ],
        ),
        hint="Which line is on top for negative $x$? Type cases like this: `7 if x > 5 else 9`.",
        solution=f"For $x > 0$, $f(x) = x$, with slope 1. "
        f"For $x < 0$, $f(x) = {shown} x$, with slope ${shown}$.",
        solution_figure=beside_its_derivative("leaky_relu", float(alpha.replace("alpha", "0.1"))),
    )


@template
def activation_from_slope(rng: Random) -> Question:
    name = rng.choice(list(NAMES))
    looks = {
        "sigmoid": "a bump that peaks at 0.25",
        "tanh": "a bump that peaks at 1",
        "relu": "a step from exactly 0 to 1",
        "leaky_relu": r"a step from a small $\alpha$ to 1",
    }
    return Question(
        prompt="The plot shows the **derivative** of an activation. Which one?",
        figure=plots(name)[1:],
        answer=choice(
            activation(name).title,
            wrong=[
                Wrong(
                    f"slope-of-{other.replace('_', '-')}",
                    activation(other).title,
                    f"The derivative of {title} is {looks[other]}.",
                )
                for other, title in NAMES.items()
                if other != name
            ],
        ),
        hint="Read the highest and the lowest value off the vertical axis.",
        solution=f"The derivative of {NAMES[name]} is {looks[name]}.",
        solution_figure=beside_its_derivative(name),
    )
