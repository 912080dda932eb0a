"""What a command says of a class: a summary in the terminal, or JSON."""

import json
import shlex
import statistics
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import click
import msgspec

from lis640.gradebook.groups import group_id, wrong_answers
from lis640.gradebook.ledger import ABSENT, Entry, HandMark, Ledger, Undo, author_of
from lis640.gradebook.marks import Mark
from lis640.gradebook.review import Doubt
from lis640.gradebook.standing import Standing
from lis640.gradebook.standings import Standings
from lis640.publish.grades import Move, Publication
from lis640.render.as_json import submission_data
from lis640.render.words import counted, first_few
from lis640_grader.result import SubmissionResult

MAX_LINES, MAX_MOVES, MAX_MISTAKES, MAX_NAMES = 12, 50, 5, 6

Section = tuple[str, list[str]]  # a title and its lines


def show(published: Publication, as_json: bool = False, marked: int | None = None) -> None:
    """`marked` is how many submissions this run had to mark."""
    if as_json:
        click.echo(json.dumps(_class_data(published) | {"marked": marked or 0}))
        print_sections([("Note", published.remarks)], err=True)
    else:
        print_sections(_sections(published, marked))


def show_feedback(published: Publication, download: str) -> None:
    """In full, for the one submission that came from there."""
    from lis640.render.terminal import open_console, show_submission

    for student in published.standings.students:
        if student.receipt and student.receipt.download == download:
            show_submission(open_console(), _result(student))
            click.echo()


def show_adjusted(published: Publication, made: Sequence[Entry], as_json: bool) -> None:
    """With whatever of other people's it took the place of, and what is now in doubt."""
    if as_json:
        show(published, as_json)
        return
    standings, keys = published.standings, {entry.student for entry in made}
    done = (
        f"{counted(len(keys), 'student')}. " if made else "Nothing was new, so nothing was added. "
    )
    earlier = [
        standings.ledger.entries[number - 1]
        for entry in made
        for number in (entry.undoes if isinstance(entry, Undo) else getattr(entry, "replaces", ()))
    ]
    doubts = [d for s in standings.students if not keys.isdisjoint(s.keys) for d in s.doubts]
    print_sections(
        [
            ("Adjusted", [f"{done}{standings.book.folder} is up to date."]),
            ("No longer counts", first_few([entry_line(entry) for entry in earlier], MAX_LINES)),
            _moves(published),
            ("To review", first_few(_doubts(doubts), MAX_LINES)),
            ("Note", [*published.remarks, *_next_steps(standings, doubts)]),
        ]
    )


def entry_line(entry: Entry, ledger: Ledger | None = None) -> str:
    """With the `ledger`, it says if the entry no longer counts."""
    when = f"{entry.at.astimezone():%Y-%m-%d %H:%M}" if entry.at else "undated"
    whole = "total" if isinstance(entry, HandMark) else ""
    about = " ".join(filter(None, [_student_of(entry) or "everyone", entry.task or whole]))
    comment = f' "{entry.comment}"' if entry.comment else ""
    fate = f" ({fate})" if ledger and (fate := ledger.fate_of(entry)) else ""
    return f"#{entry.number}  {when}  {author_of(entry)}  {about}: {entry.words}{comment}{fate}"


def entry_data(entry: Entry, ledger: Ledger) -> dict[str, Any]:
    fields = msgspec.to_builtins(msgspec.structs.asdict(entry))
    about = {"student": _student_of(entry), "what": entry.words, "fate": ledger.fate_of(entry)}
    return {"kind": entry.__struct_config__.tag, **fields, **about}


def _student_of(entry: Entry) -> str:
    return entry.student.removeprefix(ABSENT)


def _class_data(published: Publication) -> dict[str, Any]:
    students = published.standings.students
    return {
        "submissions": [_submission(student) for student in students if student.receipt],
        "graded_on": published.standings.setup.basis,
        "missing": [
            {"id": s.id, "name": s.name, "score": s.score} for s in students if not s.receipt
        ],
        "review": [{"id": d.id, "name": d.name, "reason": d.reason} for d in published.review],
        "moved": msgspec.to_builtins(published.moved),
    }


def _result(student: Standing) -> SubmissionResult:
    assert student.receipt
    notes = (*student.receipt.notes, *filter(None, [student.problem]))
    results = tuple(mark.result for mark in student.marks.values())
    return SubmissionResult(student.id, results, notes, student.among.setup.basis)


def _submission(student: Standing) -> dict[str, Any]:
    data = submission_data(_result(student))
    for shown, (name, mark) in zip(data["exercises"], student.marks.items(), strict=True):
        shown |= _people_on(mark) | {
            "group": group_id(mark.judged) if name in student.results else None
        }
    return data | {
        "score": student.score or 0,
        "name": student.name,
        "roster_id": student.person.id if student.person else None,
        "status": student.label,
        "pending": student.pending,
        "problem": student.problem or None,
        "days_late": student.lateness.days,
        "late_penalty": student.penalty,
        "adjustments": [
            {
                "exercise": m.task or None,
                "score": m.score,
                "add": m.add,
                "comment": m.comment,
                "by": m.by,
            }
            for m in student.adjustments
        ],
    }


