"""Checks a saved file on the public cases, read and run exactly as grading will."""

import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from rich.console import Console

from lis640.render.as_json import result_json
from lis640.render.terminal import open_console, plain, show_submission
from lis640.student.answers import reading_of, typed_answers
from lis640.student.kits import PREFIX
from lis640.student.public import Public, public_for
from lis640.student.scheme import Scheme
from lis640.student.stamps import stamps_in
from lis640_grader.errors import InputError, unknown_name
from lis640_grader.reading import Code, Submission, read_submission
from lis640_grader.reading.kinds import SOURCES, kind_of
from lis640_grader.result import SubmissionResult
from lis640_grader.sandbox import Sandbox

WATCH_SECONDS = 0.25


def check_file(
    path: Path, public: Public | None, only: Sequence[str], sandbox: Sandbox
) -> SubmissionResult:
    """Answers to questions come back as notes on how they are read, and are not marked."""
    submission = read_submission(path)
    public = public or public_for("\n".join(submission.texts))
    sandbox.hide(path)
    chosen = _chosen(public, only)
    result = grade_chosen(submission, public.topics, chosen, public.scheme_for, sandbox)
    notes = (*result.notes, *([] if only else _readings(public, submission)))
    return replace(result, notes=notes, basis=f"{result.basis} (public cases)")


def grade_chosen(
    submission: Submission,
    known: Collection[str],
    chosen: tuple[list[str], str] | None,
    scheme_for: Callable[[Sequence[str], Sequence[str]], Scheme],
    sandbox: Sandbox,
) -> SubmissionResult:
    """`scheme_for` takes the names to grade, and the exercises that their code calls."""
    code = Code(submission)
    defined = {name: found for name in known if (found := code.find(name))}
    names, basis = chosen or ([*defined], "the exercises it defines")
    called = [other for name in names if name in defined for other in defined[name].reaches]
    scheme = scheme_for(names, [name for name in called if name in known])
    advice = [] if chosen else handout_advice(submission)
    submission = replace(submission, notes=(*submission.notes, *code.notes, *advice))
    sandbox.prepare(scheme.grader.plans())
    return replace(scheme.grade(submission, sandbox.lane()), basis=basis)


def handout_advice(submission: Submission) -> list[str]:
    """For work that is graded on what it defines, although it was handed out with a kit."""
    code = "\n".join(submission.texts)
    if f"{PREFIX}exam_" in code and stamps_in(submission):
        return ["This is an exam paper, so its questions are left out. Use `lis640 exam grade`."]
    lacking = "its points, its questions and the instructor's own exercises are left out"
    return (
        [f"This is released homework. Without --assignment, {lacking}."] if PREFIX in code else []
    )


def exercises_named(public: Public, name: str) -> list[str]:
    """What a topic, an exercise, or a class whose methods are exercises stands for."""
    exercises = public.topics
    found = [each for each in exercises if name in (each, each.partition(".")[0])]
    found = found or [each for each in exercises if exercises[each].lower() == name.lower()]
    if not found:
        raise unknown_name("exercise or topic", name, {*exercises, *exercises.values()})
    return found


def show_result(result: SubmissionResult, as_json: bool) -> None:
    if as_json:
        print(result_json(result), flush=True)
    else:
        show_submission(open_console(), result)


def watch(check: Callable[[], SubmissionResult], path: Path, as_json: bool) -> None:
    """Checks at every save, until Ctrl-C."""
    with suppress(KeyboardInterrupt):
        for _ in _saves(path):
            open_console().clear()
            try:
                show_result(check(), as_json)
            except InputError as error:
                Console(stderr=True).print(plain(f"Error: {error}", "red"))
            Console(stderr=True).print(plain(f"\nWatching {path}. Ctrl-C stops.", "dim"))


def _saves(path: Path) -> Iterator[None]:
    """Yields at once, and again whenever a change to the code there has settled."""
    seen = previous = _change_times(path)
    yield
    while True:
        time.sleep(WATCH_SECONDS)
        now = _change_times(path)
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


def _change_times(path: Path) -> dict[Path, int]:
    with suppress(OSError):  # An editor may be replacing a file just now.
        inside = (
            file for file in path.rglob("*") if kind_of(file.name) in SOURCES and file.exists()
        )
        return {file: file.stat().st_mtime_ns for file in (inside if path.is_dir() else [path])}
    return {}
