"""Geometric and photometric distortions, worked by hand."""

from random import Random

from lis640_grader.questions import (
    Question,
    Redraw,
    Wrong,
    array,
    num,
    template,
    tex_array,
)

from ...question_tools import tensor


@template
def flip_by_hand(rng: Random) -> Question:
    from lis640_solutions.augmentation import horizontal_flip

    x = tensor(rng.sample(range(1, 10), 6)).view(2, 3)
    out = horizontal_flip(x[None, None], tensor([1]).bool())[0, 0]
    wrong = [
        Wrong(
            "flips-wrong-axis",
            x.flip(0),
            "That swaps top and bottom. A horizontal flip swaps left and right.",
        ),
        Wrong(
            "flips-both-axes", x.flip(0, 1), "That is a half turn. The rows stay where they are."
        ),
    ]
    return Question(
        prompt=f"Flip this image horizontally.\n\n$$X = {tex_array(x)}$$",
        answer=array(out, wrong=wrong),
        hint="It is what you would see in a mirror on the wall.",
        solution=f"Left and right swap, so each row is reversed:\n\n$${tex_array(out)}$$",
    )


@template
def translate_by_hand(rng: Random) -> Question:
    from lis640_solutions.augmentation import translate

    x = tensor(rng.sample(range(1, 10), 9)).view(3, 3)
    down, right = rng.choice([-1, 1]), rng.choice([-1, 1])
    rows, columns = tensor([[down], [right]]).long()
    out = translate(x[None, None], rows, columns)[0, 0]
    vertical, sideways = "down" if down > 0 else "up", "right" if right > 0 else "left"
    wrong = [
        Wrong(
            "wraps-around",
            x.roll((down, right), (0, 1)),
            "Pixels that leave the image are lost. They do not come back on the other side.",
        ),
        Wrong(
            "moves-the-opposite-way",
            translate(x[None, None], -rows, -columns)[0, 0],
            "You moved the picture the opposite way.",
        ),
    ]
    return Question(
        prompt=f"""
            Translate the picture one pixel {vertical} and one pixel {sideways}. Keep its size, and
            fill the gaps with 0.

            $$X = {tex_array(x)}$$
        """,
        answer=array(out, wrong=wrong),
        hint="Move the centre pixel first, and let the others follow.",
        solution=f"""
            The centre, {num(x[1, 1])}, goes {vertical} and {sideways} into the corner. One row and
            one column fall off, and zeros come in opposite them:

            $${tex_array(out)}$$
        """,
    )


@template
def rotate_by_hand(rng: Random) -> Question:
    from lis640_solutions.augmentation import rotate

    x = tensor(rng.sample(range(1, 10), 9)).view(3, 3)
    degrees, direction, side = rng.choice(
        [
            (90, "counter-clockwise", "left column, read upwards"),
            (-90, "clockwise", "right column, read downwards"),
        ]
    )
    out, opposite = rotate(x.expand(2, 1, 3, 3), tensor([degrees, -degrees]))[:, 0].round()
    wrong = [
        Wrong("wrong-direction", opposite, "You turned it the other way."),
        Wrong("transposed", x.T, "That is the transpose, which mirrors the image in its diagonal."),
    ]
    return Question(
        prompt=f"Rotate this image by 90 degrees {direction}, about its "
        f"centre.\n\n$$X = {tex_array(x)}$$",
        answer=array(out, wrong=wrong),
        hint="Where does the top row end up?",
        solution=f"The top row becomes the {side}:\n\n$${tex_array(out)}$$",
    )


@template
def brightness_by_hand(rng: Random) -> Question:
    from lis640_solutions.augmentation import adjust_brightness

    x, scale = tensor(rng.sample(range(1, 10), 4)) / 10, rng.choice([1.2, 1.5, 2])
    out = adjust_brightness(x.view(1, 1, 1, 4), tensor([scale])).flatten()
    wrong = [
        Wrong("not-clipped", scale * x, "No pixel can be brighter than 1."),
        Wrong("adds-the-factor", (x + scale - 1).clamp(0, 1), "A factor multiplies the values."),
    ]
    return Question(
        prompt=f"""
            A grey image has the pixels $x = {tex_array(x)}$, where 0 is black and 1 is white.
            Scale its brightness by the factor {scale}, and clip the result to the valid range.
        """,
        answer=array(out, decimals=2, wrong=wrong),
        hint="Black stays black. What happens to values that pass white?",
        solution=f"Multiplying gives ${tex_array(scale * x)}$, and clipping to $[0, 1]$ gives "
        f"${tex_array(out)}$.",
    )


@template
def contrast_by_hand(rng: Random) -> Question:
    from lis640_solutions.augmentation import adjust_contrast

    tenths, scale = rng.sample(range(1, 10), 4), rng.choice([0.5, 1.5, 2])
    if sum(tenths) % 4:
        raise Redraw
    x = tensor(tenths) / 10
    out = adjust_contrast(x.view(1, 1, 1, 4), tensor([scale])).flatten()
    wrong = [
        Wrong(
            "brightness-for-contrast",
            (scale * x).clamp(0, 1),
            "That changes the brightness. Contrast scales the distances from the mean.",
        ),
        Wrong(
            "wrong-mean",
            (0.5 + scale * (x - 0.5)).clamp(0, 1),
            "Stretch about the image's own mean, not about 0.5.",
        ),
    ]
    return Question(
        prompt=f"""
            A grey image has the pixels $x = {tex_array(x)}$. Scale its contrast by the factor
            {scale}, about its own mean, and clip the result to $[0, 1]$.
        """,
        answer=array(out, decimals=2, wrong=wrong),
        hint="The mean stays where it is, and every pixel's distance from it is scaled.",
        solution=f"""
            The mean is {num(x.mean())}, and the distances from it are ${tex_array(x - x.mean())}$.
            Multiply them by {scale}, add the mean back and clip: ${tex_array(out)}$.
        """,
    )
