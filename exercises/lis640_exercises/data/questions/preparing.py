"""Splitting data and normalising it."""

from random import Random

from lis640_grader.questions import (
    Question,
    Wrong,
    array,
    num,
    number,
    ordering,
    table,
    template,
    tex_array,
)

from ...question_tools import choice_among, integers, squares, tensor, times, total


@template
def workflow_order(rng: Random) -> Question:
    collect, split, normalise, train, tune, test = steps = [
        "Collect and label the data",
        "Split the data into three sets",
        "Normalise with the training set's statistics",
        "Train a first model",
        "Tune the hyper-parameters",
        "Measure accuracy on the test set",
    ]
    wrong = [
        Wrong(
            "normalises-before-split",
            [collect, normalise, split, train, tune, test],
            "There is no training set to measure until the data is split.",
        ),
        Wrong(
            "tunes-on-test",
            [collect, split, normalise, train, test, tune],
            "Tuning after the test lets the test set steer your choices. Use it last.",
        ),
    ]
    return Question(
        prompt="Put the steps of a machine-learning project in order.",
        answer=ordering(steps, wrong=wrong),
        hint="Nothing about the test set may influence any choice that you make.",
        solution="""
            Collect the data and split it. Normalise all three sets with statistics of the training
            set alone. Train, then tune on the validation set. The test set is used once, at the
            very end.
        """,
    )


