"""Asks a quiz's questions and reacts to the answers, on any screen."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from rich.cells import cell_len

from lis640.render.images import Images
from lis640.render.questions import answer_markdown, form_markdown
from lis640_grader.marking import NEAR_MISS, Mark, Unreadable, how_to_answer, mark, read, typed
from lis640_grader.questions import Plot, Question
from lis640_grader.questions.model import ChoiceForm, Form, OrderForm, TableForm

Tone = Literal["plain", "quiet", "good", "bad", "warning"]
Save = Callable[[Question, Mark, bool], None]

COMMANDS = "Type hint, skip or quit at any time."
_NO_COST = "That did not cost you a try."
_SHORT_COMMANDS = {"h": "hint", "?": "hint", "s": "skip", "q": "quit", "exit": "quit"}


class Screen(Protocol):
    images: Images  # those of the question on show

    def heading(self, text: str) -> None: ...
    def prose(self, markdown: str) -> None: ...
    def figure(self, plots: Sequence[Plot]) -> None: ...
    def note(self, text: str, tone: Tone = "plain") -> None:
        """Shows text as it is: it may hold what the student typed."""

    def ask(self, prompt: str) -> str:
        """Raises EOFError when there is no more input."""


class _Skipped(Exception):
    pass


@dataclass
class _Turn:
    """One question's dialogue."""

    question: Question
    screen: Screen
    marks: list[Mark]
    hinted: bool = False

    def play(self, save: Save) -> None:
        form = self.question.answer.form
        has_two_options = isinstance(form, ChoiceForm) and len(form.options) == 2
        for tries_left in reversed(range(1 if has_two_options else 2)):
            self.marks.append(result := self._attempt())
            if len(self.marks) == 1:
                save(self.question, result, self.hinted)
            self._react(result)
            if result.status == "correct":
                return
            if tries_left:
                self.screen.note("Try once more.")

    def _attempt(self) -> Mark:
        form, last = self.question.answer.form, self.marks[-1] if self.marks else None
        while True:
            text = self._fill(form, last) if isinstance(form, TableForm) else self._ask(form, "> ")
            result = mark(self.question, text)
            if result.status == "unreadable":
                self._point(text, result.problem, result.position or 0)
            elif result.near_miss:
                self.screen.note(f"Read as: {result.reading}", "quiet")
                self.screen.note(f"A near miss. {NEAR_MISS} {_NO_COST}", "warning")
                last = result
            else:
                return result

    def _fill(self, form: TableForm, last: Mark | None) -> str:
        """Asks blank by blank; after a `last` answer, only for those that were wrong."""
        entries = last.reading.split("; ") if last else ["?"] * len(form.blanks)
        for at, (label, blank) in enumerate(form.blanks):
            if not (last and last.parts[at]):
                entries[at] = self._ask(blank, f"{label} > ", form)
                if _is_whole_table(entries[at], form, blank):
                    return entries[at]
        return "; ".join(entries)

    def _ask(self, form: Form, prompt: str, table: TableForm | None = None) -> str:
        """Returns the first line that is no command and can be read."""
        while True:
            text = self.screen.ask(prompt)
            word = text.strip().lower()
            if table and (word == "?" or _is_whole_table(text, table, form)):
                return text
            try:
                if word not in _SHORT_COMMANDS.values():
                    read(form, text)
                    return text
            except Unreadable as error:
                if word and word not in _SHORT_COMMANDS:
                    self._point(text, error.problem, error.position)
                    continue
            self._obey(_SHORT_COMMANDS.get(word, word))

    def _obey(self, command: str) -> None:
        if command == "quit":
            raise EOFError
        if command == "skip":
            raise _Skipped
        if command == "hint":
            self.hinted = True
            self.screen.prose(f"**Hint:** {self.question.hint}")
        else:
            self.screen.note(COMMANDS, "quiet")

    def _point(self, text: str, problem: str, position: int) -> None:
        start = max(0, position - 50)
        excerpt = "".join(c if c.isprintable() else " " for c in text[start : position + 20])
        indent = " " * cell_len(excerpt[: position - start])
        self.screen.note(f"  {excerpt}\n  {indent}^", "warning")
        self.screen.note(f"{problem} {_NO_COST}", "warning")

    def _react(self, result: Mark) -> None:
        form = self.question.answer.form
        if not isinstance(form, ChoiceForm | OrderForm | TableForm):
            self.screen.note(f"Read as: {result.reading}", "quiet")
        if result.status == "correct":
            self.screen.note("Correct.", "good")
            return
        self.screen.note("Partly right." if result.credit else "Not quite.", "bad")
        if isinstance(form, TableForm):
            wrong = [
                label for (label, _), ok in zip(form.blanks, result.parts, strict=True) if not ok
            ]
            self.screen.note(f"Look again at: {'; '.join(wrong)}.")
        if result.misconception:
            self.screen.prose(result.misconception.explanation)