def _people_on(mark: Mark) -> dict[str, Any]:
    """What a marker reads, and who gave the mark."""
    response, decision, data = mark.response, mark.decision, dict[str, Any]()
    if mark.judged.status == "pending":
        data["response"] = {
            "text": response.text,
            "attachments": [a.name for a in response.attachments],
        }
    if mark.result.status == "marked":
        last = decision.marks[-1]
        data |= {"marked_by": author_of(last), "marked_at": msgspec.to_builtins(last.at)}
    return data | {"message": decision.obstacle} if decision.obstacle else data


def _sections(published: Publication, marked: int | None) -> Iterator[Section]:
    standings, folder = published.standings, published.standings.book.folder
    students = standings.students
    most = MAX_LINES if folder else sys.maxsize  # or else there is no report to hold the rest
    if folder is None:
        yield "Scores", [_score_line(student) for student in students if student.receipt]
    yield standings.outline.title or "The class", list(_overview(standings, marked))
    mistakes = [group for group in wrong_answers(students) if group.mistake][:MAX_MISTAKES]
    yield "Commonest mistakes", [f"{len(group.members):>4}  {group.id}" for group in mistakes]
    yield _moves(published)
    yield "Missing", first_few([_who(s.id, s.name) for s in students if s.label == "missing"], most)
    yield "To review", first_few(_doubts(published.review), most)
    files = [f"{name:<12} {remark}".rstrip() for name, remark in published.files.items()]
    yield f"Written to {folder}", files
    advice = ["Nothing was saved. Add --out DIR for feedback pages, a report and spreadsheets."]
    steps = _next_steps(standings, published.review)
    yield "Note", [*published.remarks, *steps] if folder else advice


def _next_steps(standings: Standings, doubts: Sequence[Doubt]) -> Iterator[str]:
    book, is_exam = standings.book, standings.outline.is_exam
    place, doubts = shlex.quote(str(book.exam_folder or book.folder)), [d for d in doubts if d.id]
    if any(doubt.needs_mark for doubt in doubts):
        means = "in the answer sheet, or with" if is_exam else "with"
        yield f"Give the marks that are awaited {means}:"
        yield f"  lis640 adjust {place} ID --task NAME --score N"
    if is_exam and any(student.status == "ungraded" for student in standings.students):
        yield "Where the version is in doubt, say which one to mark it as:"
        yield f"  lis640 exam assign {place} ID VERSION"
    if not all(doubt.needs_mark for doubt in doubts):
        yield "Where you have looked, and the mark should stand, clear the entry with:"
        yield f"  lis640 adjust {place} ID --seen"


def _overview(standings: Standings, marked: int | None) -> Iterator[str]:
    students, basis = standings.students, standings.setup.basis
    counts = Counter(student.label for student in students)
    tally = ", ".join(f"{count} {status}" for status, count in counts.most_common())
    kept = counts["graded"] + counts["provisional"] - (marked or 0)
    yield tally + (f" ({marked} now, {kept} unchanged)" if marked is not None and kept > 0 else "")
    yield f"Graded on {basis}: {', '.join(first_few([*standings.terms], MAX_NAMES))}"
    if scores := [student.score for student in students if student.score is not None]:
        mean, median = round(statistics.fmean(scores), 2), round(statistics.median(scores), 2)
        yield f"Mean {mean:g} and median {median:g}, out of {standings.points:g}"
    if late := sum(student.lateness.days > 0 for student in students):
        yield f"{late} late"
    if standings.dropped:
        yield f"Dropped: {', '.join(first_few([s.id for s in standings.dropped], MAX_NAMES))}"


def _score_line(student: Standing) -> str:
    line = (
        f"{_points(student.score):>7} / {student.among.points:g}  {_who(student.id, student.name)}"
    )
    return line if student.label == "graded" else f"{line}  ({student.label})"


def _moves(published: Publication) -> Section:
    return "Marks that moved", first_few([_moved(move) for move in published.moved], MAX_MOVES)


def _moved(move: Move) -> str:
    tasks = f" ({', '.join(move.items)})" if move.items else ""
    return f"{_who(move.id, move.name)}: {_points(move.before)} -> {_points(move.after)}{tasks}"


def _doubts(doubts: Iterable[Doubt]) -> list[str]:
    students: dict[str, list[str]] = defaultdict(list)
    for doubt in doubts:
        students[doubt.reason] += [_who(doubt.id, doubt.name)] if doubt.id else []
    return [
        f"{', '.join(first_few(who, MAX_NAMES))}: {reason}" if who else reason
        for reason, who in students.items()
    ]


def _who(id: str, name: str) -> str:
    return f"{id} ({name})" if name and name != id else id


def _points(score: float | None) -> str:
    return "none" if score is None else f"{score:g}"


def print_sections(sections: Iterable[Section], err: bool = False) -> None:
    for title, lines in sections:
        if lines:
            click.secho(_printable(title), bold=True, err=err)
            click.echo("".join(f"  {_printable(line)}\n" for line in lines), err=err)


def _printable(text: str) -> str:
    """Escape codes and line breaks in students' text show, rather than act."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
