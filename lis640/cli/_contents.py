"""The course's table of contents."""

from typing import TypedDict

from lis640.assessment.source import Assignment
from lis640.course.questions import all_templates


class Topic(TypedDict):
    name: str
    exercises: list[str]
    points: dict[str, float]
    questions: list[str]


def contents(assignment: Assignment) -> list[Topic]:
    exercises = assignment.course.topics
    questions: dict[str, list[str]] = {}
    for template in all_templates(assignment.course.files).values():
        questions.setdefault(template.topic, []).append(template.name)
    return [
        Topic(
            name=name,
            exercises=exercises.get(name, []),
            points={exercise: assignment.points[exercise] for exercise in exercises.get(name, [])},
            questions=questions.get(name, []),
        )
        for name in {**exercises, **questions}
    ]


def show_contents(topics: list[Topic]) -> None:
    from rich.table import Column, Table

    from lis640.render.terminal import open_console, plain

    # A name is folded, never cut short, since it is there to be copied.
    titles = ("Topic", "Exercise", "Points", "Quiz questions")
    table = Table(*(Column(title, overflow="fold") for title in titles), box=None, pad_edge=False)
    for topic in topics:
        table.add_row(
            plain(topic["name"], "bold"),
            plain("\n".join(topic["exercises"])),
            "\n".join(f"{points:g}" for points in topic["points"].values()) + "\n",
            plain(", ".join(topic["questions"]) + "\n", "dim"),
        )
    open_console().print(table)
