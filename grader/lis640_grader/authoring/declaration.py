"""The one place where an exercise is declared: reference, cases, bans, mistakes and variants."""

import functools
import inspect
import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any, Literal, TypedDict, TypeVar, Unpack

from ..errors import AuthoringError, unknown_name
from ..sandbox import Limits
from .cases import Case, Draw
from .editing import edited, place_of

Code = Callable[..., Any]
CodeT = TypeVar("CodeT", bound=Code)
Cases = Callable[[Draw], Iterable[Case]]
Rubric = Callable[[dict[str, float]], tuple[float, str | None, str]]

_DECLARED = "__exercises__"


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
    edges: Sequence[str]
    weights: Mapping[str, float]
    prices: Mapping[str, float]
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
    # thing, "sorted" a built-in function and "sklearn" a package. A name that matches nothing is
    # an error. "autograd" is added to every exercise with `gradient_of`.
    banned: Sequence[str] = ()
    # For "fails only when ...": {"the image is not square": lambda case: case.x.shape[2] != ...}.
    # Whole-number and boolean arguments get theirs ("stride > 1", "padding = 0") unasked.
    traits: Mapping[str, Callable[[Any], object]] = field(default_factory=dict)
    # Traits, or labels of cases. A value that is wrong only on these earns three quarters.
    edges: Sequence[str] = ()
    # How much each returned value counts, such as {"w": 4}. The first counts 2, and the others 1.
    weights: Mapping[str, float] = field(default_factory=dict)
    # The share that a value earns if it has this mistake, in place of a half.
    prices: Mapping[str, float] = field(default_factory=dict)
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

    def __post_init__(self) -> None:
        self.returns = " ".join(_words(self.returns))
        self.gradient_of = " ".join(_words(self.gradient_of))
        self.banned, self.preload = _words(self.banned), _words(self.preload)
        if not isinstance(self.points, int | float) or not 0 <= self.points < math.inf:
            raise self.fault("`points` must be a number, 0 or more.")
        self.edges = [self.edges] if isinstance(self.edges, str) else self.edges
        if not isinstance(self.edges, Collection) or {*map(type, self.edges)} - {str}:
            raise self.fault('`edges` takes traits or labels of cases, such as ["padding = 0"].')
        if not _all_numbers(self.weights, lambda weight: 0 < weight < math.inf):
            raise self.fault('`weights` takes numbers above 0, such as {"dx": 3}.')
        if not _all_numbers(self.prices, lambda price: 0 <= price < 1):
            raise self.fault('`prices` takes shares from 0 to below 1, such as {"an-id": 0.8}.')
        if self.arrays not in (None, "torch", "numpy"):
            raise self.fault('`arrays` must be "torch" or "numpy".')
        if not isinstance(self.limits, Limits | None) or not isinstance(self.steps, Steps | None):
            raise self.fault("`limits` takes a Limits(...), and `steps` a Steps(...).")
        if self.backward_of and not self.gradient_of:
            raise self.fault("add `gradient_of`, naming the forward's parameters, such as 'x w b'.")
        if not isinstance(self.uses, Sequence) or not all(
            map(callable, [*self.uses, *filter(None, [self.backward_of, self.driver])])
        ):
            raise self.fault(
                "`backward_of` and `driver` take a function, and `uses` a list of them."
            )
        if place_of(self.cases) == place_of(self.reference):
            raise self.fault(f"its cases hide the reference. Call them {self.name}_cases.")
        if self.uses and not self.driver:
            raise self.fault("`uses` is for a driver. Code may call other exercises without it.")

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

    def slip(self, id: str, hint: str, *forms: Mapping[str, str], of: Code | None = None) -> None:
        """A mistake written as {old text: new text} edits of the reference, one dict per form.

        The text may also lie in a helper that it calls. `of` is another right answer to edit.
        """
        if not forms or not all(isinstance(edits, Mapping) for edits in forms):
            raise self.fault('write slip("id", "hint", {"old text": "new text"}).')
        for edits in forms:
            build = functools.partial(edited, of or self.reference, edits)
            self.mistakes.append(Mistake(id, hint, build))

    def symptom(self, id: str, hint: str, *, when: str) -> None:
        """A mistake with too many forms to list: one slip that spoils just the cases of `when`."""
        self.symptoms.append(Symptom(id, hint, when))

    def variant(self, right: CodeT) -> CodeT:
        """Decorates another right convention, which earns full marks too."""
        self.variants.append(right)
        return right

    def fault(self, problem: str) -> AuthoringError:
        line = inspect.unwrap(self.cases).__code__.co_firstlineno
        return AuthoringError(f"{self.file}, line {line}, exercise {self.name}: {problem}")


def exercise(reference: Code, **options: Unpack[Options]) -> Callable[[Cases], Exercise]:
    """Declares an exercise. Decorates a generator of cases, whose docstring is the lesson."""
    if not hasattr(reference, "__qualname__") or inspect.isgeneratorfunction(reference):
        raise AuthoringError("write @exercise(reference), with the function or class itself.")
    for option in options.keys() - Options.__annotations__.keys():
        raise unknown_name("option", option, Options.__annotations__)

    def declare(cases: Cases | Exercise) -> Exercise:
        cases = cases.cases if isinstance(cases, Exercise) else cases
        declared = Exercise(reference, cases, **options)
        # Noted in its module, so that none is lost in a loop or to a later one of the same name.
        inspect.unwrap(cases).__globals__.setdefault(_DECLARED, []).append(declared)
        return declared

    return declare


def declared_in(module: ModuleType) -> list[Exercise]:
    """The exercises that a module declares or imports."""
    named = [value for value in vars(module).values() if isinstance(value, Exercise)]
    seen: dict[str, Exercise] = {}
    own = vars(module).get(_DECLARED, [])
    for found in [*(other for other in named if other not in own), *own]:
        if seen.setdefault(found.name, found) is not found:
            raise AuthoringError(f"{module.__file__} declares {found.name} twice. Remove one.")
    return list(seen.values())


def _all_numbers(table: object, fits: Callable[[float], bool]) -> bool:
    if not isinstance(table, Mapping):
        return False
    return all(isinstance(number, int | float) and fits(number) for number in table.values())


def _words(names: str | Iterable[str]) -> list[str]:
    """ "x w", "x, w" and ["x", "w"] all mean the same."""
    return names.replace(",", " ").split() if isinstance(names, str) else list(names)


def name_of(code: Code) -> str:
    """`relu_forward`, or `Linear.forward` for a static method."""
    return code.__qualname__.rpartition("<locals>.")[2]
