"""A paper as a notebook: the one that homework's students share, or a student's own in an exam."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from lis640.assessment.model import (
    INSTRUCTIONS,
    ExerciseTask,
    Outline,
    Paper,
    QuestionTask,
    Section,
    WrittenTask,
)
from lis640.assessment.written import labelled, read_label
from lis640.course.exercises import Course
from lis640.course.showcases import showcases
from lis640.course.sources import Solutions, stub_preamble, with_prerequisites
from lis640.render.cells import Cell, Python, Text
from lis640.render.images import Images, data_address
from lis640.render.notebook_markdown import as_text, notebook_markdown
from lis640.render.plots import figure_png
from lis640.render.questions import answer_markdown, question_markdown
from lis640.render.words import counted, points_text
from lis640.student.stamps import stamp_comment, stamp_of_draw
from lis640_grader.listing import Listing
from lis640_grader.marking import how_to_answer, typed
from lis640_grader.questions import Question

_CODING = """\
Replace each `raise NotImplementedError` with your code, run that cell, and run the check below \
it. A check shows the smallest case that fails and, where it can, names the mistake. Check as \
often as you like.

Keep the names as they are. Add cells, helpers and experiments freely: grading runs only your \
answers and what they use, on fresh numbers."""
_ANSWERING = """\
Type each answer between its cell's triple quotes. Running that cell shows how the answer will \
be read, but not whether it is right."""
_WRITING = """\
*A person marks this. Write between the quotes below, or add text cells under them. Plots that \
you draw there, above the next heading, are handed in too.*"""
_ENDING = """\
## All together

This checks everything once more. Then **save**: grading reads the saved file. \
In a terminal, `lis640 check FILE` reads it in just the same way."""
_IMPORTS = {
    "numpy": ["import math", "import numpy as np"],
    "torch": [
        "import math",
        "from collections.abc import Callable, Sequence",
        "from typing import Any",
        "import torch",
        "import torch.nn.functional as F",
        "from torch import Tensor, nn",
    ],
}
_TITLES = {"knn": "Nearest neighbours", "conv": "Convolution", "linear": "Linear layers"}


