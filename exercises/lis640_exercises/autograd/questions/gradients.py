"""Custom functions, recorded graphs and numerical gradients."""

from random import Random

from lis640_grader.questions import (
    Question,
    Redraw,
    Wrong,
    choice,
    formula,
    num,
    number,
    template,
)

from ...question_tools import nonzero, product, tensor


@template
def custom_backward_formula(rng: Random) -> Question:
    scale, power = rng.randint(2, 5), rng.randint(2, 4)
    slope = f"{scale * power}*x^{power - 1}"
    wrong = [
        Wrong(
            "ignores-upstream-gradient",
            slope,
            "That is the local derivative. Multiply it by the upstream gradient $g$.",
        ),
        Wrong(
            "value-for-slope",
            f"g*{scale}*x^{power}",
            "That uses the function's value. Use its derivative.",
        ),
        Wrong(
            "derivative-of-grad-out",
            f"{scale * power}*g^{power - 1}",
            "The derivative is taken at the saved input $x$, and then multiplied by $g$.",
        ),
    ]
    local = f"{scale * power}x" + (f"^{power - 1}" if power > 2 else "")
    return Question(
        prompt=f"""
            The `forward` of a custom `torch.autograd.Function` saves $x$ and returns
            ${scale}x^{power}$. What must `backward(ctx, g)` return, in terms of $x$ and $g$?
        """,
        answer=formula(f"g*{slope}", ["x", "g"], wrong=wrong),
        hint="$g$ is the loss's gradient for the output. Return the loss's gradient for the input.",
        solution=rf"By the chain rule, it is the upstream gradient times the local derivative: "
        rf"$g \cdot {local}$.",
    )


@template
def what_backward_returns(rng: Random) -> Question:
    constant, function = rng.choice(
        [("alpha", "LeakyReLU"), ("factor", "Scale"), ("limit", "Clip")]
    )
    wrong = [
        Wrong(
            "gradient-per-argument",
            "`return dx`",
            "Every argument of `forward` after `ctx` needs an entry, even a plain number.",
        ),
        Wrong(
            "gradients-out-of-order",
            "`return None, dx`",
            "The entries follow the order of `forward`'s arguments.",
        ),
        Wrong("gradient-for-ctx", "`return None, dx, None`", "`ctx` gets no entry."),
    ]
    return Question(
        prompt=f"""
            The `torch.autograd.Function` `{function}` has `forward(ctx, x, {constant})`, where
            `{constant}` is a plain Python number. Its `backward` has computed `dx`, the gradient
            for `x`. How does it end?
        """,
        answer=choice("`return dx, None`", wrong=wrong),
        hint=f"Autograd matches what you return with the arguments of `{function}.apply(x, "
        f"{constant})`.",
        solution=f"It returns one entry per argument, in order: `dx` for `x`, and `None` for "
        f"`{constant}`, which needs no gradient.",
    )


@template
def gradient_of_shared_input(rng: Random) -> Question:
    a, b, c = (nonzero(rng, 5) for _ in range(3))
    x = tensor(a).requires_grad_()
    ((x + b) * (c * x)).backward()
    through_u, through_v = c * a, c * (a + b)
    wrong = [
        Wrong(
            "first-path-only",
            through_u,
            "That is the path through $u$ alone. Add the one through $v$.",
        ),
        Wrong(
            "second-path-only",
            through_v,
            "That is the path through $v$ alone. Add the one through $u$.",
        ),
        Wrong(
            "paths-multiplied",
            through_u * through_v,
            "Gradients multiply along a path, and add across paths.",
        ),
    ]
    if abs(c) == 1:
        raise Redraw
    return Question(
        prompt=f"""
            Autograd records $u = x {"+" if b > 0 else "-"} {abs(b)}$, $v = {c}x$ and $L = uv$, at
            $x = {a}$. What is `x.grad` after one call of `L.backward()`?
        """,
        answer=number(x.grad, wrong=wrong),
        hint="$x$ reaches $L$ along two paths.",
        solution=f"""
            Forward, $u = {a + b}$ and $v = {c * a}$. The path through $u$ gives
            ${product(c * a, 1)} = {through_u}$, and the one through $v$ gives
            ${product(a + b, c)} = {through_v}$. They add up to ${through_u + through_v}$.
        """,
    )


@template
def central_difference(rng: Random) -> Question:
    from lis640_solutions.autograd import numerical_gradient

    scale, x, h = rng.randint(2, 4), rng.randint(1, 4), rng.choice([0.5, 1])
    estimate = numerical_gradient(lambda at: scale * at**3, tensor(x), h)
    below, here, above = (scale * at**3 for at in (x - h, x, x + h))
    wrong = [
        Wrong(
            "one-sided-difference",
            (above - here) / h,
            "That is the forward difference. The central one looks both ways.",
        ),
        Wrong("wrong-divisor", 2 * estimate, "The two points are $2h$ apart."),
        Wrong(
            "exact-derivative",
            3 * scale * x**2,
            "That is the exact derivative. The estimate differs a little.",
        ),
    ]
    return Question(
        prompt=f"Estimate the derivative of $f(x) = {scale}x^3$ at $x = {x}$ by the central "
        f"difference, from the points $x - h$ and $x + h$ with $h = {h}$.",
        answer=number(estimate, decimals=2, wrong=wrong),
        hint="It is the slope of the line through those two points of the graph.",
        solution=f"""
            $f({num(x + h)}) = {num(above)}$ and $f({num(x - h)}) = {num(below)}$, so the estimate
            is $({num(above)} - {num(below)}) / {num(2 * h)} = {num(estimate)}$. The exact
            derivative is {3 * scale * x**2}, and the error shrinks with $h^2$.
        """,
    )


@template
def numerical_gradient_cost(rng: Random) -> Question:
    inputs, hidden, outputs = rng.choice([10, 20, 100]), rng.choice([30, 40, 50]), rng.randint(2, 9)
    weights = inputs * hidden + hidden * outputs
    wrong = [
        Wrong(
            "one-sided-difference",
            weights,
            "A central difference needs two evaluations for each weight.",
        ),
        Wrong(
            "nudges-every-element",
            2,
            "Moving all weights at once gives one slope, not one for each weight.",
        ),
    ]
    return Question(
        prompt=f"""
            A two-layer network has {inputs} inputs, {hidden} hidden units, {outputs} outputs and
            no biases. How many evaluations of the loss does its whole numerical gradient take, by
            central differences?
        """,
        answer=number(2 * weights, wrong=wrong),
        hint="The weights are nudged one at a time.",
        solution=f"""
            There are ${product(inputs, hidden)} + {product(hidden, outputs)} = {weights}$ weights,
            each nudged up and down: {2 * weights:,} evaluations. Backpropagation needs one pass
            each way, so numerical gradients serve only as a check.
        """,
    )
