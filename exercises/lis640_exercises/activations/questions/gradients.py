"""Gradients that flow back through an activation."""

from random import Random

from lis640_grader.questions import (
    Question,
    Redraw,
    Wrong,
    array,
    exam_template,
    num,
    number,
    ordering,
    pipe_table,
    template,
    tex_array,
)

from .shared import (
    NAMES,
    NO_UPSTREAM,
    VALUE_FOR_SLOPE,
    activation,
    at,
    mixed_signs,
    slope_from_output,
)


@exam_template
def gradient_from_output(rng: Random) -> Question:
    name = rng.choice(["sigmoid", "tanh"])
    y = rng.choice([0.1, 0.2, 0.3, 0.4, 0.6, 0.7, 0.8, 0.9])
    upstream = rng.choice([-5, -4, -3, -2, 2, 3, 4, 5])
    rules = {each: slope_from_output(each, "y") for each in ("sigmoid", "tanh")}
    slopes = {each: float(rule.subs("y", y)) for each, rule in rules.items()}
    rule = str(rules[name]).replace("**", "^").replace("*", "")
    (other,), slope = set(slopes) - {name}, slopes[name]
    return Question(
        prompt=f"A {name} unit's **output** is $y = {y}$, and the upstream gradient is "
        rf"$\partial L / \partial y = {upstream}$. What is $\partial L / \partial x$, the gradient "
        "at its input?",
        answer=number(
            upstream * slope,
            decimals=2,
            wrong=[
                Wrong("output-used-as-slope", upstream * y, VALUE_FOR_SLOPE),
                Wrong("ignores-upstream-gradient", slope, NO_UPSTREAM),
                Wrong(f"{other}-derivative", upstream * slopes[other], f"That rule is {other}'s."),
                Wrong(
                    "output-for-input",
                    upstream * at(activation(name).derivative, y),
                    f"{y} is already the output. Do not put it through {name} again.",
                ),
            ],
        ),
        hint=f"The derivative of {name} can be written with its output alone.",
        solution=f"The local derivative is ${rule}$, which at $y = {y}$ is {num(slope)}. "
        rf"Times the upstream gradient: ${upstream} \cdot {num(slope)} = {num(upstream * slope)}$.",
    )


@exam_template
def relu_gradients(rng: Random) -> Question:
    x, upstream = mixed_signs(rng), mixed_signs(rng)
    slopes = [at(activation("relu").derivative, value) for value in x]
    gradients = [g * slope for g, slope in zip(upstream, slopes, strict=True)]
    return Question(
        prompt=f"A ReLU layer had the input $x = {tex_array(x)}$. In the backward pass it receives "
        f"the upstream gradient ${tex_array(upstream)}$. What gradient does it pass back?",
        answer=array(
            gradients,
            wrong=[
                Wrong("ignores-upstream-gradient", slopes, NO_UPSTREAM),
                Wrong(
                    "tests-sign-of-gradient",
                    [max(0, g) for g in upstream],
                    "The sign of the input decides what passes, not the sign of the gradient.",
                ),
                Wrong(
                    "output-used-as-slope",
                    [g * max(0, v) for g, v in zip(upstream, x, strict=True)],
                    VALUE_FOR_SLOPE,
                ),
            ],
        ),
        hint="ReLU is a gate. What opened or closed it in the forward pass?",
        solution=f"The derivative is 1 where $x > 0$ and 0 elsewhere: ${tex_array(slopes)}$. "
        f"Times the upstream gradient, entry by entry, that is ${tex_array(gradients)}$.",
    )


@template
def steepest_activation(rng: Random) -> Question:
    x, alpha = rng.choice([-4, -3, -1, -0.5]), rng.choice([0.01, 0.05, 0.1, 0.3])
    slopes = {activation(n).title: at(activation(n).derivative, x, alpha) for n in NAMES}
    order = sorted(slopes, key=slopes.__getitem__)
    if any(slopes[low] * 1.4 > slopes[high] for low, high in zip(order, order[1:], strict=False)):
        raise Redraw
    sigmoid, tanh = (at(activation(name).formula, x) for name in ("sigmoid", "tanh"))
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
    layers, steepest = rng.randint(3, 8), at(activation("sigmoid").derivative, 0)
    shrink = round(1 / steepest)
    return Question(
        prompt=f"A gradient flows back through {layers} sigmoid units in a row, joined by weights "
        "of 1. Suppose that every unit has the largest slope that a sigmoid can have. The gradient "
        "then shrinks to $1/n$ of its size. What is $n$?",
        answer=number(
            shrink**layers,
            wrong=[
                Wrong(
                    "output-used-as-slope", 2**layers, r"$1/2$ is $\sigma(0)$, not the slope there."
                ),
                Wrong("slopes-added", shrink * layers, "The chain rule multiplies the slopes."),
            ],
        ),
        hint=r"$\sigma(1 - \sigma)$ is largest at $x = 0$.",
        solution=rf"The slope is at most $0.5 \cdot 0.5 = 1/{shrink}$, and the chain rule "
        f"multiplies {layers} of them: $n = {shrink}^{layers} = {shrink**layers}$. This is why "
        "the early layers of a deep sigmoid network barely learn.",
    )