@dataclass(frozen=True)
class Handout:
    """With the `course`, it gains showcases, the exercises that its own build on, and solutions."""

    outline: Outline
    paper: Paper
    course: Course | None = None
    solved: bool = False

    @cached_property
    def listings(self) -> list[Listing]:
        return self._with_prerequisites([task.listing for task in self.outline.exercises])

    @property
    def contents(self) -> str:
        outline = self.outline
        counts: dict[str, Sequence[object]] = {
            "exercise": outline.exercises,
            "question": outline.questions,
            "written task": outline.written,
        }
        *first, last = (counted(len(tasks), kind) for kind, tasks in counts.items() if tasks)
        listed = f"{', '.join(first)} and {last}" if first else last
        return f"{listed}, for {points_text(outline.points)}."

    def cells(self, setup: Python) -> list[Cell]:
        cells: list[Cell] = [Text(self._introduction()), setup]
        if self.listings:
            names = [listing.name for listing in self.listings]
            more = stub_preamble(self.course, names) if self.course else self.outline.preamble
            cells.append(_imports_cell(self.listings, more))
        given = _Given(Solutions(self.course) if self.course and self.solved else None)
        for section in self.outline.sections:
            cells += self._section(section, given)
        if self.outline.is_exam:
            cells.append(Text("## The end\n\nSave the notebook before you hand it in."))
        elif self.listings:
            cells += [Text(_ENDING), Python("lis640.check()")]
        return [self._tagged(cell) for cell in cells]

    def _introduction(self) -> str:
        outline, owner = self.outline, self.paper.owner
        title, about = as_text(" ".join(outline.title.split())), self.contents
        if outline.is_exam:
            facts = [
                owner.label if owner.id else "",
                f"Version {self.paper.version}",
                points_text(outline.points),
            ]
            about = " · ".join(map(as_text, filter(None, facts)))
        parts = [
            f"# {title} (solved)" if self.solved else f"# {title}",
            about,
            self._prose(outline.instructions, INSTRUCTIONS),
        ]
        parts.append("Run the first code cell, then work downwards.")
        parts.append(_CODING if outline.exercises else "")
        parts.append(_ANSWERING if outline.questions else "")
        return "\n\n".join(filter(None, parts))

    def _section(self, section: Section, given: "_Given") -> Iterator[Cell]:
        """Homework's tasks outside any section come under the headings of their topics."""
        by_topic = not (section.title or self.outline.is_exam)
        if section.title or section.instructions:
            heading = f"## {as_text(section.title)}" if section.title else ""
            yield Text(f"{heading}\n\n{self._prose(section.instructions, INSTRUCTIONS)}")
        for is_code, tasks in itertools.groupby(
            section.tasks, lambda t: isinstance(t, ExerciseTask)
        ):
            if by_topic and not is_code:
                yield Text("## Questions")
            listings = []
            for task in tasks:
                match task:
                    case ExerciseTask():
                        listings.append(task.listing)
                    case QuestionTask():
                        question = self.paper.questions[task.name]
                        yield from question_cells(
                            task.name,
                            question,
                            self._heading(task.name),
                            self.solved,
                            self.outline.images_of(task.name),
                        )
                    case WrittenTask():
                        yield from self._written(task)
            yield from self._exercises(listings, by_topic, given)

    def _exercises(self, own: list[Listing], by_topic: bool, given: "_Given") -> Iterator[Cell]:
        """The methods of a class share its one stub."""
        listings = [each for each in self._with_prerequisites(own) if each.name not in given.names]
        given.names |= {listing.name for listing in listings}
        for topic in dict.fromkeys(listing.topic for listing in listings):
            on_topic = (
                [each for each in listings if each.topic == topic] if self.course else listings
            )
            if by_topic:
                yield Text(f"## {topic_title(topic)}")
            for owner in dict.fromkeys(map(_owner_of, on_topic)):
                parts = [listing for listing in on_topic if _owner_of(listing) == owner]
                told = (
                    f"{self._heading(p.name)}\n\n{self._prose(p.lesson, p.name)}" for p in parts
                )
                yield Text("\n\n".join(told))
                if owner not in given.stubs:
                    given.stubs.add(owner)
                    solutions = given.solutions
                    yield Python(solutions.code(parts[-1].name) if solutions else parts[0].stub)
                    yield Python(f"lis640.check({owner})")
            if not self.course:
                break
            for showcase in showcases(self.course, topic):
                if showcase.needs <= given.stubs and showcase.code not in given.showcases:
                    given.showcases.add(showcase.code)
                    yield from (
                        Text(f"### See it work: {showcase.markdown}"),
                        Python(showcase.code),
                    )

    def _written(self, task: WrittenTask) -> Iterator[Cell]:
        prompt = self._prose(task.prompt, task.name)
        yield Text(labelled(f"{self._heading(task.name)}\n\n{prompt}\n\n{_WRITING}", task.name))
        yield _answer_cell(task.name)
        if self.solved and task.rubric:
            rubric = "\n".join(["**Rubric**\n", *(f"- {item.line}" for item in task.rubric)])
            yield Text(self._prose(rubric, task.name))

    def _prose(self, markdown: str, name: str) -> str:
        return notebook_markdown(markdown, self.outline.images_of(name))

    def _heading(self, name: str) -> str:
        task = next((task for task in self.outline.tasks if task.name == name), None)
        if task is None:
            return f"### `{name}` (no points, but another exercise builds on it)"
        worth, number = points_text(task.points), self._numbers.get(name)
        if number is None:
            return f"### `{name}` ({worth})"
        heading = f"### Question {number} ({worth})"
        return f"{heading}: `{name}`" if isinstance(task, ExerciseTask) else heading

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return self.outline.numbers

    def _with_prerequisites(self, listings: list[Listing]) -> list[Listing]:
        if not (self.course and listings):
            return listings
        names = with_prerequisites(self.course, [listing.name for listing in listings])
        worded = {task.name: task.listing for task in self.outline.exercises}
        return [worded.get(name, self.course.listings[name]) for name in names]

    def _tagged(self, cell: Cell) -> Cell:
        """An exam's answer cells are stamped too, so that no one cell must tell the paper."""
        if isinstance(cell, Text):
            is_wanted = self.outline.written and not read_label(cell.markdown)
            return Text(labelled(cell.markdown)) if is_wanted else cell
        if self.outline.is_exam and "lis640.answer(" in cell.code:
            return replace(cell, code=f"{cell.code}  {stamp_comment(self.paper.stamp)}")
        if self.paper.stamp and "lis640.start(" in cell.code:
            # Each question of a shared paper may have a seed of its own.
            shared = () if self.outline.is_exam else self.paper.questions.values()
            stamps = dict.fromkeys([self.paper.stamp, *map(stamp_of_draw, shared)])
            return replace(cell, code="\n".join([cell.code, *map(stamp_comment, stamps)]))
        return cell


@dataclass
class _Given:
    """What the cells above have handed out already."""

    solutions: Solutions | None
    names: set[str] = field(default_factory=set)
    stubs: set[str] = field(default_factory=set)
    showcases: set[str] = field(default_factory=set)


def question_cells(
    name: str, question: Question, heading: str, solved: bool = False, images: Images = ()
) -> list[Cell]:
    """`heading` is Markdown. Unless `solved`, nothing here tells of the answer."""
    form, parts = (
        question.answer.form,
        [heading, notebook_markdown(question_markdown(question), images)],
    )
    if question.figure:
        parts.append(f"![Figure]({data_address('png', figure_png(question.figure))})")
    asked = Text("\n\n".join([*parts, f"*{as_text(how_to_answer(form))}*"]))
    if not solved:
        return [asked, _answer_cell(name)]
    worked = Text(notebook_markdown(f"{answer_markdown(question)}\n\n{question.solution}", images))
    return [asked, _answer_cell(name, typed(form, question.answer.text)), worked]


def topic_title(topic: str) -> str:
    return _TITLES.get(topic) or topic[:1].upper() + topic[1:].replace("_", " ")


def _answer_cell(name: str, text: str = "") -> Python:
    return Python(f'lis640.answer("{name}", r"""\n{text}\n""")')


def _imports_cell(listings: Sequence[Listing], more: Iterable[str]) -> Python:
    """The usual imports, and `more` statements unless those cover them."""
    lines = [line for listing in listings for line in _IMPORTS[listing.arrays]]
    covered = {
        f"{start} import {name}"
        for start, _, names in (line.partition(" import ") for line in lines)
        for name in names.split(", ")
    }
    return Python("\n".join(dict.fromkeys([*lines, *(m for m in more if m not in covered)])))


def _owner_of(listing: Listing) -> str:
    return listing.name.partition(".")[0]
