"""Labelled cases, and the seeded numbers to fill them with."""

import hashlib
import math
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

T = TypeVar("T")
Floats = NDArray[np.float64]


class Case:
    """One call: a label for the student, and the arguments by position or keyword.

    Arguments are arrays, numbers, strings, dtypes, and tuples, lists or dicts of them. `hidden`
    holds keyword arguments for the exercise's `measure`, which student code never sees.
    """

    def __init__(
        self, label: str, /, *args: Any, hidden: Mapping[str, Any] | None = None, **keywords: Any
    ) -> None:
        self.label = label
        self.args = args
        self.keywords = keywords
        self.hidden = dict(hidden or {})


class Draw:
    """Seeded random numbers, as NumPy arrays; a torch exercise receives them as tensors.

    Every float is exact in float32, so code that casts still sees the same problem.
    """

    def __init__(self, *seed: object) -> None:
        # Hashed, so that the cases reveal nothing of the seed or of other exercises' cases.
        digest = hashlib.sha256(repr(seed).encode()).digest()
        self.generator = np.random.default_rng(int.from_bytes(digest))

    def normal(self, *shape: int, mean: ArrayLike = 0.0, std: ArrayLike = 1.0) -> Floats:
        return _exact(np.add(mean, np.multiply(std, self.generator.standard_normal(shape))))

    def uniform(self, *shape: int, low: float = 0.0, high: float = 1.0) -> Floats:
        return _exact(self.generator.uniform(low, high, shape))

    def signed(self, *shape: int, low: float = 0.1, high: float = 2.0) -> Floats:
        """Sizes from `low` to `high`, half of them negative: clear of a kink at zero."""
        signs = self.generator.permutation(math.prod(shape)) + self.integer(0, 1)
        return self.uniform(*shape, low=low, high=high) * (-1.0) ** signs.reshape(shape)

    def distinct(self, *shape: int, low: float = -2.0, high: float = 2.0) -> Floats:
        """Values spread evenly from `low` to `high`, jittered and shuffled: clear of ties."""
        count = math.prod(shape)
        places = self.generator.permutation(count) + self.generator.uniform(0.25, 0.75, count)
        return _exact(low + (high - low) * places.reshape(shape) / count)

    def integers(self, *shape: int, low: int = 0, high: int) -> NDArray[np.int64]:
        """Whole numbers from `low` to `high`, both included."""
        return self.generator.integers(low, high, shape, endpoint=True)

    def integer(self, low: int, high: int) -> int:
        return int(self.integers(low=low, high=high))

    def number(self, low: float, high: float) -> float:
        """A Python float of two significant digits, for a setting such as a learning rate."""
        return float(f"{self.generator.uniform(low, high):.2g}")

    def choice(self, options: Sequence[T]) -> T:
        return options[self.integer(0, len(options) - 1)]


def _exact(values: ArrayLike) -> Floats:
    return np.asarray(values, dtype=np.float32).astype(np.float64)
