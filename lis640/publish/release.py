"""Turns an assignment into the files of its release."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from lis640.assessment.frozen import Frozen, encode_frozen, frozen_file
from lis640.assessment.source import Assignment
from lis640.marking.audits import audits
from lis640.marking.bundle import Bundle
from lis640.publish.archives import inside
from lis640.publish.bundles import gradescope_zip, otter_tests, otter_zip
from lis640.publish.kit import kit_wheel
from lis640.publish.notebooks import Homework
from lis640.publish.practice import practice_for
from lis640.publish.setup_cell import setup_cell
from lis640.publish.writing import PRIVATE, Written, write_release
from lis640.render.cells import ipynb_bytes
from lis640.storage.files import write_atomically
from lis640.storage.seeds import PUBLIC_SEED, seed_file
from lis640.student.public import Kit
from lis640_grader.errors import AuthoringError, InputError


@dataclass(frozen=True)
class Released:
    homework: Homework
    sizes: dict[str, int]
    written: Written
    held_back: list[str]  # what has changed in the course since the first release


def release(path: Path, folder: Path, refreeze: bool) -> Released:
    assignment = Assignment(path, released=not refreeze)
    if not assignment.file.title.strip():
        raise InputError(f'{path}: `title` is empty. Write one: title = "Homework 1".')
    if path.resolve().is_relative_to((folder / "student").resolve()):
        raise InputError(f"{path} lies in the folder for students. Move it and its seed elsewhere.")
    homework = Homework(assignment, assignment.file.title, assignment.names, assignment.questions)
    _ = homework.points, assignment.late_policy  # Their faults come before any long work.
    _audit(homework)
    files = _files(path.stem, homework)
    listed, asked = assignment.file.exercises, assignment.file.questions
    frozen = Frozen(
        listed_exercises=listed,
        exercises=assignment.names,
        listed_questions=asked,
        questions=assignment.questions,
    )
    written = write_release(folder, files)
    write_atomically(frozen_file(path), encode_frozen(frozen), mode=0o600)
    sizes = {name: len(content) for name, content in files.items()}
    return Released(homework, sizes, written, list(_held_back(path, assignment)))


def _audit(homework: Homework) -> None:
    assignment, names = homework.assignment, [listing.name for listing in homework.listings]
    seeds = [PUBLIC_SEED, assignment.seed]
    found = audits(assignment.course, names, seeds, mutate=False) if names else ()
    if problems := [f"  {audit.name}: {problem}" for audit in found for problem in audit.problems]:
        report = "\n".join(problems)
        if all(": At 1 of 2 seeds" in problem for problem in problems):
            seed = seed_file(assignment.path)
            report += f"\nIf nothing has been handed out yet, deleting {seed} draws other cases."
        raise AuthoringError(f"Nothing was released, because the audit failed:\n{report}")


def _files(stem: str, homework: Homework) -> dict[str, bytes]:
    assignment, names = homework.assignment, homework.names
    others = [listing.name for listing in homework.listings]
    public = assignment.scheme(names, PUBLIC_SEED, others)
    bundle = Bundle(assignment.scheme([*names, *homework.questions]), public)
    forms = {name: question.answer.form for name, question in homework.questions.items()}
    kit = Kit(homework.title, tuple(homework.listings), public, forms)
    topics = {listing.topic for listing in homework.listings}
    wheel, content = kit_wheel(stem, kit, practice_for(topics, homework.questions))
    solved = homework.cells(setup_cell(f"../student/{wheel}"), solved=True)
    student = {f"{stem}.ipynb": ipynb_bytes(homework.cells(setup_cell(wheel))), wheel: content}
    instructor = {
        f"{stem}-solved.ipynb": ipynb_bytes(solved),
        "gradescope/autograder.zip": gradescope_zip(bundle),
        "otter/autograder.zip": otter_zip(bundle),
    }
    return inside("student", student | otter_tests(public)) | inside(PRIVATE, instructor)


def _held_back(path: Path, released: Assignment) -> Iterator[str]:
    current = Assignment(path, released=False)
    yield from sorted({*current.names} ^ {*released.names})
    for name in {**current.questions, **released.questions}:
        if current.questions.get(name) != released.questions.get(name):
            yield name
