"""A template is a function from a seeded generator to a question."""

import dataclasses
import traceback
from collections.abc import Callable
from random import Random
from types import ModuleType

from msgspec.structs import replace

from ..errors import AuthoringError
from .model import LETTERS, Answer, ChoiceForm, OrderForm, Question

MAX_DRAWS = 200
SEEDS_TO_SEE_VARIETY = 12

Draw = Callable[[Random], Question]


class Redraw(Exception):
    """Raised by a template whose numbers came out unsuitable, to be called again."""


@dataclasses.dataclass(frozen=True)
class Template:
    """`star` marks what the course's exams ask."""

    name: str
    draw: Draw
    star: bool = False
    topic: str = ""

    def generate(self, seed: int) -> Question:
        """The same question for the same seed, in any process."""
        rng = Random(f"{self.name}:{seed}")
        for _ in range(MAX_DRAWS):
            try:
                question = self.draw(rng)
                if not isinstance(getattr(question, "answer", None), Answer):
                    raise AuthoringError(
                        "Return a Question whose answer is number(...) or the like."
                    )
                _require_distinct(question.answer)
                _require_passing_key(question)
            except Redraw as reason:
                last_reason = str(reason)
            except AuthoringError as error:
                raise self._fault(str(error)) from error
            except Exception as error:
                frames = traceback.extract_tb(error.__traceback__)
                own = [frame for frame in frames if frame.filename == self._file]
                place = f" on line {own[-1].lineno}" if own else ""
                raise self._fault(f"{type(error).__name__}{place}: {error}") from error
            else:
                return self._finished(question, rng, seed)
        raise self._fault(f"None of {MAX_DRAWS} draws was usable. {last_reason}")

    def varies(self) -> bool:
        """Whether seeds change more than the order of the options."""
        first, *others = range(SEEDS_TO_SEE_VARIETY)
        content = self.generate(first).content
        return any(self.generate(seed).content != content for seed in others)

    def _finished(self, question: Question, rng: Random, seed: int) -> Question:
        return replace(
            question,
            prompt=_unindented(question.prompt),
            hint=_unindented(question.hint),
            solution=_unindented(question.solution),
            answer=_shuffled(question.answer, rng),
            figure=tuple(question.figure),
            solution_figure=tuple(question.solution_figure),
            template=self.name,
            topic=self.topic,
            seed=seed,
        )

    @property
    def _file(self) -> str:
        return self.draw.__code__.co_filename

    def _fault(self, message: str) -> AuthoringError:
        return AuthoringError(f"{self._file}: question '{self.name}': {message}")


def template(draw: Draw) -> Template:
    """Declares a question, named after the function."""
    return Template(draw.__name__, draw)


def exam_template(draw: Draw) -> Template:
    """Declares a question on something that the course's exams ask (★)."""
    return Template(draw.__name__, draw, star=True)


def templates_in(module: ModuleType, topic: str) -> list[Template]:
    """The templates in a module's namespace, in order."""
    found = [value for value in vars(module).values() if isinstance(value, Template)]
    return [dataclasses.replace(template, topic=topic) for template in found]


def _require_distinct(answer: Answer) -> None:
    from ..marking.marks import confusable  # Listing templates needs no marking.
    from ..marking.outcome import Unreadable

    form = answer.form
    if isinstance(form, ChoiceForm | OrderForm) and len(set(form.options)) < len(form.options):
        raise Redraw("Two options are the same.")
    try:
        if clash := confusable(answer):
            raise Redraw(clash)
    except Unreadable as error:
        texts = [answer.text, *(known.text for known in answer.misconceptions)]
        raise AuthoringError(f"One of {texts} cannot be read. {error.problem}") from error


def _require_passing_key(question: Question) -> None:
    from ..marking.marks import key_fault

    if fault := key_fault(question):
        raise AuthoringError(fault)


def _shuffled(answer: Answer, rng: Random) -> Answer:
    form = answer.form
    if not isinstance(form, ChoiceForm | OrderForm):
        return answer
    order = rng.sample(range(len(form.options)), len(form.options))
    while isinstance(form, OrderForm) and len(order) > 2 and order == sorted(order):
        rng.shuffle(order)
    moved = {LETTERS[old]: LETTERS[new] for new, old in enumerate(order)}

    def relettered(text: str) -> str:
        letters = [moved[letter] for letter in text.split(", ")]
        return ", ".join(letters if isinstance(form, OrderForm) else sorted(letters))

    return Answer(
        replace(form, options=tuple(form.options[old] for old in order)),
        relettered(answer.text),
        tuple(replace(known, text=relettered(known.text)) for known in answer.misconceptions),
    )


def _unindented(text: str) -> str:
    """Unlike `textwrap.dedent`, this is not put off by a table pasted into an f-string."""
    lines = text.strip("\n").splitlines() or [""]
    indent = lines[0].removesuffix(lines[0].lstrip())
    return "\n".join(line.removeprefix(indent) for line in lines).strip()
