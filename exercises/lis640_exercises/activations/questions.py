"""Questions on activation functions. Answers come from the sympy formulas, so none needs torch."""

from random import Random
from typing import Any

from lis640_grader.questions import (
    Plot,
    Question,
    Redraw,
    Wrong,
    array,
    choice,
    choices,
    curve,
    exam_template,
    factor,
    formula,
    num,
    number,
    ordering,
    pipe_table,
    template,
    tex_array,
)

_DEFINITIONS = {
    "sigmoid": r"\sigma(x) = \frac{1}{1 + e^{-x}}",
    "tanh": r"\tanh(x) = \frac{e^x - e^{-x}}{e^x + e^{-x}}",
    "relu": r"\text{ReLU}(x) = \max(0, x)",
    "leaky_relu": r"f(x) = \begin{cases} x & x > 0 \\ \alpha x & \text{otherwise} \end{cases}",
}
_NAMES = {"sigmoid": "sigmoid", "tanh": "tanh", "relu": "ReLU", "leaky_relu": "Leaky ReLU"}
_X_AND_ALPHA = {"x": None, "alpha": (0.0, 1.0)}

_VALUE_FOR_SLOPE = "That uses the activation's value where its derivative belongs."
_NO_CHAIN_RULE = "The chain rule also multiplies by the derivative of what is inside the brackets."
_SIGMOID_RULE = r"$\sigma(1 - \sigma)$ is the derivative of sigmoid, and of no other activation."
_NO_UPSTREAM = "That is only the local derivative. Multiply it by the upstream gradient."


def _activation(name: str) -> Any:
    from lis640_solutions.formulas import ACTIVATIONS

    return ACTIVATIONS[name]


def _at(expression: Any, point: float, slope_below: float = 0.1) -> float:
    from lis640_solutions.formulas import alpha, x

    return float(expression.subs({x: point, alpha: slope_below}))


def _slope_of(name: str, inner: str, times: int = 1) -> str:
    """The derivative at `inner`, written with the activation's own name where that is shorter."""
    import sympy

    from lis640_solutions.formulas import x

    activation, named = _activation(name), sympy.Symbol(f"{name}({inner})")
    slope = activation.derivative.subs(activation.formula, named)
    text = str(slope.xreplace({x: sympy.Symbol(f"({inner})", real=True)}))
    return text if times == 1 else f"{times}({text})"


def _plots(name: str) -> tuple[Plot, Plot]:
    """The activation, and its derivative. Leaky ReLU's alpha is 0.1."""
    import sympy

    from lis640_solutions.formulas import alpha, x

    def plot(label: str, expression: Any) -> Plot:
        function = sympy.lambdify(x, expression.subs(alpha, 0.1), "math")
        return Plot((curve(label, function, -4, 4),), x_label="x")

    activation = _activation(name)
    return plot(_NAMES[name], activation.formula), plot("derivative", activation.derivative)


def _beside_its_derivative(name: str) -> tuple[Plot]:
    value, slope = _plots(name)
    return (Plot(value.series + slope.series, x_label="x"),)


def _times(k: int) -> str:
    return "x" if k == 1 else f"{k}x"


@template
def activation_formula(rng: Random) -> Question:
    name = rng.choice(list(_NAMES))
    slips = {
        "sigmoid": ("exponent-sign", "1/(1+e^x)", "That falls as $x$ grows. Sigmoid rises."),
        "tanh": ("sigmoid-for-tanh", "sigmoid(x)", "That is sigmoid. Tanh is 0 at $x = 0$."),
        "relu": ("slope-for-value", "x > 0", "That is ReLU's derivative, not its value."),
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
        prompt=f"Write out the formula of the {_NAMES[name]} activation{slope}.",
        answer=formula(
            _activation(name).formula,
            _X_AND_ALPHA if is_leaky else ["x"],
            forbidden=[] if is_leaky else [name],
            wrong=[Wrong(*slips[name])],
        ),
        hint=hints[name],
        solution=f"By definition, ${_DEFINITIONS[name]}$.",
        solution_figure=_plots(name)[:1],
    )


