"""The one place where an exercise is declared: reference, cases, bans, mistakes and variants."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypedDict, TypeVar, Unpack

from ..errors import AuthoringError
from ..sandbox import Limits
from .cases import Case, Draw
from .editing import edited

Code = Callable[..., Any]
CodeT = TypeVar("CodeT", bound=Code)
Cases = Callable[[Draw], Iterable[Case]]
Rubric = Callable[[dict[str, float]], tuple[float, str | None, str]]


@dataclass(frozen=True)
class Steps:
    """Calls an update rule several times, and judges what the last call returns.

    A case gives a list for the parameter `each`, one item per step. The returned values go back
    in as the parameters named in `carry`, and the parameter `count` goes up by one.
    """

    each: str
    carry: str
    count: str | None = None


@dataclass(frozen=True)
class Mistake:
    id: str
    hint: str
    build: Callable[[], Code]  # lazy: an edit recompiles the reference


@dataclass(frozen=True)
class Symptom:
    id: str
    hint: str
    trait: str


class Options(TypedDict, total=False):
    """The keyword arguments of `exercise`. `Exercise` explains each."""

    points: float
    topic: str
    returns: str
    banned: Sequence[str]
    traits: Mapping[str, Callable[[Any], object]]
    gradient_of: str
    backward_of: Code
    steps: Steps
    driver: Code
    uses: Sequence[Code]
    measure: Callable[..., Mapping[str, Any]]
    margins: Mapping[str, float]
    rubric: Rubric
    arrays: Literal["torch", "numpy"]
    float32: bool
    tolerance: float
    limits: Limits
    preload: Sequence[str]
    open_ended: bool


@dataclass(eq=False)
class Exercise:
    reference: Code
    cases: Cases
    points: float = 1
    # Defaults to the topic's folder, or to the name of an instructor's file.
    topic: str = ""
    # Names for the returned values, such as "dx dw db". One like "_cache" is not judged.
    returns: str = ""
    # "conv2d" bans that name all over torch, NumPy, SciPy and math; "torch.optim.Adam" bans one
    # thing, and "sklearn" a package. "autograd" is added to every exercise with `gradient_of`.
    banned: Sequence[str] = ()
    # For "fails only when ...": {"the image is not square": lambda case: case.x.shape[2] != ...}.
    # Whole-number and boolean arguments get theirs ("stride > 1", "padding = 0") unasked.
    traits: Mapping[str, Callable[[Any], object]] = field(default_factory=dict)
    # The parameters whose gradients are the last values returned, such as "x w b". Without
    # `backward_of`, the reference returns (scalar, gradients) or is an autograd.Function.
    gradient_of: str = ""
    # The forward pass. Cases then give the forward's arguments; the backward gets a random
    # upstream gradient first, then the forward's arguments by name, or else the forward's cache.
    backward_of: Code | None = None
    steps: Steps | None = None
    # driver(answer, *used, *arguments) makes the calls and returns what is judged. It travels as
    # source text, so it may use only torch, np and its own imports.
    driver: Code | None = None
    # Other references whose student's versions the driver is given.
    uses: Sequence[Code] = ()
    # For random functions: measure(returned, *arguments, **hidden) turns the list of returned
    # NumPy arrays into named numbers, which are judged instead. It travels as text, and has np.
    measure: Callable[..., Mapping[str, Any]] | None = None
    # How far each measurement may be from the reference's own, which is random too.
    margins: Mapping[str, float] = field(default_factory=dict)
    # In place of margins: rubric(measurements) returns (share of the points, the id of a declared
    # mistake or None, a remark). Nothing is compared with the reference. It travels as text.
    rubric: Rubric | None = None
    # Defaults to "torch" if the reference's module imports anything of torch.
    arrays: Literal["torch", "numpy"] | None = None
    float32: bool = False
    # Relative. Five times as much is allowed to float32 results.
    tolerance: float = 1e-4
    limits: Limits | None = None
    # Slow lazy imports to pay once per class rather than once per student.
    preload: Sequence[str] = ()
    # Many different programs are right, such as any that trains well, so audit makes no mutants.
    open_ended: bool = False
    mistakes: list[Mistake] = field(default_factory=list, init=False)
    symptoms: list[Symptom] = field(default_factory=list, init=False)
    variants: list[Code] = field(default_factory=list, init=False)

    @property
    def name(self) -> str:
        return name_of(self.reference)

    @property
    def lesson(self) -> str:
        """Markdown with $LaTeX$: the docstring of the cases."""
        return inspect.cleandoc(self.cases.__doc__ or "")

    @property
    def file(self) -> Path:
        return Path(inspect.unwrap(self.cases).__code__.co_filename)

    def mistake(self, id: str, hint: str) -> Callable[[CodeT], CodeT]:
        """Decorates a wrong implementation. Several forms of one mistake may share an id."""

        def add(wrong: CodeT) -> CodeT:
            self.mistakes.append(Mistake(id, hint, lambda: wrong))
            return wrong

        return add

    def slip(self, id: str, hint: str, *forms: Mapping[str, str]) -> None:
        """A mistake written as {old text: new text} edits of the reference, one dict per form.

        The text may also lie in a function or class of the reference's module that it calls.
        """
        for edits in forms:
            self.mistakes.append(Mistake(id, hint, self._editor(edits)))

    def symptom(self, id: str, hint: str, *, when: str) -> None:
        """A mistake with too many forms to list, named when code fails only on the trait `when`."""
        self.symptoms.append(Symptom(id, hint, when))

    def variant(self, right: CodeT) -> CodeT:
        """Decorates another right convention, which earns full marks too."""
        self.variants.append(right)
        return right

    def fault(self, problem: str) -> AuthoringError:
        line = inspect.unwrap(self.cases).__code__.co_firstlineno
        return AuthoringError(f"{self.file}, line {line}, exercise {self.name}: {problem}")

    def _editor(self, edits: Mapping[str, str]) -> Callable[[], Code]:
        return lambda: edited(self.reference, edits)


def exercise(reference: Code, **options: Unpack[Options]) -> Callable[[Cases], Exercise]:
    """Declares an exercise. Decorates a generator of cases, whose docstring is the lesson."""
    return lambda cases: Exercise(reference, cases, **options)


def name_of(code: Code) -> str:
    """`relu_forward`, or `Linear.forward` for a static method."""
    return code.__qualname__.rpartition("<locals>.")[2]
