"""Cells that race a student's own optimizers."""

import matplotlib.pyplot as plt
import torch

from lis640_solutions.optimizers import adam_step, momentum_step, rmsprop_step, sgd_step


def show_race() -> None:
    """A race down a ravine

    This loss is 50 times as steep across the valley as along it. Your SGD bounces between the
    walls and crawls forwards. The others each have a trick. Change the learning rates: who wins?
    """
    steepness, start = torch.tensor([1.0, 50.0]), torch.tensor([-9.0, 1.2])
    paths = {name: [start] for name in ["SGD", "momentum", "RMSProp", "Adam"]}
    velocity, squares, m, v = torch.zeros(4, 2)
    for step in range(1, 41):
        here = [path[-1].clone() for path in paths.values()]
        slopes = [steepness * point for point in here]
        here[0] = sgd_step(here[0], slopes[0], 0.038)
        here[1], velocity = momentum_step(here[1], slopes[1], velocity, 0.02, 0.75)
        here[2], squares = rmsprop_step(here[2], slopes[2], squares, 0.3, 0.9)
        here[3], m, v = adam_step(here[3], slopes[3], m, v, step, 0.4, 0.7)
        for path, point in zip(paths.values(), here, strict=True):
            path.append(point)
    along, across = torch.linspace(-10, 2, 80), torch.linspace(-1.5, 1.5, 80)
    height = (along**2 + 50 * across.view(80, 1) ** 2).sqrt()
    _, axes = plt.subplots(2, 2, figsize=(11, 5), layout="constrained")
    for number, (ax, name) in enumerate(zip(axes.flat, paths, strict=True)):
        ax.contourf(along, across, height, 14, cmap="Greys", alpha=0.4)
        ax.plot(*torch.stack(paths[name]).T, ".-", color=f"C{number}")
        ax.plot(0, 0, "k*", markersize=12)
        title = f"{name}: {paths[name][-1].norm():.2f} from the goal after 40 steps"
        ax.set(title=title, xticks=[], yticks=[], xlim=(-10, 2), ylim=(-1.5, 1.5))
    plt.show()
