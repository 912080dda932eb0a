"""Turns an assignment into the files of its release."""

from dataclasses import dataclass, replace
from pathlib import Path

from msgspec import structs

from lis640.assessment.frozen import write_frozen
from lis640.assessment.model import INSTRUCTOR, STUDENT
from lis640.assessment.source import Source
from lis640.course.practice import is_public
from lis640.marking.audits import audits
from lis640.marking.bundle import Bundle
from lis640.publish.archives import inside
from lis640.publish.bundles import gradescope_zip, otter_tests, otter_zip
from lis640.publish.kit import kit_wheel, practice_for
from lis640.publish.notebooks import Handout
from lis640.publish.setup_cell import setup_cell
from lis640.publish.writing import Edited, write_handouts
from lis640.render.cells import ipynb_bytes
from lis640.storage.seeds import PUBLIC_SEED, seed_file
from lis640.student.public import Kit
from lis640_grader.errors import AuthoringError, InputError
from lis640_grader.marking import marking_faults


@dataclass(frozen=True)
class Released:
    handout: Handout
    sizes: dict[str, int]
    edited: Edited
    held_back: list[str]  # what has changed in the course since the first release
    public: list[str]  # the questions that a kit of an earlier version can show solved


def release(path: Path, folder: Path, refreeze: bool) -> Released:
    source = Source(path, released=not refreeze)
    if not source.settings.title.strip():
        raise InputError(f'{path}: `title` is empty. Write one: title = "Homework 1".')
    if path.resolve().is_relative_to((folder / STUDENT).resolve()):
        raise InputError(f"{path} lies in the folder for students. Move it and its seed elsewhere.")
    handout = Handout(source.outline, source.paper, source.course)
    handout = replace(handout, outline=source.proofread(source.outline, handout.listings))
    _ = source.late_policy, source.seed  # Their faults come before any long work.
    _audit(source, handout)
    files = _files(path.stem, source, handout)
    edited = write_handouts(folder, files)
    write_frozen(path, structs.replace(source.frozen, images=handout.outline.images))
    sizes = {name: len(content) for name, content in files.items()}
    public = [
        name
        for name, question in source.paper.questions.items()
        if name in source.templates and is_public(source.templates[name], question)
    ]
    held_back = _held_back(source, Source(path, released=False))
    return Released(handout, sizes, edited, held_back, public)


def _audit(source: Source, handout: Handout) -> None:
    names, seeds = [listing.name for listing in handout.listings], [PUBLIC_SEED, source.seed]
    found = audits(source.course, names, seeds, mutate=False) if names else ()
    problems = [f"  {audit.name}: {problem}" for audit in found for problem in audit.problems]
    for name, question in source.paper.questions.items():
        problems += [f"  {name}: {fault}" for fault in marking_faults(question)]
    if problems:
        report = "\n".join(problems)
        if all(": At 1 of 2 seeds" in problem for problem in problems):
            seed = seed_file(source.path)
            report += f"\nIf nothing has been handed out yet, deleting {seed} draws other cases."
        raise AuthoringError(f"Nothing was released, because the audit failed:\n{report}")


def _files(stem: str, source: Source, handout: Handout) -> dict[str, bytes]:
    outline, listings, public = source.outline, handout.listings, source.public
    scheme = public.scheme_for(public.assigned, [listing.name for listing in listings])
    bundle = Bundle(source.scheme(outline.names), scheme)
    kit = Kit(outline.title, tuple(listings), scheme, public.forms, public.written)
    practice = practice_for({listing.topic for listing in listings}, source.paper.questions)
    wheel, content = kit_wheel(stem, kit, practice)
    solved = replace(handout, solved=True).cells(setup_cell(f"../{STUDENT}/{wheel}"))
    student = {f"{stem}.ipynb": ipynb_bytes(handout.cells(setup_cell(wheel))), wheel: content}
    instructor = {
        f"{stem}-solved.ipynb": ipynb_bytes(solved),
        "gradescope/autograder.zip": gradescope_zip(bundle),
        "otter/autograder.zip": otter_zip(bundle),
    }
    return inside(STUDENT, student | otter_tests(scheme)) | inside(INSTRUCTOR, instructor)


def _held_back(released: Source, current: Source) -> list[str]:
    def exercises(source: Source) -> set[str]:
        return {name for names in source.frozen.exercises.values() for name in names}

    then, now = released.paper.questions, current.paper.questions
    changed = (name for name in now | then if now.get(name) != then.get(name))
    return [*sorted(exercises(current) ^ exercises(released)), *changed]
