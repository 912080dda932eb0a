"""Goes over an assessment's Markdown: checks its formulas, and reads the images that it names."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from lis640.assessment.model import INSTRUCTIONS, Outline
from lis640.course.questions import template_folder
from lis640.render.images import Images, image_names, image_path, read_image
from lis640.render.questions import question_texts
from lis640_grader.errors import InputError
from lis640_grader.questions import Question, Template

Texts = Mapping[str, list[str]]  # by the name of their task


def outline_texts(outline: Outline) -> dict[str, list[str]]:
    """All but those of its questions, which are on papers."""
    texts = {INSTRUCTIONS: [outline.instructions, *(s.instructions for s in outline.sections)]}
    texts |= {task.name: [task.listing.lesson] for task in outline.exercises}
    return texts | {t.name: [t.prompt, *(item.text for item in t.rubric)] for t in outline.written}


def questions_texts(questions: Iterable[Question]) -> dict[str, list[str]]:
    texts: dict[str, list[str]] = {}
    for question in questions:
        texts.setdefault(question.template, []).extend(question_texts(question))
    return texts


def check_formulas_in(texts: Texts) -> None:
    from lis640.render.mathml import check_formulas

    for name, own in texts.items():
        with blaming(name):
            for text in own:
                check_formulas(text)


def illustrated(
    outline: Outline, texts: Texts, folder_of: Callable[[str], Path], afresh: Collection[str] = ()
) -> Outline:
    """With their images. It keeps those that it has, unless a task to read `afresh` has a file."""
    images = dict(outline.images)
    for name, own in texts.items():
        held = {image.name: image for image in images.get(name, ())}
        with blaming(name):
            for file in image_names(own):
                is_newer = name in afresh and image_path(folder_of(name), file).is_file()
                if is_newer or file not in held:
                    held[file] = read_image(folder_of(name), file)
        if held:
            images[name] = tuple(held.values())
    return replace(outline, images=images)


def with_questions(
    outline: Outline, questions: Iterable[Question], templates: Mapping[str, Template]
) -> Outline:
    """Checks questions that were just drawn, and adds their images."""
    check_formulas_in(texts := questions_texts(questions))
    return illustrated(outline, texts, lambda name: template_folder(templates[name]))


def with_images(outline: Outline, more: Iterable[Mapping[str, Images]]) -> Outline:
    images = dict(outline.images)
    for name, own in (pair for part in more for pair in part.items()):
        images[name] = tuple({i.name: i for i in (*own, *images.get(name, ()))}.values())
    return replace(outline, images=images)


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Says in which task's text a fault lies."""
    try:
        yield
    except InputError as error:
        place = "the instructions" if name == INSTRUCTIONS else f"the task {name}"
        raise InputError(f"In {place}: {error}") from error
