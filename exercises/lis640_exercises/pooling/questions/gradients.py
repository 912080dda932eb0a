"""Gradients that flow back through pooling."""

from random import Random

from lis640_grader.questions import Question, Wrong, array, template, tex_array

from ...question_tools import nonzero, tensor


@template
def max_pool_gradient(rng: Random) -> Question:
    from lis640_solutions.pooling import avg_pool_backward, max_pool_backward

    x, upstream = tensor(rng.sample(range(2, 10), 4)), tensor(rng.sample(range(1, 7), 3))
    g, image = upstream.view(1, 1, 1, 3), x.view(1, 1, 1, 4)
    dx = max_pool_backward(g, image, (1, 2), 1).flatten()
    winners, overwritten = [at + int(x[at : at + 2].argmax()) for at in range(3)], x.new_zeros(4)
    for winner, gradient in zip(winners, upstream, strict=True):
        overwritten[winner] = gradient
    wrong = [
        Wrong(
            "assigns-instead-of-accumulating",
            overwritten,
            "An input that wins two windows gets the sum of both gradients.",
        ),
        Wrong(
            "not-the-maximum",
            avg_pool_backward(g, image, (1, 2), 1).flatten(),
            "Sharing the gradient is average pooling. Here the winner takes it all.",
        ),
        Wrong(
            "output-used-as-slope",
            dx * x,
            "The maximum has slope 1 for its winner. The value itself is no factor.",
        ),
    ]
    return Question(
        prompt=rf"""
            The 1-D signal $x = {tex_array(x)}$ is max-pooled with kernel size 2, stride 1 and no
            padding. The upstream gradient is $\partial L / \partial y = {tex_array(upstream)}$.

            What is $\partial L / \partial x$?
        """,
        answer=array(dx, wrong=wrong),
        hint="Find each window's winner. One input may win twice.",
        solution=f"""
            The three windows are won by the values ${tex_array(x[winners])}$. Each passes its
            gradient to its winner, and a double winner adds both: ${tex_array(dx)}$.
        """,
    )


@template
def average_pool_gradient(rng: Random) -> Question:
    from lis640_solutions.pooling import avg_pool_backward, max_pool_backward

    x, upstream = (
        tensor(rng.sample(range(1, 10), 8)).view(1, 1, 2, 4),
        4 * tensor([nonzero(rng, 5), nonzero(rng, 5)]),
    )
    g = upstream.view(1, 1, 1, 2)
    dx = avg_pool_backward(g, x, (2, 2), 2)[0, 0]
    wrong = [
        Wrong(
            "wrong-divisor",
            4 * dx,
            "Each cell makes up a quarter of its window's mean, so it gets a quarter.",
        ),
        Wrong("wrong-divisor", 2 * dx, r"A $2 \times 2$ window has four cells, not two."),
        Wrong(
            "max-for-average",
            max_pool_backward(g, x, (2, 2), 2)[0, 0],
            "That is max-pooling. In a mean, every cell counts.",
        ),
    ]
    return Question(
        prompt=rf"""
            $X$ is average-pooled with a $2 \times 2$ kernel, stride 2 and no padding.

            $$X = {tex_array(x[0, 0])}$$

            The upstream gradient is $\partial L / \partial y = {tex_array(upstream)}$. What is
            $\partial L / \partial X$?
        """,
        answer=array(dx, wrong=wrong),
        hint="How much does a window's mean change when one of its cells grows by 1?",
        solution=f"""
            Each window shares its gradient equally among its four cells, whatever their values:

            $${tex_array(dx)}$$
        """,
    )
