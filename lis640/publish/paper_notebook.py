"""A paper as a notebook."""

import base64
import re
from collections.abc import Iterator
from dataclasses import replace

from msgspec import structs

from lis640.assessment.model import (
    ExerciseTask,
    Outline,
    Paper,
    QuestionTask,
    Task,
    WrittenTask,
    points_text,
)
from lis640.assessment.papers import STAMPED
from lis640.publish.nb_exercises import imports_cell, owner_of
from lis640.publish.nb_questions import answer_cell, question_cells
from lis640.publish.setup_cell import setup_cell
from lis640.render.cells import IMAGE, Cell, Python, Text, ipynb_bytes
from lis640.render.plots import figure_png
from lis640_grader.questions import Question

_HOW = (
    "Run the first code cell. Then type each answer between its cell's triple quotes. Running "
    "that cell shows how the answer will be read, but not whether it is right. "
    "Save the notebook before you hand it in."
)


def notebook_bytes(outline: Outline, paper: Paper, wheel: str) -> bytes:
    """The setup and every answer cell are stamped, so no one cell is needed to tell the paper."""

    def stamped(cell: Cell) -> Cell:
        if isinstance(cell, Python) and re.search(r"lis640\.(answer|start)\(", cell.code):
            return replace(cell, code=f"{cell.code}  {STAMPED}{paper.stamp}")
        return cell

    return ipynb_bytes(map(stamped, _cells(outline, paper, wheel)))


def _cells(outline: Outline, paper: Paper, wheel: str) -> Iterator[Cell]:
    facts = [paper.owner.label] * bool(paper.owner.id) + [f"Version {paper.version}"]
    line = " · ".join(map(_as_text, [*facts, points_text(outline.points)]))
    yield Text(f"# {_as_text(outline.title)}\n\n{line}\n\n{outline.instructions}\n\n{_HOW}")
    yield setup_cell(wheel, {name: asked.answer.form for name, asked in paper.questions.items()})
    if outline.coded:
        yield imports_cell([task.listing for task in outline.coded], outline.preamble)
    numbers, stubs = outline.numbers, set[str]()
    for section in outline.sections:
        if section.title or section.instructions:
            title = f"## {_as_text(section.title)}" * bool(section.title)
            yield Text(f"{title}\n\n{section.instructions}")
        for task in section.tasks:
            heading = f"### Question {numbers[task.name]} ({points_text(task.points)})"
            yield from _task_cells(task, paper, heading, stubs)


def _task_cells(task: Task, paper: Paper, heading: str, stubs: set[str]) -> Iterator[Cell]:
    """`stubs` are those given so far: the methods of a class share one."""
    match task:
        case QuestionTask():
            yield from question_cells(task.name, _illustrated(paper.questions[task.name]), heading)
        case WrittenTask():
            yield from (Text(f"{heading}\n\n{task.prompt}"), answer_cell(task.name))
        case ExerciseTask():
            yield Text(f"{heading}: `{task.name}`\n\n{task.listing.lesson}")
            if (owner := owner_of(task.listing)) not in stubs:
                stubs.add(owner)
                yield from (Python(task.listing.stub), Python(f"lis640.check({owner})"))


def _illustrated(question: Question) -> Question:
    """With the printed paper's figure, which Typst draws several times faster than matplotlib."""
    if not question.figure:
        return question
    image = f"{IMAGE}{base64.b64encode(figure_png(question.figure)).decode()})"
    return structs.replace(question, prompt=f"{question.prompt}\n\n{image}", figure=())


def _as_text(text: str) -> str:
    """Character references stay text in every Markdown, with or without maths."""
    return re.sub(r"[\\`*_\[\]<>#$&|~!\n\r]", lambda found: f"&#{ord(found[0])};", text)
