import math
import time

import matplotlib.pyplot as plt
import torch
from torch import Tensor, nn

from lis640_solutions.training import evaluate_accuracy, train_cnn, train_step


def show_training_on_a_gpu() -> None:
    """Train on a GPU

    Your `train_step` and `evaluate_accuracy` teach a CNN to count the corners of noisy shapes.
    In Colab, choose **Runtime > Change runtime type > GPU** first: the cell then trains a wider
    network on 25 times as many images. The data is made on the device and stays there, because
    copying each minibatch to a GPU can take longer than learning from it.
    """
    on_gpu = torch.cuda.is_available()
    device = "cuda" if on_gpu else "cpu"
    count, width, batch_size = (32_000, 32, 256) if on_gpu else (1280, 8, 32)

    def polygons(n: int) -> list[tuple[Tensor, Tensor]]:
        labels = torch.randint(3, (n,), device=device)
        turn, size, down, right = torch.rand(4, n, 1, 1, 1, device=device)
        axis = torch.arange(20, device=device) - 8.5
        points = (axis - 2 * right) + 1j * (axis[:, None] - 2 * down)
        side = 2 * math.pi / (3 + labels[:, None, None, None])
        reach = ((points.angle() + side * turn) % side - side / 2).cos() * points.abs()
        ink = (reach < (7 + 2 * size) * (side / 2).cos()).float()
        images = 2 * ink - 1 + 0.3 * torch.randn_like(ink)
        return list(zip(images.split(batch_size), labels.split(batch_size), strict=True))

    blocks: list[nn.Module] = []
    for before, after in (1, width), (width, 2 * width):
        blocks += [nn.Conv2d(before, after, 3, padding=1), nn.BatchNorm2d(after)]
        blocks += [nn.ReLU(), nn.MaxPool2d(2)]
    cnn = nn.Sequential(*blocks, nn.Flatten(), nn.Linear(2 * width * 5 * 5, 3)).to(device)
    adam = torch.optim.Adam(cnn.parameters(), lr=0.003)
    training, validation = polygons(count), polygons(count // 5)
    started, losses, accuracies = time.perf_counter(), [], []
    for _ in range(4):
        losses += [float(train_step(cnn, adam, *batch)) for batch in training]
        accuracies.append(float(evaluate_accuracy(cnn, validation)))
    seconds = time.perf_counter() - started

    figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3), layout="constrained")
    left.plot(losses)
    left.set(xlabel="step", ylabel="training loss")
    right.plot(range(1, 5), accuracies, marker="o")
    right.set(xlabel="epoch", xticks=range(1, 5), ylabel="validation accuracy")
    where = torch.cuda.get_device_name() if on_gpu else "the CPU"
    figure.suptitle(f"{accuracies[-1]:.1%} after {seconds:.1f} s on {where}")
    plt.show()


def show_your_cnn() -> None:
    """Your CNN at work

    Your `train_cnn` learns five woven patterns like the grader's, then labels some that it has
    not seen. The title says where it trained. In Colab, choose **Runtime > Change runtime
    type > GPU**, and check that it says `cuda`.
    """
    spacings = torch.tensor([[2.4, 2.4], [2.4, 4.2], [4.2, 4.2], [4.2, 16], [16, 2.4]])

    def weaves(n: int) -> tuple[Tensor, Tensor]:
        labels = torch.randint(len(spacings), (n,))
        cycles = torch.arange(16) / spacings[labels, :, None] + torch.rand(n, 2, 1)
        down, across = (2 * math.pi * cycles).cos().unbind(1)
        images = down[:, :, None] + across[:, None, :] + 0.5 * torch.randn(n, 16, 16)
        return images[:, None] / images.std(), labels

    cnn = train_cnn([weaves(32) for _ in range(200)], len(spacings))
    images, labels = weaves(500)
    device = next(cnn.parameters()).device
    guesses = cnn(images.to(device)).argmax(dim=1).cpu()

    figure, grid = plt.subplots(2, 8, figsize=(9, 3), layout="constrained")
    for axes, image, guess, label in zip(grid.flat, images, guesses, labels, strict=False):
        axes.imshow(image[0], cmap="gray")
        axes.set_title(f"{guess}" if guess == label else f"{guess}, not {label}", size=9)
        axes.set_axis_off()
    figure.suptitle(f"{(guesses == labels).float().mean():.1%} right, trained on {device}")
    plt.show()
