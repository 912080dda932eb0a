"""The manual training loop."""

from random import Random

from lis640_grader.questions import (
    Question,
    Wrong,
    num,
    number,
    ordering,
    template,
)

from ...question_tools import choice_among, nonzero, product, tensor, total


@template
def manual_loop_order(rng: Random) -> Question:
    predict, loss, backward, update, zero = steps = [
        "Compute `prediction` from `x`, `w1` and `w2`",
        "Compute `loss` from `prediction` and `y`",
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
        "ctx.save_for_backward(tensor)": ("saving", "It keeps a tensor for computing a derivative"),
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
