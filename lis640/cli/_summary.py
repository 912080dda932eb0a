"""What a command says of a class: a summary in the terminal, or JSON."""

import json
import statistics
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import click
import msgspec

from lis640.gradebook.groups import group_id, wrong_answers
from lis640.gradebook.standings import Standing
from lis640.publish.grades import Move, Published
from lis640.render.as_json import submission_data
from lis640_grader.result import SubmissionResult

MAX_LINES, MAX_MOVES, MAX_MISTAKES, MAX_NAMES = 12, 50, 5, 6

Section = tuple[str, list[str]]  # a title and its lines


def show(published: Published, as_json: bool = False, marked: int | None = None) -> None:
    """`marked` is how many submissions this run had to mark."""
    if as_json:
        click.echo(class_json(published, marked=marked or 0))
        print_sections([("Note", published.remarks)], err=True)
    else:
        print_sections(_sections(published, marked))


def show_feedback(published: Published, path: Path) -> None:
    """In full, for the one submission that came from this path."""
    from lis640.render.terminal import open_console, show_submission

    for s in published.standings:
        if s.receipt and s.receipt.download == str(path.resolve()):
            result = SubmissionResult(s.id, s.exercises, s.receipt.notes)
            show_submission(open_console(), result, published.setup.basis)
            click.echo()


def show_changes(published: Published, as_json: bool, students: int) -> None:
    if as_json:
        show(published, as_json)
        return
    done = [f"{students} student{'s' * (students != 1)}. {published.folder} is up to date."]
    print_sections([("Adjusted", done), _moves(published), ("Note", published.remarks)])


def class_json(published: Published, **more: Any) -> str:
    standings = published.standings
    return json.dumps(
        {
            "submissions": [_submission(standing) for standing in standings if standing.receipt],
            "graded_on": published.setup.basis,
            "missing": [
                {"id": s.id, "name": s.name, "score": s.score} for s in standings if not s.receipt
            ],
            "review": msgspec.to_builtins(published.review),
            "moved": msgspec.to_builtins(published.moved),
            **more,
        }
    )


def _submission(standing: Standing) -> dict[str, Any]:
    assert standing.receipt
    notes = (*standing.receipt.notes, *filter(None, [standing.problem]))
    data = submission_data(SubmissionResult(standing.id, standing.exercises, notes))
    for exercise, result in zip(data["exercises"], standing.exercises, strict=True):
        exercise["group"] = group_id(result) if result.name in standing.marks else None
    return data | {
        "score": standing.score or 0,
        "name": standing.name,
        "roster_id": standing.person.id if standing.person else None,
        "status": standing.label,
        "pending": standing.pending,
        "problem": standing.problem or None,
        "days_late": standing.lateness.days,
        "late_penalty": standing.penalty,
        "adjustments": [
            {
                "exercise": item or None,
                "score": made.score,
                "add": made.add,
                "comment": made.comment,
            }
            for item, made in standing.adjustments.items()
        ],
    }


def _sections(published: Published, marked: int | None) -> Iterator[Section]:
    standings, folder = published.standings, published.folder
    if folder is None:
        yield "Scores", _scores([standing for standing in standings if standing.receipt])
    yield published.setup.title or "The class", list(_overview(published, marked))
    mistakes = [group for group in wrong_answers(standings) if group.mistake][:MAX_MISTAKES]
    yield "Commonest mistakes", [f"{len(group.members):>4}  {group.id}" for group in mistakes]
    limit = (lambda lines, most: lines) if folder is None else _first
    yield _moves(published)
    missing = [_who(standing.id, standing.name) for standing in standings if not standing.receipt]
    yield "Missing", limit(missing, MAX_LINES)
    yield "To review", limit(_doubts(published), MAX_LINES)
    files = [f"{name:<12} {remark}".rstrip() for name, remark in published.files.items()]
    yield f"Written to {folder}", files
    advice = ["Nothing was saved. Add --out DIR for feedback pages, a report and spreadsheets."]
    yield "Note", published.remarks if folder else advice


def _overview(published: Published, marked: int | None) -> Iterator[str]:
    setup, standings = published.setup, published.standings
    counts = Counter(standing.label for standing in standings)
    tally = ", ".join(f"{count} {status}" for status, count in counts.most_common())
    kept = counts["graded"] + counts["provisional"] - (marked or 0)
    yield tally + (f" ({marked} now, {kept} unchanged)" if marked is not None and kept > 0 else "")
    names = ", ".join(_first(setup.names, MAX_NAMES))
    yield f"Graded on {setup.basis}: {names}" if setup.basis else f"Graded on {names}"
    if scores := [standing.score for standing in standings if standing.score is not None]:
        mean, median = statistics.fmean(scores), statistics.median(scores)
        yield f"Mean {round(mean, 2):g} and median {round(median, 2):g}, out of {setup.points:g}"
    if late := sum(standing.lateness.days > 0 for standing in standings):
        yield f"{late} late"


def _scores(standings: Sequence[Standing]) -> list[str]:
    return [
        f"{_points(s.score):>7} / {s.max_score:g}  {_who(s.id, s.name)}"
        + ("" if s.label == "graded" else f"  ({s.label})")
        for s in standings
    ]


def _moves(published: Published) -> Section:
    return "Marks that moved", _first([_moved(move) for move in published.moved], MAX_MOVES)


def _moved(move: Move) -> str:
    items = f" ({', '.join(move.items)})" if move.items else ""
    return f"{_who(move.id, move.name)}: {_points(move.before)} -> {_points(move.after)}{items}"


def _doubts(published: Published) -> list[str]:
    students: dict[str, list[str]] = defaultdict(list)
    for doubt in published.review:
        students[doubt.reason] += [_who(doubt.id, doubt.name)] if doubt.id else []
    return [
        f"{', '.join(_first(who, MAX_NAMES))}: {reason}" if who else reason
        for reason, who in students.items()
    ]


def _first(lines: list[str], most: int) -> list[str]:
    return lines if len(lines) <= most + 1 else [*lines[:most], f"and {len(lines) - most} more"]


def _who(id: str, name: str) -> str:
    return f"{id} ({name})" if name and name != id else id


def _points(score: float | None) -> str:
    return "none" if score is None else f"{score:g}"


def print_sections(sections: Iterable[Section], err: bool = False) -> None:
    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(errors="replace")
    for title, lines in sections:
        if lines:
            click.secho(_printable(title), bold=True, err=err)
            click.echo("".join(f"  {_printable(line)}\n" for line in lines), err=err)


def _printable(text: str) -> str:
    """Escape codes and line breaks in students' text show, rather than act."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