@template
def activation_range(rng: Random) -> Question:
    def worded(name: str, closed: bool = False) -> str:
        interval = _activation(name).range
        low, high = (str(end).replace("oo", r"\infty") for end in (interval.start, interval.end))
        left = "[" if closed or not interval.left_open else "("
        return f"${left}{low}, {high}{']' if closed else ')'}$"

    name = rng.choice(list(_NAMES))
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
        for other, title in _NAMES.items()
        if other != name
    ]
    for bounded in ("sigmoid", "tanh"):
        explanation = "Sigmoid and tanh approach their bounds, but never reach them."
        if name == bounded:
            wrong.append(Wrong("reaches-its-bounds", worded(name, closed=True), explanation))
    return Question(
        prompt=f"What is the range of {_NAMES[name]}? A square bracket includes its end point.",
        answer=choice(worded(name), wrong=wrong),
        hint="Think of very negative and very positive inputs. Is a bound ever reached exactly?",
        solution=why[name],
        solution_figure=_plots(name)[:1],
    )


@exam_template
def sigmoid_derivative(rng: Random) -> Question:
    k = rng.choice([1, 1, 2, 3, 4, 5, 6])
    u, slope = _times(k), _slope_of("sigmoid", _times(k))
    wrong = [
        Wrong("value-for-slope", f"{k} sigmoid({u})", _VALUE_FOR_SLOPE),
        Wrong("tanh-rule", f"{k}(1 - sigmoid({u})^2)", "One minus the square is tanh's rule."),
        Wrong("sign", f"-{k}({slope})", "Sigmoid rises everywhere: its slope is positive."),
        Wrong("input-for-output", f"{k}({u})(1 - {u})", r"The rule uses the output, $\sigma$."),
    ]
    if k > 1:
        wrong.append(Wrong("no-chain-rule", slope, _NO_CHAIN_RULE))
    chain = rf" With $u = {u}$, the chain rule gives $f'(x) = {k}\sigma({u})(1 - \sigma({u}))$."
    return Question(
        prompt=rf"Let $f(x) = \sigma({u})$, where $\sigma$ is the sigmoid. What is $f'(x)$?",
        answer=formula(_slope_of("sigmoid", u, k), ["x"], wrong=wrong),
        hint=r"Differentiate $(1 + e^{-u})^{-1}$. You may use `sigmoid(...)` in your answer.",
        solution=r"$\sigma'(u) = \frac{e^{-u}}{(1 + e^{-u})^2} = \sigma(u)(1 - \sigma(u))$."
        + chain * (k > 1),
        solution_figure=_beside_its_derivative("sigmoid"),
    )


@exam_template
def tanh_derivative(rng: Random) -> Question:
    k = rng.choice([1, 1, 2, 3, 4, 5, 6])
    u, slope = _times(k), _slope_of("tanh", _times(k))
    wrong = [
        Wrong("sigmoid-rule", f"{k} tanh({u}) (1 - tanh({u}))", _SIGMOID_RULE),
        Wrong("no-square", f"{k}(1 - tanh({u}))", "The tanh must be squared."),
        Wrong("sign", f"{k}(1 + tanh({u})^2)", "The slope must fade to 0 as tanh flattens out."),
    ]
    if k > 1:
        wrong.append(Wrong("no-chain-rule", slope, _NO_CHAIN_RULE))
    chain = rf" With $u = {u}$, the chain rule gives $f'(x) = {k}(1 - \tanh^2({u}))$."
    return Question(
        prompt=rf"Let $f(x) = \tanh({u})$. What is $f'(x)$?",
        answer=formula(_slope_of("tanh", u, k), ["x"], wrong=wrong),
        hint=r"Use the quotient rule on $\frac{e^u - e^{-u}}{e^u + e^{-u}}$, and look for $\tanh$.",
        solution="The top and the bottom of tanh are each other's derivatives, so the quotient "
        r"rule gives $\tanh'(u) = 1 - \tanh^2(u)$." + chain * (k > 1),
        solution_figure=_beside_its_derivative("tanh"),
    )


