"""What a pooling layer outputs."""

from random import Random

from lis640_grader.questions import Question, Wrong, array, choices, num, shape, template, tex_array
from lis640_solutions.shapes import pool_output_shape

from ...question_tools import integers, output_size_working, tensor, times, total


@template
def pooled_shape(rng: Random) -> Question:
    n, channels, (height, width) = (
        rng.choice([8, 16, 32]),
        rng.choice([6, 12, 64]),
        rng.sample(range(11, 41), 2),
    )
    kernel, stride, padding = rng.choice([(2, 2, 0), (3, 2, 0), (3, 2, 1), (3, 3, 0)])
    given, window = (n, channels, height, width), (kernel, kernel)
    out = pool_output_shape(given, window, stride, padding)
    longer = (n, channels, height + stride - 1, width + stride - 1)
    wrong = [
        Wrong(
            "output-size-not-floored",
            pool_output_shape(longer, window, stride, padding),
            "A window that does not fit is dropped, so round down.",
        ),
        Wrong(
            "pools-across-channels",
            (n, channels // stride, *out[2:]),
            "Each channel is pooled by itself, so their number stays.",
        ),
        Wrong(
            "last-window-missing",
            (n, channels, out[2] - 1, out[3] - 1),
            "The quotient counts the window's moves. Add 1 for its first position.",
        ),
    ]
    return Question(
        prompt=f"""
            A batch of shape $(N, C, H, W) = {given}$ is max-pooled with a ${times(window)}$
            kernel, stride {stride} and padding {padding} on each side. Windows that do not fit are
            dropped. What is the output's shape?
        """,
        answer=shape(out, wrong=wrong),
        hint="Height and width follow the same rule as in a convolution.",
        solution=f"""
            - $N$ and $C$ stay {n} and {channels}
            - Height: ${output_size_working(height, kernel, stride, padding)}$
            - Width: ${output_size_working(width, kernel, stride, padding)}$
        """,
    )


@template
def max_pool_by_hand(rng: Random) -> Question:
    from lis640_solutions.pooling import avg_pool_forward, max_pool_forward

    x = integers(rng, -9, 9, 1, 1, 4, 4)
    out = max_pool_forward(x, (2, 2), 2)[0, 0]
    wrong = [
        Wrong(
            "not-the-maximum", avg_pool_forward(x, (2, 2), 2)[0, 0], "Those are the windows' means."
        ),
        Wrong(
            "stride-ignored",
            max_pool_forward(x, (2, 2), 1)[0, 0, :2, :2],
            "With stride 2, the window moves two cells at a time.",
        ),
        Wrong(
            "largest-magnitude",
            max_pool_forward(x.abs(), (2, 2), 2)[0, 0],
            "The maximum is the largest value, sign included.",
        ),
    ]
    return Question(
        prompt=rf"""
            Max-pool $X$ with a $2 \times 2$ kernel, stride 2 and no padding.

            $$X = {tex_array(x[0, 0])}$$
        """,
        answer=array(out, wrong=wrong),
        hint="The four windows do not overlap.",
        solution=f"""
            The top left window holds ${tex_array(x[0, 0, :2, :2].flatten())}$, of which the
            largest is ${num(out[0, 0])}$. The four windows give

            $${tex_array(out)}$$
        """,
    )


@template
def average_pool_by_hand(rng: Random) -> Question:
    from lis640_solutions.pooling import avg_pool_forward, max_pool_forward

    x = integers(rng, 0, 8, 1, 1, 3, 3)
    out = avg_pool_forward(x, (2, 2), 1)[0, 0]
    wrong = [
        Wrong(
            "max-for-average",
            max_pool_forward(x, (2, 2), 1)[0, 0],
            "Those are the windows' maxima.",
        ),
        Wrong("wrong-divisor", 4 * out, "Those are the windows' sums. Divide by their four cells."),
        Wrong("wrong-divisor", 2 * out, r"A $2 \times 2$ window has four cells, not two."),
    ]
    return Question(
        prompt=rf"""
            Average-pool $X$ with a $2 \times 2$ kernel, stride 1 and no padding.

            $$X = {tex_array(x[0, 0])}$$
        """,
        answer=array(out, decimals=2, wrong=wrong),
        hint="With stride 1 the four windows overlap, and all hold the centre.",
        solution=f"""
            The top left window gives
            $({total(x[0, 0, :2, :2].flatten())}) / 4 = {num(out[0, 0])}$. The four windows give

            $${tex_array(out)}$$
        """,
    )


@template
def max_pool_with_padding(rng: Random) -> Question:
    from lis640_solutions.pooling import max_pool_forward

    x = tensor(rng.sample(range(-9, 3), 5))
    out = max_pool_forward(x.view(1, 1, 1, 5), (3, 3), 2, 1).flatten()
    wrong = [
        Wrong(
            "padding-wins",
            [out[0].relu(), out[1], out[2].relu()],
            "You padded with zeros. In max-pooling the padding never wins.",
        )
    ]
    windows = ", ".join(f"${tex_array(window)}$" for window in (x[:2], x[1:4], x[3:]))
    return Question(
        prompt=f"""
            Max-pool the 1-D signal $x = {tex_array(x)}$ with kernel size 3, stride 2 and padding 1
            on each side. As in PyTorch, the padding counts as minus infinity.
        """,
        answer=array(out, wrong=wrong),
        hint="The first window is centred on the first value.",
        solution=f"Leaving out the padding, the windows hold {windows}. Their maxima are "
        f"${tex_array(out)}$.",
    )


@template
def pooling_facts(rng: Random) -> Question:
    true = [
        "It has no learnable parameters",
        "It keeps the number of channels",
        "It widens the receptive field of the layers after it",
        "It keeps a quarter of the values",
    ]
    wrong = [
        Wrong(
            "pooling-has-weights",
            "It learns four weights per channel",
            "The maximum is a fixed function. Nothing is learnt.",
        ),
        Wrong(
            "pools-across-channels",
            "It halves the number of channels",
            "Each channel is pooled by itself, so their number stays.",
        ),
        Wrong(
            "pooling-blocks-gradient",
            "It passes no gradient to the layers before it",
            "Each window passes its gradient on to its winner.",
        ),
        Wrong(
            "max-is-linear",
            "It is a linear function of its input",
            "Average pooling is linear. The maximum is not.",
        ),
    ]
    return Question(
        prompt=r"A $2 \times 2$ max-pooling layer with stride 2 gets an input of even height and "
        r"width. Which statements are true?",
        answer=choices(
            rng.sample(true, rng.randint(2, 3)), wrong=rng.sample(wrong, rng.randint(2, 3))
        ),
        hint="Picture what happens to one window of one channel.",
        solution="""
            In each channel it keeps the largest of every four values, so height and width halve
            and the channels stay. Later filters then span more of the image. It is non-linear, has
            no parameters, and passes gradients to the winners.
        """,
    )
