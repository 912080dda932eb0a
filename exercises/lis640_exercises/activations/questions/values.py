"""What each activation computes."""

from random import Random

from lis640_grader.questions import (
    Question,
    Wrong,
    array,
    choice,
    formula,
    template,
    tex_array,
)

from .shared import (
    NAMES,
    X_AND_ALPHA,
    activation,
    at,
    mixed_signs,
    plots,
)

_DEFINITIONS = {
    "sigmoid": r"\sigma(x) = \frac{1}{1 + e^{-x}}",
    "tanh": r"\tanh(x) = \frac{e^x - e^{-x}}{e^x + e^{-x}}",
    "relu": r"\text{ReLU}(x) = \max(0, x)",
    "leaky_relu": r"f(x) = \begin{cases} x & x > 0 \\ \alpha x & \text{otherwise} \end{cases}",
}


@template
def activation_formula(rng: Random) -> Question:
    name = rng.choice(list(NAMES))
    slips = {
        "sigmoid": ("exponent-sign", "1/(1+e^x)", "That falls as $x$ grows. Sigmoid rises."),
        "tanh": ("sigmoid-range", "sigmoid(x)", "That is sigmoid. Tanh is 0 at $x = 0$."),
        "relu": ("returns-the-mask", "x > 0", "That is ReLU's derivative, not its value."),
        "leaky_relu": ("constant-leak", "max(alpha, x)", r"Below zero it is $\alpha$ times $x$."),
    }
    hints = {
        "sigmoid": "It is a fraction with $e^{-x}$ in it, and is $1/2$ at $x = 0$.",
        "tanh": "It is a difference of $e^x$ and $e^{-x}$ over their sum.",
        "relu": "Positive inputs pass unchanged. Use `max`, or `... if x > 0 else ...`.",
        "leaky_relu": "It is two straight lines. Use `max`, or `... if x > 0 else ...`.",
    }
    is_leaky = name == "leaky_relu"
    slope = r", whose slope below zero is $\alpha$, with $0 < \alpha < 1$" if is_leaky else ""
    return Question(
        prompt=f"Write out the formula of the {NAMES[name]} activation{slope}.",
        answer=formula(
            activation(name).formula,
            X_AND_ALPHA if is_leaky else ["x"],
            forbidden=[] if is_leaky else [name],
            wrong=[Wrong(*slips[name])],
        ),
        hint=hints[name],
        solution=f"By definition, ${_DEFINITIONS[name]}$.",
        solution_figure=plots(name)[:1],
    )


@template
def activation_range(rng: Random) -> Question:
    def worded(name: str, closed: bool = False) -> str:
        interval = activation(name).range
        low, high = (str(end).replace("oo", r"\infty") for end in (interval.start, interval.end))
        left = "[" if closed or not interval.left_open else "("
        return f"${left}{low}, {high}{']' if closed else ')'}$"

    name = rng.choice(list(NAMES))
    why = {
        "sigmoid": r"$e^{-x}$ can be any positive number, so $\frac{1}{1 + e^{-x}}$ comes as close "
        "as you like to 0 and to 1, but reaches neither.",
        "tanh": r"$\tanh(x) = 2\sigma(2x) - 1$ stretches sigmoid's $(0, 1)$ to $(-1, 1)$. It "
        "reaches neither end.",
        "relu": "Every negative input gives exactly 0, and positive inputs pass unchanged.",
        "leaky_relu": r"Positive inputs pass unchanged, and $\alpha x$ has no lower bound.",
    }
    wrong = [
        Wrong(f"range-of-{other.replace('_', '-')}", worded(other), f"That is {title}'s range.")
        for other, title in NAMES.items()
        if other != name
    ]
    for bounded in ("sigmoid", "tanh"):
        explanation = "Sigmoid and tanh approach their bounds, but never reach them."
        if name == bounded:
            wrong.append(Wrong("reaches-its-bounds", worded(name, closed=True), explanation))
    return Question(
        prompt=f"What is the range of {NAMES[name]}? A square bracket includes its end point.",
        answer=choice(worded(name), wrong=wrong),
        hint="Think of very negative and very positive inputs. Is a bound ever reached exactly?",
        solution=why[name],
        solution_figure=plots(name)[:1],
    )


@template
def leaky_relu_outputs(rng: Random) -> Question:
    x, alpha = mixed_signs(rng), rng.choice([0.1, 0.2, 0.5])
    outputs = [at(activation("leaky_relu").formula, value, alpha) for value in x]
    return Question(
        prompt=rf"Apply a Leaky ReLU with $\alpha = {alpha}$ to $x = {tex_array(x)}$.",
        answer=array(
            outputs,
            decimals=2,
            wrong=[
                Wrong("no-leak", [max(0, v) for v in x], "That is plain ReLU, with no leak."),
                Wrong("constant-leak", [max(alpha, v) for v in x], r"The leak is $\alpha x$."),
                Wrong("leak-sign", list(map(abs, outputs)), "A negative input stays negative."),
            ],
        ),
        hint="Treat each entry on its own, according to its sign.",
        solution=f"Positive entries pass unchanged, and negative ones are multiplied by {alpha}: "
        f"${tex_array(outputs)}$.",
    )
