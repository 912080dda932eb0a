"""The Typst source of a paper, and of its key. Their look is in render/templates/style.typ."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from lis640.assessment.model import (
    INSTRUCTIONS,
    ExerciseTask,
    Outline,
    Paper,
    QuestionTask,
    Task,
    WrittenTask,
)
from lis640.render.images import Images
from lis640.render.plots import TYPST_IMPORT, figure_typst
from lis640.render.questions import answer_markdown
from lis640.render.typesetting import literal
from lis640.render.typst_markup import content
from lis640.render.words import points_text
from lis640_grader.marking import how_to_answer
from lis640_grader.questions import Question
from lis640_grader.questions.model import (
    ArrayForm,
    ChoiceForm,
    Form,
    FormulaForm,
    OrderForm,
    TableForm,
)

CODE_LINES, LONG_PROMPT, WIDEST_CM = 14, 2000, 11
PAGE_LINES, IMAGE_LINES = 24, 12


def paper_source(outline: Outline, paper: Paper) -> str:
    owner = paper.owner
    front = [
        f'#field("Name", {literal(owner.name)}) #h(2em) #field("ID", {literal(owner.id)})',
        f"#{content(outline.instructions, outline.images_of(INSTRUCTIONS))}",
    ]
    return _document(outline, paper, front, _asked, is_key=False)


def key_source(outline: Outline, paper: Paper) -> str:
    return _document(outline, paper, [], _solved, is_key=True)


def _document(
    outline: Outline,
    paper: Paper,
    front: list[str],
    body: Callable[[Task, Paper, Images], Iterable[str]],
    is_key: bool,
) -> str:
    size = {"letter": "us-letter"}.get(outline.page, outline.page)
    who = paper.owner.label if paper.owner.id else ""
    settings = ", ".join(map(literal, [outline.title, paper.version, who, size]))
    parts = [
        '#import "/style.typ": *',
        TYPST_IMPORT,
        f"#show: pages.with({settings}, is-key: {str(is_key).lower()})",
        f"#title({literal(outline.title)}, {literal(points_text(outline.points))})",
        *front,
    ]
    numbers = outline.numbers
    for section in outline.sections:
        if section.title:
            parts.append(f"#section({literal(section.title)})")
        if section.instructions and not is_key:
            told = content(section.instructions, outline.images_of(INSTRUCTIONS))
            parts.append(f"#block(sticky: true){told}")
        for task in section.tasks:
            label = f"{numbers[task.name]}: {task.name}" if is_key else str(numbers[task.name])
            images = outline.images_of(task.name)
            long = str(is_key or _is_long(task, paper, images)).lower()
            head = f"#task({literal(label)}, {literal(points_text(task.points))}, long: {long})"
            parts.append(head + "[" + "\n\n".join(body(task, paper, images)) + "]")
    return "\n\n".join(parts)


def _is_long(task: Task, paper: Paper, images: Images) -> bool:
    """Whether it might not fit on a page."""
    room = PAGE_LINES - IMAGE_LINES * len(images)
    if isinstance(task, ExerciseTask):
        return len(task.listing.lesson) // 60 + task.listing.stub.count("\n") > room
    if isinstance(task, WrittenTask):
        return task.lines + task.prompt.count("\n") + len(task.prompt) // 90 > room
    question = paper.questions[task.name]
    form = question.answer.form
    rows = len(form.rows) if isinstance(form, TableForm) else 0
    return (
        len(f"{question.prompt}{form}") > LONG_PROMPT or question.prompt.count("\n") + rows > room
    )


def _asked(task: Task, paper: Paper, images: Images) -> Iterator[str]:
    match task:
        case QuestionTask():
            question = paper.questions[task.name]
            yield f"#{content(question.prompt, images)}"
            yield figure_typst(question.figure)
            yield from _answer_area(question.answer.form, images)
        case WrittenTask():
            yield from (f"#{content(task.prompt, images)}", f"#lines({task.lines})")
        case ExerciseTask():
            yield f"#{content(task.listing.lesson, images)}"
            yield from (f"#code({literal(task.listing.stub.rstrip())})", f"#lines({CODE_LINES})")


def _answer_area(form: Form, images: Images) -> Iterator[str]:
    how, line = how_to_answer(form), partial(content, images=images, inline=True)
    if isinstance(form, ChoiceForm | OrderForm):
        yield f"#options({', '.join(map(line, form.options))})"
    match form:
        case TableForm():
            given = [*form.header, *(cell for row in form.rows for cell in row)]
            cells = ", ".join(line(cell) if isinstance(cell, str) else "gap" for cell in given)
            yield f"#data({len(form.header)}, {cells})"
            how, boxes = f"Fill in the blanks.{how.partition('.')[2]}", "[]"
        case ArrayForm():
            # A grid of the right size would give the shape away, where that is part of the task.
            how = (
                f"Give a {'vector' if len(form.shape) == 1 else 'matrix'},{how.rpartition(',')[2]}"
            )
            width = min(WIDEST_CM, 3 + 2 * max(form.shape))
            height = 0.9 if len(form.shape) == 1 else 0.4 + 0.7 * max(form.shape)
            boxes = f"blank({width}cm, height: {height:.1f}cm)"
        case OrderForm():
            boxes = f"entries({len(form.options)}, {len(form.options)}, 0.9cm)"
        case ChoiceForm():
            boxes = f"blank({3.5 if form.several else 1.3}cm)"
        case FormulaForm():
            boxes = f"blank({WIDEST_CM - 2}cm, height: 1.5cm)"
        case _:
            boxes = "blank(4.5cm)"
    yield f"#answer({literal(how)}, {boxes})"


def _solved(task: Task, paper: Paper, images: Images) -> Iterator[str]:
    match task:
        case QuestionTask():
            yield from _worked(paper.questions[task.name], images)
        case WrittenTask():
            yield f"#{content(task.prompt, images)}"
            items = ", ".join(content(item.line, images, inline=True) for item in task.rubric)
            yield f"#right-answer[*Rubric* #list({items})]"
        case ExerciseTask():
            yield f"#code({literal(task.solution.rstrip())})"


def _worked(question: Question, images: Images) -> Iterator[str]:
    yield f"#right-answer{content(answer_markdown(question), images)}"
    yield f"#{content(question.solution, images)}"
    yield figure_typst(question.solution_figure)
