"""What the convolution and pooling exercises share: traits and mistakes.

Students write these layers with loops, and go wrong in ways that the vectorised reference cannot.
So those mistakes are edits of the right, loop-written layers in `sliding_loops`.
"""

from collections.abc import Callable, Mapping
from typing import Any

from lis640_grader import Exercise

Edits = Mapping[str, str]

OBLONG_IMAGE = "the image is not square"
OBLONG_KERNEL = "the kernel is not square"
OBLONG = "the image or the kernel is not square"
LEFTOVER = "the stride does not divide evenly"
OVERLAP = "windows overlap"
UNPADDED = "padding = 0"  # an edge for a backward pass, which cuts the padding off

CROP = "padding : padding + height, padding : padding + width"
NEGATIVE_CROP = {CROP: "padding:-padding, padding:-padding"}
_ROUNDED = {
    "return kh, kw, out_height, out_width": "return kh, kw, round(out_height), round(out_width)"
}
_ROWS, _COLUMNS = (f"({n} + 2 * padding) % stride" for n in ("height - kh", "width - kw"))
_LEFTOVERS = (_ROWS, f"{_ROWS} or {_COLUMNS}")

MIXED_UP = (
    "height-width-mixed-up",
    "Height and width are mixed up somewhere. Axis 2 is the height and axis 3 the width, of the "
    "image and of the kernel alike, and each needs its own size, loop and slice.",
)
NOT_FLOORED = (
    "output-size-not-floored",
    "The output size must be a whole number, rounded down. A window that does not fit is dropped, "
    "so the stride need not divide evenly.",
)
PADDING_SLICE = (
    "padding-slice",
    "It breaks when the padding is 0. A slice from p to -p does that: -0 is 0, so the slice is "
    "empty. Count the end of the slice from the front.",
)
PADDING_ASSUMED = (
    "padding-assumed",
    "The code assumes one amount of padding, such as 1, or what keeps the size. Use the argument "
    "padding everywhere: it may be 0, 1, 2 or more.",
)
PADDING_ONE_SIDED = (
    "padding-one-sided",
    "The padding counts on one side only. It is added on both sides of each axis.",
)
OVERWRITES = (
    "assigns-instead-of-accumulating",
    "Where windows overlap, a later window overwrites an earlier one's gradient. An input that "
    "several windows use gets the sum of their gradients.",
)


def traits(kernel_of: Callable[[Any], Any]) -> dict[str, Callable[[Any], object]]:
    def room(case: Any) -> list[tuple[int, int]]:
        """For each axis, the kernel's length and how far it can slide."""
        pairs = zip(kernel_of(case), case.x.shape[2:], strict=True)
        return [(kernel, size + 2 * case.padding - kernel) for kernel, size in pairs]

    return {
        OBLONG_IMAGE: lambda c: _is_oblong(c.x.shape),
        OBLONG_KERNEL: lambda c: _is_oblong(kernel_of(c)),
        OBLONG: lambda c: _is_oblong(c.x.shape) or _is_oblong(kernel_of(c)),
        LEFTOVER: lambda c: any(slide % c.stride for _, slide in room(c)),
        OVERLAP: lambda c: any(slide >= c.stride < kernel for kernel, slide in room(c)),
        "there is more than one image": lambda c: len(c.x) > 1,
        "there is more than one channel": lambda c: c.x.shape[1] > 1,
    }


def _is_oblong(shape: Any) -> bool:
    return bool(shape[-2] != shape[-1])


def _loops_over(height: str, width: str) -> Edits:
    """Loops that step through the input by the stride, up to these bounds."""
    return {
        "range(out_height)": f"range(len(range(0, {height}, stride)))",
        "range(out_width)": f"range(len(range(0, {width}, stride)))",
    }


