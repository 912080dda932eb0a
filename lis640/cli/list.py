import json
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

import click

from ._options import assignment_option, json_option

if TYPE_CHECKING:
    from lis640.assessment.source import Source


class _Topic(TypedDict):
    name: str
    exercises: list[str]
    points: dict[str, float]
    questions: list[str]


@click.command()
@assignment_option
@json_option
def command(assignment: Path | None, as_json: bool) -> None:
    """Show the topics, exercises and quiz questions."""
    from lis640.assessment.source import Source

    topics = _contents(Source(assignment))
    if as_json:
        click.echo(json.dumps({"topics": topics}))
    else:
        _show(topics)


def _contents(source: "Source") -> list[_Topic]:
    exercises, listings = source.course.topics, source.course.listings
    points = {name: listing.points for name, listing in listings.items()} | source.points
    questions: dict[str, list[str]] = {}
    for template in source.templates.values():
        questions.setdefault(template.topic, []).append(template.name)
    return [
        _Topic(
            name=name,
            exercises=exercises.get(name, []),
            points={exercise: points[exercise] for exercise in exercises.get(name, [])},
            questions=questions.get(name, []),
        )
        for name in {**exercises, **questions}
    ]


def _show(topics: list[_Topic]) -> None:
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
