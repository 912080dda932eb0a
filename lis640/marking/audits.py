"""Audits questions, and many exercises on every core, and shows what was found."""

import functools
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from lis640.assessment.source import Source
from lis640.course.exercises import Course
from lis640.course.proofs import proofs
from lis640.course.questions import all_templates, file_templates
from lis640.parallel import cores, spread
from lis640.render.terminal import plain
from lis640.render.words import counted
from lis640_grader.audit.report import Audit
from lis640_grader.errors import AuthoringError, InputError
from lis640_grader.marking import marking_faults
from lis640_grader.questions import Template

MAX_PROCESSES = 8  # each may hold an AlexNet


@dataclass(frozen=True)
class Audited:
    course: Course
    exercises: list[str]
    templates: list[Template]


def audited(targets: Sequence[str]) -> Audited:
    """Targets are topics, exercises and questions, after at most one .toml or .py file."""
    if not targets or Path(targets[0]).suffix.lower() not in (".py", ".toml"):
        course = _course(())
        return _named(course, targets or [*course.listings, *all_templates()])
    path, names = Path(targets[0]), targets[1:]
    if path.suffix.lower() == ".toml":
        source = Source(path)
        course, outline = source.course, source.outline
        own = [*(task.name for task in outline.exercises), *outline.questions]
        lack = "has no exercise or question to audit."
    else:
        course = _course((path.resolve(),))
        own = [*_own(course), *(template.name for template in file_templates(path.resolve()))]
        lack = "declares no exercise or question. Use @exercise(...) or @template."
    if not (names or own):
        raise InputError(f"{path} {lack}")
    return _named(course, names or own)


def _named(course: Course, names: Sequence[str]) -> Audited:
    """A topic stands for its exercises and its questions."""
    wanted = {name.lower() for name in names}
    known = all_templates(course.files).values()
    templates = [found for found in known if wanted & {found.name.lower(), found.topic.lower()}]
    asked = {word.lower() for found in templates for word in (found.name, found.topic)}
    coded = {word.lower() for word in [*course.listings, *course.topics]}
    exercises = course.select([name for name in names if name.lower() not in asked - coded])
    return Audited(course, exercises, templates)


def question_audit(template: Template, seeds: Sequence[int]) -> Audit:
    """Its key must pass, and none of its known wrong answers may."""
    try:
        questions = [template.generate(seed) for seed in seeds]
    except AuthoringError as error:
        return Audit(template.name, problems=(str(error),))
    faults = dict.fromkeys(fault for question in questions for fault in marking_faults(question))
    mistakes = {known.id for question in questions for known in question.answer.misconceptions}
    return Audit(template.name, mistakes=len(mistakes), seeds=len(seeds), problems=tuple(faults))


def audits(
    course: Course, names: Sequence[str], seeds: Sequence[int], mutate: bool = True
) -> Iterator[Audit]:
    _ = _course(course.files).declarations  # imported once, where processes are forked
    one = functools.partial(_audit, course.files, seeds, mutate)
    early: dict[int, Audit | None] = {}
    with closing(spread(one, names, min(cores(), MAX_PROCESSES))) as finished:
        for at, name in enumerate(names):
            while at not in early:
                early.update([next(finished)])
            yield early[at] or Audit(name, problems=("Auditing it crashed Python.",))


def show_audits(
    console: Console, course: Course, names: Sequence[str], found: Iterator[Audit]
) -> bool:
    """Returns whether all are sound."""
    done, width = [], max(map(len, names))
    for audit in found:
        done.append(audit)
        _show(console, audit, width)
    built_in = [name for name in names if name not in _own(course)]
    activations = [name for name in built_in if course.listings[name].topic == "activations"]
    for title, steps in (proofs(activations) if activations else {}).items():
        console.print(Text(f"\nProof of the derivative: {title}", "bold"))
        console.print(plain("\n".join(f"    {step}" for step in steps)))
    console.print(Text(f"\n{_summary(done)}", "bold"))
    return all(audit.is_sound for audit in done)


def show_question_audits(console: Console, found: Sequence[Audit]) -> bool:
    """Lists only those that are unsound, and returns whether there are none."""
    unsound = [audit for audit in found if not audit.is_sound]
    for audit in unsound:
        _show(console, audit, width=0)
    verdict = (
        f"Something is wrong with {', '.join(audit.name for audit in unsound)}."
        if unsound
        else f"{counted(len(found), 'question')}: at {counted(found[0].seeds, 'seed')}, every key "
        f"passes, and no known wrong answer does ({sum(audit.mistakes for audit in found)} in all)."
    )
    console.print(plain(verdict, "bold"))
    return not unsound


def _show(console: Console, audit: Audit, width: int) -> None:
    facts = f"{counted(audit.cases, 'case')}, {counted(audit.mistakes, 'mistake')}"
    if audit.mutants:
        facts += f", {audit.mutants - len(audit.survivors)} of {audit.mutants} mutants killed"
    verdict = ("ok     ", "green") if audit.is_sound else ("WRONG  ", "red")
    console.print(
        Text.assemble(verdict, plain(f"{audit.name:<{width}}  "), facts if audit.cases else "")
    )
    lines = [plain(problem, "red") for problem in audit.problems]
    if audit.is_weak:
        lines.append(Text("Too many mutants earn full marks. Add cases that expose them.", "red"))
    for before, after in audit.survivors:
        lines += [plain(f"survives: {after}", "yellow"), plain(f"     for: {before}", "dim")]
    for line in lines:
        console.print(Padding.indent(line, 7))


def _summary(done: list[Audit]) -> str:
    unsound = [audit.name for audit in done if not audit.is_sound]
    mutants, survivors = sum(a.mutants for a in done), sum(len(a.survivors) for a in done)
    verdict = (
        f"Something is wrong with {', '.join(unsound)}."
        if unsound
        else f"At {counted(done[0].seeds, 'seed')}, every solution passes, every stub fails, and "
        f"each known mistake is told apart ({sum(audit.mistakes for audit in done)} in all)."
    )
    if not mutants:
        return verdict
    killed = f"{mutants - survivors} of {mutants} mutants killed ({1 - survivors / mutants:.1%})."
    advice = " Read each survivor: it either means the same, or needs a case."
    return f"{verdict}\n{killed}{advice if survivors else ''}"


def _own(course: Course) -> list[str]:
    private = course.private_files
    return [name for name, found in course.declarations.items() if found.file in private]


@functools.cache
def _course(files: tuple[Path, ...]) -> Course:
    return Course(files)


def _audit(files: tuple[Path, ...], seeds: Sequence[int], mutate: bool, name: str) -> Audit:
    from lis640_grader.audit.auditing import audit
    from lis640_grader.worker.surroundings import one_thread

    declarations = _course(files).declarations
    with one_thread():
        return audit(declarations[name], seeds, mutate, others=declarations)