class LoopSlips:
    """Declares an exercise's mistakes as edits of its loop-written form."""

    def __init__(self, exercise: Exercise, loops: Callable[..., Any]) -> None:
        self.exercise, self.loops = exercise, loops

    def add(self, id: str, hint: str, *forms: Edits) -> None:
        self.exercise.slip(id, hint, *forms, of=self.loops)

    def add_for_any_pass(self, uncropped: Edits) -> None:
        for trait in (OBLONG_IMAGE, OBLONG_KERNEL, OBLONG):
            self.exercise.symptom(*MIXED_UP, when=trait)
        self.exercise.symptom(*PADDING_SLICE, when=UNPADDED)
        self.add(
            *MIXED_UP,
            {"height, width = x.shape": "width, height = x.shape"},
            {"out_width = (width": "out_width = (height"},
            {"kh, kw = kernel": "kh = kw = kernel[0]"},
            {"kh, kw = kernel": "kh = kw = kernel[1]"},
            {"- kw + 2": "- kh + 2"},
            {"left + kw": "left + kh"},
            {"kh, kw = kernel": "kw, kh = kernel"},
            {"i * stride, j * stride": "j * stride, i * stride"},
        )
        self.add(
            "stride-ignored",
            "The windows move one pixel at a time. Each step of the output moves the window by "
            "the stride.",
            {"i * stride, j * stride": "i, j"},
        )
        self.add(
            "last-window-missing",
            "The last row and column of windows are missing. A window that can slide k times has "
            "k + 1 places.",
            {"// stride + 1": "// stride"},
            {"range(out_height)": "range(out_height - 1)", "(out_width)": "(out_width - 1)"},
            _loops_over("x.shape[2] + 2 * padding - kh", "x.shape[3] + 2 * padding - kw"),
        )
        self.add(
            "loop-overrun",
            "The loops run past the last window that fits. Loop over the places of the output, and "
            "work out each window's corner from them.",
            _loops_over("x.shape[2] + 2 * padding", "x.shape[3] + 2 * padding"),
            {"range(out_height)": "range(out_height + 1)"},
        )
        self.add(*PADDING_ONE_SIDED, {"+ 2 * padding) //": "+ padding) //"})
        self.add(
            "padding-ignored",
            "The padding is left out of the image or of the output size. Both need it.",
            {"[padding] * 4": "[0] * 4", "+ 2 * padding) //": ") //", **uncropped},
            {"+ 2 * padding) //": ") //"},
        )

    def add_for_forward(self) -> None:
        self.add_for_any_pass(uncropped={})
        self.exercise.symptom(*NOT_FLOORED, when=LEFTOVER)
        self.add(*PADDING_ONE_SIDED, {"[padding] * 4": "[0, 2 * padding] * 2"})
        self.add(
            *NOT_FLOORED,
            {"// stride + 1": "/ stride + 1"},
            {"// stride + 1": "/ stride + 1", "torch.zeros(*size)": "torch.zeros(size)"},
            {"// stride + 1": "/ stride + 1", "torch.zeros(*size)": "range(out_height)"},
            {"+ 2 * padding) // stride": "+ 2 * padding + stride - 1) // stride"},
            {"// stride + 1": "/ stride + 1", "torch.zeros(*size)": "x.view(*size)"},
            {"// stride + 1": "/ stride + 1", **_ROUNDED},
            *({"    return kh": f"    assert not ({rest})\n    return kh"} for rest in _LEFTOVERS),
        )
        self.add(*MIXED_UP, {"return out": "return out.reshape(out.mT.shape)"})

    def add_for_backward(self) -> None:
        self.add_for_any_pass(uncropped={CROP: ":, :"})
        self.exercise.symptom(*OVERWRITES, when=OVERLAP)
        self.add(*OVERWRITES, {"dpadded[window] +=": "dpadded[window] ="})
        self.add(*PADDING_SLICE, NEGATIVE_CROP)
        self.add(*PADDING_ASSUMED, {CROP: "1:-1, 1:-1"}, {CROP: "1 : 1 + height, 1 : 1 + width"})
        self.add(
            "padding-not-removed",
            "dx still holds the padding, or is cut from the wrong place. The image starts "
            "`padding` rows down and `padding` columns in.",
            {CROP: ":, :"},
            {CROP: ":height, :width"},
        )
