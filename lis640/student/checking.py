"""Checks a saved file on the public cases, read and run exactly as grading will."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from rich.console import Console

from lis640.marking.submission import Graded, grade_chosen
from lis640.render.as_json import results_json
from lis640.render.terminal import open_console, plain, show_submission
from lis640.student.answers import reading_of, typed_answers
from lis640.student.public import Public, public_for
from lis640_grader.errors import InputError, unknown_name
from lis640_grader.reading import Submission, read_submission
from lis640_grader.reading.sources import SOURCE_SUFFIX
from lis640_grader.sandbox import Sandbox

WATCH_SECONDS = 0.25


def check_file(path: Path, public: Public | None, only: Sequence[str], sandbox: Sandbox) -> Graded:
    """Answers to questions come back as notes on how they are read, and are not marked."""
    if public is None:
        cells = (cell for file in read_submission(path, ()).files for cell in file.cells)
        public = public_for("\n".join(cell.text for cell in cells))
    submission = read_submission(path, public.topics)
    sandbox.hide(path)
    graded = grade_chosen(
        submission, public.topics, _chosen(public, only), public.scheme_for, sandbox
    )
    notes = (*graded.result.notes, *([] if only else _readings(public, submission)))
    return Graded(replace(graded.result, notes=notes), f"{graded.basis} (public cases)")


def exercises_named(public: Public, name: str) -> list[str]:
    """What a topic, an exercise, or a class whose methods are exercises stands for."""
    exercises = public.topics
    found = [each for each in exercises if name in (each, each.partition(".")[0])]
    found = found or [each for each in exercises if exercises[each].lower() == name.lower()]
    if not found:
        raise unknown_name("exercise or topic", name, {*exercises, *exercises.values()})
    return found


def show_checks(check: Callable[[], Graded], path: Path, watch: bool, as_json: bool) -> None:
    console = open_console()

    def show(graded: Graded) -> None:
        if as_json:
            print(results_json([graded.result], graded_on=graded.basis), flush=True)
        else:
            show_submission(console, graded.result, graded.basis)

    if not watch:
        show(check())
        return
    with suppress(KeyboardInterrupt):
        for _ in _saves(path):
            console.clear()
            try:
                show(check())
            except InputError as error:
                Console(stderr=True).print(plain(f"Error: {error}", "red"))
            Console(stderr=True).print(plain(f"\nWatching {path}. Ctrl-C stops.", "dim"))


def _saves(path: Path) -> Iterator[None]:
    """Yields at once, and again whenever a change to the code there has settled."""
    seen = previous = _stamps(path)
    yield
    while True:
        time.sleep(WATCH_SECONDS)
        now = _stamps(path)
        if now and now == previous and now != seen:
            seen = now
            yield
        previous = now


def _chosen(public: Public, only: Sequence[str]) -> tuple[list[str], str] | None:
    if only:
        names = (each for name in only for each in exercises_named(public, name))
        return list(dict.fromkeys(names)), "the exercises named by --only"
    return (list(public.assigned), f"the exercises of {public.title}") if public.title else None


def _readings(public: Public, submission: Submission) -> Iterator[str]:
    typed = typed_answers(submission)
    for name, form in public.forms.items():
        yield f"{name}: {reading_of(form, typed.get(name))[1]}"


def _stamps(path: Path) -> dict[Path, int]:
    with suppress(OSError):  # An editor may be replacing a file just now.
        inside = (
            file for file in path.rglob("*") if SOURCE_SUFFIX.search(file.name) and file.exists()
        )
        return {file: file.stat().st_mtime_ns for file in (inside if path.is_dir() else [path])}
    return {}