def _is_whole_table(text: str, table: TableForm, blank: Form) -> bool:
    """Whether what was typed at one blank is meant for all of them."""
    return ";" in text or (_can_read(table, text) and not _can_read(blank, text))


def _can_read(form: Form, text: str) -> bool:
    try:
        read(form, text)
    except Unreadable:
        return False
    return True


def take(questions: Iterable[Question], count: int, screen: Screen, save: Save) -> None:
    """Asks until the questions or the input end, and then sums up."""
    turns: list[_Turn] = []
    screen.note(COMMANDS, "quiet")
    try:
        for number, question in zip(range(1, count + 1), questions, strict=False):
            _pose(question, f"Question {number} of {count}", screen)
            turn = _Turn(question, screen, marks=[])
            try:
                turn.play(save)
            except _Skipped:
                screen.note("Skipped.", "quiet")
            except (EOFError, KeyboardInterrupt):
                turns += [turn] if turn.marks else []
                raise
            turns.append(turn)
            _explain(question, screen, with_answer=_outcome(turn) in ("missed", "skipped"))
    except (EOFError, KeyboardInterrupt):
        pass
    _sum_up(turns, screen)


def show_solved(questions: Iterable[Question], count: int, screen: Screen) -> None:
    """Everything about each question, for reading rather than answering."""
    for number, question in zip(range(1, count + 1), questions, strict=False):
        _pose(question, f"Question {number} of {count}", screen)
        screen.prose(f"**Hint:** {question.hint}")
        _explain(question, screen, with_answer=True)
        form = question.answer.form
        lines = [
            f"- {'' if isinstance(form, TableForm) else f'`{typed(form, known.text)}` '}"
            f"({known.id}): {known.explanation}"
            for known in question.answer.misconceptions
        ]
        if lines:
            screen.prose("\n".join(["**Common wrong answers**\n", *dict.fromkeys(lines)]))


def _pose(question: Question, title: str, screen: Screen) -> None:
    screen.heading(f"{title}: {question.topic}")
    screen.prose(question.prompt)
    screen.figure(question.figure)
    form = question.answer.form
    if options_or_blanks := form_markdown(form):
        screen.prose(options_or_blanks)
    advice = how_to_answer(form).replace("with semicolons between them", "with ? if you are stuck")
    screen.note(advice, "quiet")


def _explain(question: Question, screen: Screen, with_answer: bool) -> None:
    answer = f"{answer_markdown(question)}\n\n" if with_answer else ""
    screen.prose(answer + question.solution)
    screen.figure(question.solution_figure)


def _outcome(turn: _Turn) -> str:
    if not turn.marks:
        return "skipped"
    if turn.marks[-1].status != "correct":
        return "missed"
    return "right" if len(turn.marks) == 1 else "right on the second try"


def _sum_up(turns: list[_Turn], screen: Screen) -> None:
    screen.heading("Summary")
    counts = Counter(map(_outcome, turns))
    others = [f"{count} {outcome}" for outcome, count in counts.items() if outcome != "right"]
    score = ", ".join([f"{counts['right']} of {len(turns)} right first time", *others])
    screen.note(f"{score}." if turns else "No questions answered.")
    if shaky := [t.question.template for t in turns if _outcome(t) != "right" or t.hinted]:
        screen.note(f"Worth another look: {', '.join(dict.fromkeys(shaky))}")
