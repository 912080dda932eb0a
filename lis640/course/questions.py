"""Question templates, by topic and by name: the course's and those in an instructor's own files."""

import importlib
import pkgutil
from collections.abc import Iterable
from pathlib import Path

from lis640_grader.errors import AuthoringError
from lis640_grader.questions import Template, templates_in


def topic_templates(topic: str) -> list[Template]:
    """The templates in a topic's `questions` module, or in the modules of such a package."""
    name = f"lis640_exercises.{topic}.questions"
    module = importlib.import_module(name)
    parts = pkgutil.iter_modules(getattr(module, "__path__", []), f"{name}.")
    modules = [module, *(importlib.import_module(part.name) for part in parts)]
    return list(dict.fromkeys(found for each in modules for found in templates_in(each, topic)))


def file_templates(path: Path) -> list[Template]:
    """The templates in an instructor's file. Their topic is the file's name."""
    from lis640_grader.authoring.files import load_file

    return templates_in(load_file(path), path.stem)


def template_folder(template: Template) -> Path:
    """Where its images lie."""
    return Path(template.draw.__code__.co_filename).parent


def all_templates(files: Iterable[Path] = ()) -> dict[str, Template]:
    from lis640_exercises import TOPICS

    course = [template for topic in TOPICS for template in topic_templates(topic)]
    by_name: dict[str, Template] = {}
    for template in [*course, *(own for path in files for own in file_templates(path))]:
        if (first := by_name.setdefault(template.name, template)).draw is not template.draw:
            raise AuthoringError(
                f"'{first.topic}' and '{template.topic}' both have a question called "
                f"'{template.name}'. Rename one of them."
            )
    return by_name
