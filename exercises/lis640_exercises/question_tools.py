"""What the topics' questions share. torch is imported only when a question needs a tensor."""

from collections.abc import Iterable, Sequence
from random import Random
from typing import TYPE_CHECKING, Any

from lis640_grader.questions import Answer, Redraw, Wrong, choice, factor, num
from lis640_solutions.shapes import conv_output_size

if TYPE_CHECKING:
    from torch import Tensor


def tensor(values: Any) -> "Tensor":
    import torch

    return torch.tensor(values, dtype=torch.float64)


def integers(rng: Random, low: int, high: int, *shape: int) -> "Tensor":
    """A float tensor of whole numbers from low to high, both included."""
    import torch

    return tensor([rng.randint(low, high) for _ in range(torch.Size(shape).numel())]).view(shape)


def nonzero(rng: Random, limit: int) -> int:
    """A whole number of either sign, from 1 to `limit` in size."""
    return rng.choice([-1, 1]) * rng.randint(1, limit)


def choice_among(options: Iterable[Wrong], right: Wrong) -> Answer:
    """For options that take turns at being right. An option's explanation says what it does."""
    return choice(right.value, wrong=[option for option in options if option != right])


def visible(right: Any, wrong: Iterable[Wrong]) -> list[Wrong]:
    """The misconceptions that change the answer, where the numbers are not ours to draw again."""
    by_value: dict[Any, Wrong] = {}
    for known in wrong:
        by_value.setdefault(known.value, known)
    return [known for value, known in by_value.items() if value != right]


def require_steady(exact: float, worked: Iterable[float], decimals: int) -> None:
    """Draws again unless each result `worked` from rounded steps rounds as the exact one does."""
    if any(abs(value - round(exact, decimals)) > 0.49 * 10**-decimals for value in worked):
        raise Redraw("Rounding a step changes the answer.")


def times(sizes: Iterable[object]) -> str:
    """A shape, in LaTeX."""
    return r" \times ".join(map(str, sizes))


def product(*factors: Any) -> str:
    return r" \cdot ".join(map(factor, factors))


def total(terms: Iterable[Any]) -> str:
    """A sum, in LaTeX, with minus signs in place of added negative numbers."""
    return " + ".join(map(num, terms)).replace("+ -", "- ")


def dot(left: Iterable[Any], right: Iterable[Any]) -> str:
    """A dot product written out, in LaTeX."""
    return " + ".join(product(a, b) for a, b in zip(left, right, strict=True))


def squares(values: Iterable[Any]) -> str:
    return " + ".join(f"{factor(value)}^2" for value in values)


def bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def point(coordinates: Sequence[Any]) -> str:
    return f"({', '.join(map(num, coordinates))})"


def output_size_working(size: int, kernel: int, stride: int, padding: int = 0) -> str:
    """The output size of a convolution or a pooling, worked out in LaTeX."""
    padded = rf" + 2 \cdot {padding}" if padding else ""
    out = conv_output_size(size, kernel, stride, padding)
    return rf"\lfloor ({size} - {kernel}{padded}) / {stride} \rfloor + 1 = {out}"