@exam_template
def relu_derivative(rng: Random) -> Question:
    k, kink = rng.choice([(1, 0), (rng.randint(2, 5), rng.choice([-3, -2, -1, 1, 2, 3]))])
    u = f"{k}x {'-' if kink > 0 else '+'} {abs(k * kink)}" if kink else "x"
    slope = _slope_of("relu", u)
    wrong = [
        Wrong("sigmoid-rule", _slope_of("sigmoid", u), _SIGMOID_RULE),
        Wrong("value-for-slope", f"relu({u})", _VALUE_FOR_SLOPE),
        Wrong("always-on", k, "Where the ReLU's input is negative, its output is flat."),
    ]
    if kink:
        wrong += [
            Wrong("no-chain-rule", slope, _NO_CHAIN_RULE),
            Wrong("kink-at-zero", f"{k}(x > 0)", f"The ReLU switches on where ${u} > 0$."),
        ]
    return Question(
        prompt=rf"Let $f(x) = \text{{ReLU}}({u})$. What is $f'(x)$? Ignore the corner itself.",
        answer=formula(_slope_of("relu", u, k), ["x"], wrong=wrong),
        hint="There are two cases. Type them like this: `7 if x > 5 else 9`.",
        solution=f"For $x > {kink}$, $f(x) = {u}$, whose slope is {k}. "
        f"For $x < {kink}$, $f(x) = 0$, whose slope is 0.",
        solution_figure=_beside_its_derivative("relu"),
    )