@template
def split_sizes(rng: Random) -> Question:
    n = 200 * rng.randint(6, 300)
    shares = rng.choice([(70, 15, 15), (80, 10, 10)])
    train, val, test = (n * share // 100 for share in shares)
    of_rest = Wrong(
        "fraction-of-the-rest",
        (n - train) * shares[1] // 100,
        "Each percentage is of the whole data set, not of what is left.",
    )
    rows = [
        ("Training", number(train)),
        ("Validation", number(val, wrong=[of_rest])),
        ("Test", number(test, wrong=[of_rest])),
    ]
    return Question(
        prompt=f"A data set of {n:,} images is split {shares[0]}/{shares[1]}/{shares[2]}. How "
        f"many images does each set get?",
        answer=table(["Set", "Images"], rows),
        hint="The three numbers are percentages of the whole, and no image is in two sets.",
        solution=f"""
            Training gets {shares[0]}% of {n:,}, which is {train:,}. Validation and test each get
            {shares[1]}%, which is {val:,}.
        """,
    )


@template
def split_purpose(rng: Random) -> Question:
    train, val, test, _ = sets = [
        Wrong(
            "uses-training-set",
            "The training set",
            "The training set fits the model, so scores on it are too optimistic.",
        ),
        Wrong(
            "uses-validation-set",
            "The validation set",
            "The validation set compares settings. It fits nothing, and the winner's score on it "
            "is a little too optimistic.",
        ),
        Wrong(
            "uses-test-set",
            "The test set",
            "The test set is used once, for the final report, and must steer nothing.",
        ),
        Wrong(
            "uses-all-data",
            "All three together",
            "Pooling the sets lets held-out data leak into the model.",
        ),
    ]
    job, right = rng.choice(
        [
            ("compute the gradients that update the weights", train),
            ("compute the mean and standard deviation for normalisation", train),
            ("choose the learning rate", val),
            ("decide after which epoch to stop training", val),
            ("choose between a 3-layer and a 5-layer network", val),
            ("estimate how the finished, tuned model will do on new data", test),
        ]
    )
    return Question(
        prompt=f"Which part of the data should you use to {job}?",
        answer=choice_among(sets, right),
        hint="Is this fitting the model, choosing between models, or reporting on the final one?",
        solution=f"""
            {right.value}. Whatever is fitted to data (weights, normalisation statistics) comes
            from the training set. Choices between models are made on the validation set. The test
            set is kept for one final estimate.
        """,
    )


@template
def channel_mean_and_std(rng: Random) -> Question:
    from lis640_solutions.data import channel_statistics

    # Deviations that add up to 0 keep the mean whole.
    deviations = rng.choice(
        [(-7, -1, 1, 7), (-5, -1, 3, 3), (-3, -3, 1, 5), (-3, -1, 1, 3), (-4, 0, 2, 2)]
    )
    images = (rng.randint(7, 20) + tensor(rng.sample(deviations, 4))).view(2, 1, 1, 2)
    mean, std = map(float, channel_statistics(images))
    values = images.flatten()
    wrong = [
        Wrong(
            "variance-for-std",
            [mean, std**2],
            r"That is the variance $\sigma^2$. The standard deviation is its square root.",
        ),
        Wrong(
            "divides-by-n-minus-1",
            [mean, values.std()],
            "You divided by 3. This question divides by the number of values, 4.",
        ),
        Wrong(
            "mean-of-image-stds",
            [mean, images.std(dim=3, correction=0).mean()],
            "You averaged each image's own deviation. Take all the pixels at once.",
        ),
    ]
    return Question(
        prompt=f"""
            A tiny training set has two images of two pixels each. Their red channels are
            ${tex_array(values[:2])}$ and ${tex_array(values[2:])}$.

            Give the red channel's mean and standard deviation, in that order. For the variance,
            divide by the number of values.
        """,
        answer=array([mean, std], decimals=2, wrong=wrong),
        hint="Pool the channel's values from all images, then treat them as one list.",
        solution=rf"""
            The mean is $({total(values)}) / 4 = {num(mean)}$.

            The variance is $({squares(values - mean)}) / 4 = {num(std**2)}$, and the standard
            deviation is its square root, ${num(std, 2)}$.
        """,
    )


@template
def channel_statistics_count(rng: Random) -> Question:
    n, channels, size = rng.choice([50, 100, 200, 500]), rng.choice([3, 4]), rng.choice([8, 10, 20])
    wrong = [
        Wrong(
            "statistics-over-wrong-axes",
            size * size,
            "That is one image's channel. The mean runs over all the images too.",
        ),
        Wrong(
            "statistics-over-wrong-axes",
            n,
            "That gives a mean for each pixel. A channel's mean covers all positions too.",
        ),
        Wrong(
            "statistics-over-wrong-axes",
            n * channels * size * size,
            "That mixes the channels. Each has a mean of its own.",
        ),
    ]
    return Question(
        prompt=f"""
            A training set has shape $(N, C, H, W) = {(n, channels, size, size)}$. You compute one
            mean per channel. How many values are averaged in each mean?
        """,
        answer=number(n * size * size, wrong=wrong),
        hint="Average over every axis but one.",
        solution=f"Every axis but $C$ is averaged: ${times((n, size, size))} = {n * size * size}$ "
        f"values.",
    )


@template
def normalised_pixel(rng: Random) -> Question:
    from lis640_solutions.data import normalize_images

    pixel, mean = integers(rng, 0, 10, 3) / 10, integers(rng, 3, 6, 3) / 10
    std = tensor([rng.choice([0.1, 0.2, 0.25, 0.5]) for _ in range(3)])
    out = normalize_images(pixel.view(1, 3, 1, 1), mean, std).flatten()
    wrong = [
        Wrong(
            "std-taken-for-variance",
            out / std,
            "Divide by the standard deviation, not by its square.",
        ),
        Wrong(
            "divides-before-subtracting",
            pixel / std - mean,
            "Subtract the mean first, then divide.",
        ),
        Wrong(
            "no-scaling",
            pixel - mean,
            "That centres the values. They must also be divided by the deviation.",
        ),
    ]
    return Question(
        prompt=rf"""
            The training set's channels have means $\mu = {tex_array(mean)}$ and standard
            deviations $\sigma = {tex_array(std)}$.

            Normalise the RGB pixel $x = {tex_array(pixel)}$ of a test image.
        """,
        answer=array(out, decimals=2, wrong=wrong),
        hint="Each channel is shifted and scaled so that the training set has mean 0 and "
        "deviation 1.",
        solution=rf"""
            Test images use the training set's statistics too. Subtracting gives
            $x - \mu = {tex_array(pixel - mean)}$, and dividing each channel by its $\sigma$ gives
            ${tex_array(out)}$.
        """,
    )
