"""The training loop on a GPU, and the validation pass."""

from random import Random

from lis640_grader.questions import (
    Question,
    Wrong,
    choice,
    choices,
    num,
    number,
    ordering,
    pipe_table,
    template,
)

from ...question_tools import product, total


@template
def gpu_step_order(rng: Random) -> Question:
    move, forward, loss, backward, step = steps = [
        "`x, y = x.to(device), y.to(device)`",
        "`scores = model(x)`",
        "`loss = F.cross_entropy(scores, y)`",
        "`loss.backward()`",
        "`optimizer.step()`",
    ]
    wrong = [
        Wrong(
            "update-before-backward",
            [move, forward, loss, step, backward],
            "The optimizer needs the gradients that `backward` computes.",
        ),
        Wrong(
            "data-moved-late",
            [forward, move, loss, backward, step],
            "The model is on the GPU, so its input must be there first.",
        ),
    ]
    return Question(
        prompt="The model is on the GPU, and its gradients have just been zeroed. Put the rest of "
        "one training step in order.",
        answer=ordering(steps, wrong=wrong),
        hint="Each line needs something that the line before it made.",
        solution="Move the minibatch to the model's device, compute the scores and the loss, let "
        "`backward` compute the gradients, and let the optimizer apply them.",
    )


@template
def device_mismatch(rng: Random) -> Question:
    wrong = [
        Wrong(
            "to-works-in-place",
            '`x.to("cuda")`',
            "For a tensor, `.to` returns a copy and leaves `x` where it was.",
        ),
        Wrong(
            "mode-for-device",
            "`model.train()`",
            "That sets the mode of dropout and batchnorm. It moves nothing.",
        ),
        Wrong(
            "dtype-for-device",
            "`x = x.to(torch.float32)`",
            "That changes the number type, not the device.",
        ),
    ]
    return Question(
        prompt="""
            In Colab, with a GPU runtime, you have called `model.to("cuda")`. Now `model(x)` fails,
            because the weights and the minibatch `x` are on different devices. Which line, put
            before it, is the cure?
        """,
        answer=choice('`x = x.to("cuda")`', wrong=wrong),
        hint="Modules move in place. Do tensors?",
        solution="The input must be on the model's device. A tensor's `.to` returns a new tensor, "
        "so assign the result. Move the labels too.",
    )


@template
def minibatch_memory(rng: Random) -> Question:
    n, channels, size = (
        rng.choice([10, 20, 50, 100]),
        rng.choice([16, 25, 32, 64]),
        rng.choice([50, 100, 200]),
    )
    values = n * channels * size * size
    wrong = [
        Wrong("values-for-bytes", values / 1e6, "That counts the values. Each takes 4 bytes."),
        Wrong("one-image-only", 4 * values / n / 1e6, "That is one image of the minibatch."),
        Wrong("bits-for-bytes", 32 * values / 1e6, "32 bits are 4 bytes."),
    ]
    return Question(
        prompt=f"""
            A layer's output has the shape $(N, C, H, W) = {(n, channels, size, size)}$, in 32-bit
            floats. How many megabytes of GPU memory does it take? A megabyte is 1,000,000 bytes.
        """,
        answer=number(4 * values / 1e6, decimals=1, unit="MB", wrong=wrong),
        hint="Count the values, then the bytes.",
        solution=f"""
            It has ${product(n, channels, size, size)}$ = {values:,} values of 4 bytes, so it takes
            {num(4 * values / 1e6)} MB. That grows with $N$: if the GPU runs out of memory, try a
            smaller minibatch.
        """,
    )


@template
def validation_pass(rng: Random) -> Question:
    true = [
        "Call `model.eval()` first",
        "Run it under `torch.no_grad()`",
        "Call `model.train()` before training goes on",
        "Normalise with the training set's statistics",
    ]
    wrong = [
        Wrong(
            "trains-on-validation",
            "Call `optimizer.step()` after each minibatch",
            "That would train on the validation set, which then measures nothing.",
        ),
        Wrong(
            "augments-validation",
            "Apply the random training augmentation",
            "Validation should measure the model on real images, the same each time.",
        ),
        Wrong(
            "left-in-training-mode",
            "Leave dropout switched on",
            "Dropout is for training. It would make the score lower and random.",
        ),
    ]
    return Question(
        prompt="After each epoch, you measure the validation accuracy of a CNN with dropout and "
        "batchnorm. Which of these should you do?",
        answer=choices(
            rng.sample(true, rng.randint(2, 3)), wrong=rng.sample(wrong, rng.randint(2, 3))
        ),
        hint="Validation should see the model as its users will, and change nothing in it.",
        solution="""
            `model.eval()` switches dropout off and batchnorm to its running statistics, and
            `model.train()` switches back. `no_grad` saves memory and time. The images are
            normalised like the training set's but not augmented, and no weight is updated.
        """,
    )


@template
def accuracy_over_minibatches(rng: Random) -> Question:
    sizes = [rng.choice([40, 45])] * 2
    sizes.append(100 - sum(sizes))
    correct = [rng.randrange(25, sizes[0] + 1), rng.randrange(25, sizes[0] + 1), rng.randint(2, 6)]
    shares = [100 * right / size for right, size in zip(correct, sizes, strict=True)]
    wrong = [
        Wrong(
            "mean-of-minibatch-accuracies",
            sum(shares) / 3,
            "Averaging the three accuracies gives the small minibatch too much weight.",
        ),
        Wrong("last-minibatch-only", shares[-1], "That is the last minibatch alone."),
    ]
    results = pipe_table(
        ["Minibatch", "Images", "Correct"], zip((1, 2, 3), sizes, correct, strict=True)
    )
    return Question(
        prompt=f"A validation set is run in three minibatches. What is its accuracy, in "
        f"percent?\n\n{results}",
        answer=number(sum(correct), decimals=1, unit="%", wrong=wrong),
        hint="Every image should count equally.",
        solution=f"${total(correct)} = {sum(correct)}$ of the 100 images are right, which is "
        f"{sum(correct)}%.",
    )