@exam_template
def leaky_relu_derivative(rng: Random) -> Question:
    alpha = rng.choice(["alpha", "alpha", "0.01", "0.05", "0.1", "0.2", "0.3"])
    shown = r"\alpha" if alpha == "alpha" else alpha
    leaky = _activation("leaky_relu")
    return Question(
        prompt=rf"A Leaky ReLU is $f(x) = \max({shown} x, x)$"
        + r", with $0 < \alpha < 1$" * (alpha == "alpha")
        + ". What is $f'(x)$? Ignore $x = 0$.",
        answer=formula(
            str(leaky.derivative).replace("alpha", alpha),
            _X_AND_ALPHA if alpha == "alpha" else ["x"],
            wrong=[
                Wrong(
                    "max-of-slopes",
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
        solution_figure=_beside_its_derivative("leaky_relu"),
    )


@exam_template
def gradient_from_output(rng: Random) -> Question:
    name = rng.choice(["sigmoid", "tanh"])
    y = rng.choice([0.1, 0.2, 0.3, 0.4, 0.6, 0.7, 0.8, 0.9])
    upstream = rng.choice([-5, -4, -3, -2, 2, 3, 4, 5])
    slopes = {"sigmoid": y * (1 - y), "tanh": 1 - y**2}
    rules = {"sigmoid": ("y(1 - y)", rf"{y} \cdot {num(1 - y)}"), "tanh": ("1 - y^2", f"1 - {y}^2")}
    (other,), slope = set(slopes) - {name}, slopes[name]
    return Question(
        prompt=f"A {name} unit's **output** is $y = {y}$, and the upstream gradient is "
        rf"$\partial L / \partial y = {upstream}$. What is $\partial L / \partial x$, the gradient "
        "at its input?",
        answer=number(
            upstream * slope,
            decimals=2,
            wrong=[
                Wrong("value-for-slope", upstream * y, _VALUE_FOR_SLOPE),
                Wrong("ignores-upstream-gradient", slope, _NO_UPSTREAM),
                Wrong(f"{other}-rule", upstream * slopes[other], f"That rule is {other}'s."),
                Wrong(
                    "output-for-input",
                    upstream * _at(_activation(name).derivative, y),
                    f"{y} is already the output. Do not put it through {name} again.",
                ),
            ],
        ),
        hint=f"The derivative of {name} can be written with its output alone.",
        solution=f"The local derivative is ${rules[name][0]} = {rules[name][1]} = {num(slope)}$. "
        rf"Times the upstream gradient: ${upstream} \cdot {num(slope)} = {num(upstream * slope)}$.",
    )


def _mixed_signs(rng: Random) -> list[int]:
    values = rng.sample(range(-9, 0), 2) + rng.sample(range(2, 10), 2)
    return rng.sample(values, len(values))


@template
def leaky_relu_outputs(rng: Random) -> Question:
    x, alpha = _mixed_signs(rng), rng.choice([0.1, 0.2, 0.5])
    outputs = [_at(_activation("leaky_relu").formula, value, alpha) for value in x]
    return Question(
        prompt=rf"Apply a Leaky ReLU with $\alpha = {alpha}$ to $x = {tex_array(x)}$.",
        answer=array(
            outputs,
            decimals=2,
            wrong=[
                Wrong("no-leak", [max(0, v) for v in x], "That is plain ReLU, with no leak."),
                Wrong("constant-leak", [max(alpha, v) for v in x], r"The leak is $\alpha x$."),
                Wrong("sign-lost", list(map(abs, outputs)), "A negative input stays negative."),
            ],
        ),
        hint="Treat each entry on its own, according to its sign.",
        solution=f"Positive entries pass unchanged, and negative ones are multiplied by {alpha}: "
        f"${tex_array(outputs)}$.",
    )


@exam_template
def relu_gradients(rng: Random) -> Question:
    x, upstream = _mixed_signs(rng), _mixed_signs(rng)
    slopes = [_at(_activation("relu").derivative, value) for value in x]
    gradients = [g * slope for g, slope in zip(upstream, slopes, strict=True)]
    return Question(
        prompt=f"A ReLU layer had the input $x = {tex_array(x)}$. In the backward pass it receives "
        f"the upstream gradient ${tex_array(upstream)}$. What gradient does it pass back?",
        answer=array(
            gradients,
            wrong=[
                Wrong("ignores-upstream-gradient", slopes, _NO_UPSTREAM),
                Wrong(
                    "masks-by-gradient",
                    [max(0, g) for g in upstream],
                    "The sign of the input decides what passes, not the sign of the gradient.",
                ),
                Wrong(
                    "value-for-slope",
                    [g * max(0, v) for g, v in zip(upstream, x, strict=True)],
                    _VALUE_FOR_SLOPE,
                ),
            ],
        ),
        hint="ReLU is a gate. What opened or closed it in the forward pass?",
        solution=f"The derivative is 1 where $x > 0$ and 0 elsewhere: ${tex_array(slopes)}$. "
        f"Multiplied entry by entry with the upstream gradient, that gives ${tex_array(gradients)}$.",
    )


@template
def activation_from_slope(rng: Random) -> Question:
    name = rng.choice(list(_NAMES))
    looks = {
        "sigmoid": "a bump that peaks at 0.25",
        "tanh": "a bump that peaks at 1",
        "relu": "a step from exactly 0 to 1",
        "leaky_relu": r"a step from a small $\alpha$ to 1",
    }
    return Question(
        prompt="The plot shows the **derivative** of an activation. Which one?",
        figure=_plots(name)[1:],
        answer=choice(
            _activation(name).title,
            wrong=[
                Wrong(
                    f"slope-of-{other.replace('_', '-')}",
                    _activation(other).title,
                    f"The derivative of {title} is {looks[other]}.",
                )
                for other, title in _NAMES.items()
                if other != name
            ],
        ),
        hint="Read the highest and the lowest value off the vertical axis.",
        solution=f"The derivative of {_NAMES[name]} is {looks[name]}.",
        solution_figure=_beside_its_derivative(name),
    )


@template
def steepest_activation(rng: Random) -> Question:
    x, alpha = rng.choice([-4, -3, -1, -0.5]), rng.choice([0.01, 0.05, 0.1, 0.3])
    slopes = {_activation(n).title: _at(_activation(n).derivative, x, alpha) for n in _NAMES}
    order = sorted(slopes, key=slopes.__getitem__)
    if any(slopes[low] * 1.4 > slopes[high] for low, high in zip(order, order[1:], strict=False)):
        raise Redraw
    sigmoid, tanh = (_at(_activation(name).formula, x) for name in ("sigmoid", "tanh"))
    return Question(
        prompt=f"Order the activations by their derivative at $x = {x}$, smallest first. "
        rf"Leaky ReLU has $\alpha = {alpha}$, $\sigma({x}) \approx {num(sigmoid, 3)}$ and "
        rf"$\tanh({x}) \approx {num(tanh)}$.",
        answer=ordering(order, wrong=[Wrong("reversed", order[::-1], "Start with the smallest.")]),
        hint="The derivatives of sigmoid and tanh can be worked out from their outputs.",
        solution=rf"Sigmoid's is $\sigma(1 - \sigma)$ and tanh's is $1 - \tanh^2$. At $x = {x}$:"
        f"\n\n{pipe_table(['Activation', 'Derivative'], [[n, num(slopes[n])] for n in order])}",
    )


@template
def vanishing_gradient(rng: Random) -> Question:
    layers, steepest = rng.randint(3, 8), _at(_activation("sigmoid").derivative, 0)
    shrink = round(1 / steepest)
    return Question(
        prompt=f"A gradient flows back through {layers} sigmoid units in a row, joined by weights "
        "of 1. Sigmoid's slope is never more than a certain value, so the gradient is divided by "
        "at least some number $n$. What $n$ does that bound give?",
        answer=number(
            shrink**layers,
            wrong=[
                Wrong("value-for-slope", 2**layers, r"$1/2$ is $\sigma(0)$, not the slope there."),
                Wrong("slopes-added", shrink * layers, "The chain rule multiplies the slopes."),
            ],
        ),
        hint=r"$\sigma(1 - \sigma)$ is largest at $x = 0$.",
        solution=rf"The slope is at most $0.5 \cdot 0.5 = 1/{shrink}$, and the chain rule "
        f"multiplies {layers} of them: $n = {shrink}^{layers} = {shrink**layers}$. This is why "
        "the early layers of a deep sigmoid network barely learn.",
    )


@exam_template
def choose_activation(rng: Random) -> Question:
    saturates = "It saturates: its slope fades to nothing for large inputs of either sign."
    unbounded = "Its output has no upper bound."
    situations = [
        (
            "A deep network's hidden layers learn slowly because the gradient vanishes. You want a "
            "cheap activation that also outputs exact zeros.",
            "relu",
            "ReLU's slope is 1 for every positive input, and negative inputs give exactly 0.",
            [saturates, saturates, "Negative inputs give small values, not exact zeros."],
        ),
        (
            "The last layer must give the probability that an email is spam.",
            "sigmoid",
            "A probability lies between 0 and 1, which is sigmoid's range.",
            ["Its output can be negative.", unbounded, unbounded],
        ),
        (
            "A layer's outputs must be bounded, and centred on zero.",
            "tanh",
            "Tanh lies between -1 and 1 and is symmetric about zero.",
            ["Its outputs are all positive.", unbounded, unbounded],
        ),
        (
            "Many hidden units of a deep network output 0 for every example and have stopped "
            "learning. You want to cure that without making gradients vanish.",
            "leaky_relu",
            "Leaky ReLU keeps a small slope below zero, so a unit can always recover.",
            [saturates, saturates, "Its slope is 0 below zero, which is how units die."],
        ),
    ]
    situation, name, why, objections = rng.choice(situations)
    others = [other for other in _NAMES if other != name]
    return Question(
        prompt=f"{situation} Which activation fits best?",
        answer=choice(
            _activation(name).title,
            wrong=[
                Wrong(f"chose-{other.replace('_', '-')}", _activation(other).title, objection)
                for other, objection in zip(others, objections, strict=True)
            ],
        ),
        hint="Compare their ranges, and their slopes far from zero.",
        solution=why,
    )


@exam_template
def dead_relu_units(rng: Random) -> Question:
    high = rng.randint(2, 5)
    units = [(w, rng.randint(-9, 3)) for w in rng.sample([-3, -2, -1, 1, 2, 3], 4)]
    peaks = {
        rf"$\text{{ReLU}}({w}x {'-+'[b > 0]} {abs(b)})$": max(b, w * high + b) for w, b in units
    }
    peaks = {unit.replace("(1x", "(x").replace("(-1x", "(-x"): peak for unit, peak in peaks.items()}
    dead = [unit for unit, peak in peaks.items() if peak < 0]
    if len(dead) in (0, len(units)) or 0 in peaks.values() or any(b == 0 for _, b in units):
        raise Redraw
    sums = [rf"${w} \cdot {factor(high * (w > 0))} + {factor(b)}$" for w, b in units]
    rows = [[unit, f"{total} = {peaks[unit]}"] for unit, total in zip(peaks, sums, strict=True)]
    return Question(
        prompt=f"The training inputs $x$ run from 0 to {high}. Which of these units are dead?",
        answer=choices(
            dead,
            wrong=[
                Wrong(
                    "sometimes-off-is-dead",
                    unit,
                    f"{unit} is active for some inputs, so it still gets a gradient. A dead unit "
                    "is off for all of them.",
                )
                for unit in peaks
                if unit not in dead
            ],
        ),
        hint="A unit is dead if what goes into its ReLU is negative for every training input.",
        solution="A unit is dead if even its largest input is negative. Its output and its slope "
        "are then always 0, so its weights never change.\n\n"
        + pipe_table(["Unit", "Largest input"], rows),
    )


@exam_template
def dead_relu_facts(rng: Random) -> Question:
    true = [
        "Its own weights get a gradient of zero from the loss.",
        "One update with too large a learning rate can cause it.",
        "A large negative bias makes it more likely.",
        "A Leaky ReLU in its place would still get a gradient.",
    ]
    false = [
        Wrong(
            "more-steps-revive",
            "Gradient descent on its own weights will soon revive it.",
            "With a slope of 0, no gradient reaches its weights.",
        ),
        Wrong(
            "sometimes-off-is-dead",
            "Any ReLU that outputs 0 for one example is dead.",
            "Being off for some examples is normal. A dead ReLU is off for all of them.",
        ),
        Wrong(
            "relu-saturates-above",
            "It comes from inputs so large and positive that the slope fades.",
            "That is saturation, as in sigmoid and tanh. ReLU's slope is 1 for any positive input.",
        ),
        Wrong(
            "dead-means-zero-weights",
            "Its weights must all be zero.",
            "The weights can be anything that keeps the unit's input negative.",
        ),
    ]
    right = rng.randint(2, 3)
    return Question(
        prompt="Which statements about a dead ReLU are true?",
        answer=choices(rng.sample(true, right), wrong=rng.sample(false, 5 - right)),
        hint="What is ReLU's slope for a negative input, and what does the chain rule make of it?",
        solution="A ReLU is dead when its input is negative for every example, often after a big "
        "update has pushed its bias far down. Its slope is then always 0, so its weights get no "
        r"gradient and cannot recover. Leaky ReLU's slope $\alpha$ keeps a gradient flowing.",
    )
