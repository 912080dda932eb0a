"""What each augmentation does, and when to use it."""

from random import Random

from lis640_grader.questions import (
    Question,
    Wrong,
    choice,
    choices,
    number,
    shape,
    table,
    template,
)

from ...question_tools import product, times


@template
def cutout_result(rng: Random) -> Question:
    size, patch = rng.choice([28, 32, 64, 96]), rng.choice([6, 8, 10, 12, 16])
    out = shape(
        (3, size, size),
        wrong=[
            Wrong(
                "crops",
                (3, patch, patch),
                "Cutout is not a crop. It masks a patch and keeps the image's shape.",
            ),
            Wrong(
                "cutout-shrinks",
                (3, size - patch, size - patch),
                "Nothing is removed. The patch is set to 0 where it is.",
            ),
        ],
    )
    masked = number(
        3 * patch * patch,
        wrong=[
            Wrong("channels-differ", patch * patch, "The patch is masked in all three channels."),
            Wrong(
                "keeps-the-patch",
                3 * (size * size - patch * patch),
                "The patch is what is masked. The rest stays.",
            ),
        ],
    )
    return Question(
        prompt=f"""
            Cutout is applied to an image of shape $(C, H, W) = {(3, size, size)}$, with one
            ${times((patch, patch))}$ patch that lies wholly inside it.
        """,
        answer=table(
            ["Quantity", "Answer"],
            [("Shape of the result", out), ("Values set to 0, in all channels", masked)],
        ),
        hint="The result must fit into the same batch as the other images.",
        solution=f"Cutout masks the patch and keeps the shape, ${times((3, size, size))}$. It "
        f"zeroes ${product(3, patch, patch)} = {3 * patch * patch}$ values.",
    )


@template
def geometric_or_photometric(rng: Random) -> Question:
    kinds = {
        "geometric": ["Translation", "Rotation", "Horizontal flip"],
        "photometric": ["Brightness change", "Contrast change", "Colour shift"],
    }
    does = {"geometric": "moves pixels", "photometric": "changes the pixels' values and moves none"}
    asked, other = rng.sample(list(kinds), 2)
    wrong = [
        Wrong(
            f"{name.lower().replace(' ', '-')}-as-{asked}",
            name,
            f"{name} is {other}: it {does[other]}.",
        )
        for name in rng.sample(kinds[other], rng.randint(2, 3))
    ]
    return Question(
        prompt=f"Which of these are **{asked}** distortions?",
        answer=choices(rng.sample(kinds[asked], rng.randint(2, 3)), wrong=wrong),
        hint="Does it change where things are, or how they are lit?",
        solution=f"A {asked} distortion {does[asked]}: {', '.join(kinds[asked]).lower()}. A "
        f"{other} one {does[other]}.",
    )


@template
def label_changing_augmentation(rng: Random) -> Question:
    task, harmful, why = rng.choice(
        [
            ("handwritten digits", "Rotating by 180 degrees", "a 6 becomes a 9"),
            ("the letters b, d, p and q", "Flipping left to right", "the letter b becomes d"),
            ("turn-left and turn-right signs", "Flipping left to right", "left becomes right"),
            ("ripe and unripe tomatoes", "Swapping red and green", "ripe looks unripe"),
        ]
    )
    wrong = [
        Wrong(
            "shift-changes-label",
            "Shifting by two pixels",
            "A slightly shifted picture shows the same thing.",
        ),
        Wrong(
            "brightness-changes-label",
            "Brightening by a tenth",
            "A slightly brighter picture shows the same thing.",
        ),
        Wrong(
            "tilt-changes-label",
            "Rotating by up to 5 degrees",
            "A slightly tilted picture shows the same thing.",
        ),
    ]
    return Question(
        prompt=f"You train a classifier of {task}. Which augmentation should you **not** use?",
        answer=choice(harmful, wrong=wrong),
        hint="An augmented image keeps its old label. Is that label still true?",
        solution=f"{harmful}: {why}, while the label stays the same. An augmentation must leave "
        f"the "
        f"right answer as it was.",
    )


@template
def when_to_augment(rng: Random) -> Question:
    wrong = [
        Wrong(
            "augments-once",
            "To training images, once, in place of the originals",
            "The network would see the same images in every epoch, and could memorise them.",
        ),
        Wrong(
            "augments-validation",
            "To validation images, afresh in every epoch",
            "Validation should measure the model on real images, the same each time.",
        ),
        Wrong(
            "augments-before-split",
            "To all images, making copies before the split",
            "Copies of one image would land in different sets, and inflate the scores.",
        ),
    ]
    return Question(
        prompt="How is random augmentation normally applied, to reduce overfitting?",
        answer=choice("To training images, afresh in every epoch", wrong=wrong),
        hint="The aim is that the network never sees quite the same image twice.",
        solution="Each training image gets a new random distortion whenever it is loaded. "
        "Validation and test images are left as they are.",
    )
