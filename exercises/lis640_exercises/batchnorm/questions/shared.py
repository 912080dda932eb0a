"""What several of these modules use."""

from random import Random
from typing import TYPE_CHECKING

from ...question_tools import tensor

if TYPE_CHECKING:
    from torch import Tensor

VARIANCE_FOR_STD = r"$\sigma^2$ is the variance. Divide by its square root, the standard deviation."


def feature_batch(rng: Random) -> tuple["Tensor", int, int]:
    """Four values of one feature, with their mean and standard deviation, which are whole."""
    deviations, std = rng.choice([((-7, -1, 1, 7), 5), ((-2, -2, 2, 2), 2), ((-4, -4, 4, 4), 4)])
    mean = rng.randint(2, 9)
    return mean + tensor(rng.sample(deviations, 4)), mean, std


def normalised(
    x: "Tensor", gamma: float, beta: float, running: tuple[float, float] | None = None
) -> "Tensor":
    """One feature through batchnorm: in test mode if there are running statistics."""
    from lis640_solutions.batchnorm import batchnorm_forward

    scale, shift, mean, var = tensor([gamma, beta, *(running or (0, 1))])
    return batchnorm_forward(x[:, None], scale, shift, mean, var, running is None, eps=0)[0][:, 0]
