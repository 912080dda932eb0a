"""Questions on autograd, the manual training loop and numerical gradients."""

from random import Random

from lis640_grader.questions import (
    Question,
    Redraw,
    Wrong,
    choice,
    formula,
    num,
    number,
    ordering,
    template,
)

from ..question_tools import choice_among, nonzero, product, tensor, total


@template
def manual_loop_order(rng: Random) -> Question:
    predict, loss, backward, update, zero = steps = [
        "`prediction = (x @ w1).relu() @ w2`",
        "`loss = ((prediction - y) ** 2).mean()`",
        "`loss.backward()`",
        "Subtract `lr * w.grad` from each weight, under `torch.no_grad()`",
        "Call `w.grad.zero_()` for each weight",
    ]
    wrong = [
        Wrong(
            "zeroes-before-update",
            [predict, loss, backward, zero, update],
            "That wipes the gradients before they are used, so the weights never move.",
        ),
        Wrong(
            "update-before-backward",
            [predict, loss, update, backward, zero],
            "There are no gradients until `backward` has run.",
        ),
    ]
    return Question(
        prompt="Put one step of a manual training loop in order. It must work on the first pass "
        "too, when every `w.grad` is still `None`.",
        answer=ordering(steps, wrong=wrong),
        hint="Each line needs something that the line before it made.",
        solution="""
            The forward pass gives the prediction and then the loss. `backward` fills in each
            `.grad`, and the update uses it. Zeroing comes last, so that the next step starts
            clean. It cannot come first here, since `None` has no `zero_`.
        """,
    )


@template
def gradients_accumulate(rng: Random) -> Question:
    start, scale, calls = rng.randint(2, 5), rng.randint(2, 5), rng.randint(3, 5)
    w = tensor(start).requires_grad_()
    for _ in range(calls):
        (scale * w**2).backward()
    once = 2 * scale * start
    wrong = [
        Wrong("backward-overwrites", once, "`backward` adds to `.grad`. It does not overwrite it."),
        Wrong(
            "value-for-slope",
            calls * scale * start**2,
            "That adds up the losses, not their derivatives.",
        ),
    ]
    return Question(
        prompt=f"""
            Let `w = torch.tensor({start}.0, requires_grad=True)`. The line `({scale} *
            w**2).backward()` then runs {calls} times, with nothing in between. What is `w.grad`?
        """,
        answer=number(w.grad, wrong=wrong),
        hint="Why does a training loop have to zero its gradients?",
        solution=f"Each call adds ${product(2, scale, start)} = {once}$ to `w.grad`, and `w` "
        f"itself does not change. After {calls} calls it holds {calls * once}.",
    )


@template
def loop_without_zeroing(rng: Random) -> Question:
    start, lr = 2 * nonzero(rng, 5), rng.choice([0.1, 0.2, 0.25])
    first = 2 * start
    middle = start - lr * first
    second = 2 * middle
    end = middle - lr * (first + second)
    wrong = [
        Wrong(
            "backward-overwrites",
            middle - lr * second,
            "That is the correct loop. Here the first gradient is still in `.grad`.",
        ),
        Wrong(
            "stale-gradient",
            middle - lr * first,
            "The second `backward` adds the new gradient to the old one.",
        ),
    ]
    return Question(
        prompt=f"""
            A loop minimises $L = w^2$ from $w = {start}$. Each step calls `backward` and subtracts
            `{lr} * w.grad` from $w$, but **never zeroes** the gradient. What is $w$ after two
            steps?
        """,
        answer=number(end, decimals=2, wrong=wrong),
        hint="Keep track of `w.grad` as well as of $w$.",
        solution=f"""
            - Step 1: `w.grad` is $2w = {first}$, so
            $w = {start} - {product(lr, first)} = {num(middle)}$.
            - Step 2: `w.grad` is ${total([first, second])} = {num(first + second)}$, so
            $w = {num(middle)} - {product(lr, first + second)} = {num(end)}$.
        """,
    )


@template
def what_each_call_does(rng: Random) -> Question:
    calls = {
        "with torch.no_grad():": ("no-grad", "It stops operations from being recorded"),
        "w.grad.zero_()": ("zeroing", "It clears what earlier passes accumulated"),
        "loss.backward()": ("backward", "It adds the loss's gradients to each `.grad`"),
        "ctx.save_for_backward(x)": ("saving", "It keeps a tensor for computing a derivative"),
    }
    options = {
        call: Wrong(f"takes-for-{name}", job, f"That is the job of `{call}`")
        for call, (name, job) in calls.items()
    }
    updates = Wrong(
        "backprop-updates-weights",
        "It moves each weight against its gradient",
        "Only the update, such as `w -= lr * w.grad`, changes weights.",
    )
    asked = rng.choice(list(calls))
    return Question(
        prompt=f"What does `{asked}` do?",
        answer=choice_among([*options.values(), updates], options[asked]),
        hint="Autograd records the forward pass, then works back through the record.",
        solution=f"""
            {options[asked].value}. In a manual loop, the forward pass is recorded and saves what
            it will need. `backward` adds gradients to `.grad`. The update runs under `no_grad`, as
            it is no part of the network. Then the gradients are zeroed.
        """,
    )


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
