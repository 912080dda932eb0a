"""Builds an exam's folder. What is stored there stands: a later build only adds what it lacks."""

import functools
import itertools
import operator
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from lis640.assessment.model import (
    GRADES,
    INSTRUCTOR,
    STORED,
    STUDENT,
    Assessment,
    ExerciseTask,
    Outline,
    Owner,
    Paper,
    Task,
    load_exam,
    store_exam,
)
from lis640.assessment.papers import draw_paper, draw_pool, new_owners
from lis640.assessment.proofreading import with_images, with_questions
from lis640.assessment.source import Source
from lis640.course.practice import is_exhausted, is_public
from lis640.course.questions import all_templates
from lis640.course.sources import Solutions, stub_preamble, with_prerequisites
from lis640.intake.answer_sheets import sheet_bytes
from lis640.intake.rosters import read_roster
from lis640.parallel import each
from lis640.publish.kit import kit_wheel
from lis640.publish.lms import NOTES, lms_files
from lis640.publish.notebooks import Handout
from lis640.publish.pdf.printing import pdfs
from lis640.publish.setup_cell import setup_cell
from lis640.publish.writing import write_handouts
from lis640.render.cells import ipynb_bytes
from lis640.render.images import Images
from lis640.storage.seeds import PUBLIC_SEED
from lis640.student.public import Kit
from lis640.student.scheme import Scheme
from lis640_grader.errors import InputError
from lis640_grader.questions import Template
from lis640_grader.questions.templates import SEEDS_TO_SEE_VARIETY

MAX_QUESTIONS = 150_000  # on all papers together
NOTEBOOKS, PAPERS = f"{STUDENT}/notebooks", f"{STUDENT}/pdf"
KEYS, LMS = f"{INSTRUCTOR}/keys", f"{INSTRUCTOR}/lms"


@dataclass(frozen=True)
class Built:
    folder: Path
    exam: Assessment
    added: Sequence[Paper]
    written: Sequence[str]
    edited: Sequence[str]  # left as they were
    fixed: Sequence[str]  # the questions that are the same on every paper
    exhausted: Sequence[str]  # those of which practice can have shown every variant
    public: Mapping[str, int]  # of the others, on how many kept papers each is one that kits show


@dataclass(frozen=True)
class _Made:
    files: dict[str, bytes]
    papers: list[Paper] = field(default_factory=list)
    images: dict[str, Images] = field(default_factory=dict)  # of their questions


def build_exam(
    path: Path, roster_file: Path | None, folder: Path, seed: int | None, anew: bool
) -> Built:
    source, roster = (
        Source(path, is_exam=True, seed=seed),
        read_roster(roster_file) if roster_file else None,
    )
    exam = _stored(source, folder, seed, anew) or _new(source)
    owners = list(new_owners(exam.papers, roster, source.settings.versions))
    _check_size(exam.outline, len(exam.papers) + len(owners))
    kits = [] if anew else sorted((folder / STUDENT).glob("*.whl"))
    wheel, kit = (kits[0].name, b"") if kits else _kit(source, path.stem, exam)
    jobs = list(_jobs(source, exam, owners, wheel, None if anew else folder))
    # First, so that the processes share whatever the templates import, and their public draws.
    drawn = [source.templates[name] for name in exam.outline.questions if name in source.templates]
    exhausted = [template.name for template in drawn if is_exhausted(template)]
    fixed = [template.name for template in drawn if owners and _is_fixed(template)]
    public = Counter(
        template.name
        for template, paper in itertools.product(drawn, exam.papers)
        if template.name not in exhausted and is_public(template, paper.questions[template.name])
    )
    made = each("Building", operator.call, jobs)
    added = [paper for part in made for paper in part.papers]
    exam = replace(
        exam, roster=roster or exam.roster, late=source.late_policy, papers=(*exam.papers, *added)
    )
    exam = replace(exam, outline=with_images(exam.outline, (part.images for part in made)))
    exam = replace(exam, builds=(*exam.builds, len(exam.papers))) if added else exam
    files = {name: content for part in made for name, content in part.files.items()}
    files |= {f"{STUDENT}/{wheel}": kit} if kit else {}
    files |= {n: make() for n, make in _sheets(exam) if anew or not (folder / n).exists()}
    store_exam(folder, exam)  # first, so that no paper can exist that it does not know
    edited = write_handouts(folder, files, prune=anew).kept
    return Built(folder, exam, added, list(files), edited, fixed, exhausted, public)


def _is_fixed(template: Template) -> bool:
    return len(draw_pool(template, PUBLIC_SEED, SEEDS_TO_SEE_VARIETY)) == 1


def _stored(source: Source, folder: Path, seed: int | None, anew: bool) -> Assessment | None:
    if anew and (folder / GRADES).exists():
        raise InputError(f"{folder} holds grades, so it is no draft. Build into a new folder.")
    if anew or not (folder / STORED).exists():
        return None
    exam = load_exam(folder)
    if exam.source != source.settings.digest or seed not in (None, int(exam.seed)):
        same = exam.source == source.settings.digest
        what = "with another seed" if same else f"from other settings than {source.path} has"
        raise InputError(
            f"{folder} holds an exam built {what}. If nobody has its papers yet, add "
            "--replace. Otherwise build into a new folder, or use `lis640 exam regrade`."
        )
    return exam


def _new(source: Source) -> Assessment:
    """Its exercises come with their solutions, for the printed keys."""
    outline, course = source.proofread(source.outline), source.course
    names = [task.name for task in outline.exercises]
    for name in names:
        for needed in set(with_prerequisites(course, [name])) - set(names):
            raise InputError(f"{source.path}: {name} cannot be run without {needed}. Add it.")

    def solved(task: Task) -> Task:
        is_code = isinstance(task, ExerciseTask)
        return replace(task, solution=Solutions(course).code(task.name)) if is_code else task

    sections = tuple(replace(s, tasks=tuple(map(solved, s.tasks))) for s in outline.sections)
    outline = replace(outline, sections=sections, preamble=tuple(stub_preamble(course, names)))
    return source.assessment(outline, source.seed)


def _check_size(outline: Outline, papers: int) -> None:
    if papers * len(outline.tasks) > MAX_QUESTIONS:
        raise InputError(
            f"{papers:,} papers of {len(outline.tasks)} questions pass the limit of "
            f"{MAX_QUESTIONS:,} questions in all. Split the roster between folders."
        )


def _kit(source: Source, stem: str, exam: Assessment) -> tuple[str, bytes]:
    """It has public cases for the code exercises, and nothing of the other questions."""
    tasks = exam.outline.exercises
    points = {task.name: task.points for task in tasks}
    keys = source.course.keys(points, PUBLIC_SEED, points) if tasks else ()
    scheme = Scheme(tuple(points), keys, exam.limits)
    listings, written = tuple(t.listing for t in tasks), [t.name for t in exam.outline.written]
    kit = Kit(exam.outline.title, listings, scheme, written=written, is_exam=True)
    return kit_wheel(f"exam {stem}", kit)


def _jobs(
    source: Source, exam: Assessment, owners: Sequence[Owner], wheel: str, folder: Path | None
) -> Iterator[Callable[[], _Made]]:
    """The longest first. What `folder` has is not made again."""
    outline, seed, includes = exam.outline, int(exam.seed), source.course.files

    def lacks(*names: str) -> bool:
        return folder is None or not all((folder / name).exists() for name in names)

    if owners or lacks(f"{LMS}/{NOTES}"):
        for gone in set(outline.questions) - _templates(includes).keys():
            raise InputError(f"No paper can be added: the question {gone} no longer exists.")
    if lacks(f"{LMS}/{NOTES}"):
        yield functools.partial(_for_lms, outline, includes, seed, source.settings.pool)
    for paper in (paper for paper in exam.papers if lacks(*_paths(paper.owner))):
        yield functools.partial(_again, outline, paper, wheel)
    for owner in owners:
        yield functools.partial(_for_owner, outline, includes, seed, owner, wheel)


@functools.cache
def _templates(includes: tuple[Path, ...]) -> dict[str, Template]:
    return all_templates(includes)


def _for_lms(outline: Outline, includes: tuple[Path, ...], seed: int, size: int) -> _Made:
    files = lms_files(outline, _templates(includes), seed, size)
    return _Made({f"{LMS}/{name}": content for name, content in files.items()})


def _for_owner(
    outline: Outline, includes: tuple[Path, ...], seed: int, owner: Owner, wheel: str
) -> _Made:
    paper = draw_paper(outline, _templates(includes), seed, owner)
    full = with_questions(outline, paper.questions.values(), _templates(includes))
    new = {name: own for name, own in full.images.items() if own != outline.images_of(name)}
    return _Made(_again(full, paper, wheel).files, [paper], new)


def _again(outline: Outline, paper: Paper, wheel: str) -> _Made:
    forms = {name: question.answer.form for name, question in paper.questions.items()}
    notebook = ipynb_bytes(Handout(outline, paper).cells(setup_cell(wheel, forms)))
    contents = notebook, *pdfs(outline, paper)
    return _Made(dict(zip(_paths(paper.owner), contents, strict=True)))


def _paths(owner: Owner) -> tuple[str, str, str]:
    stem = owner.stem
    return f"{NOTEBOOKS}/{stem}.ipynb", f"{PAPERS}/{stem}.pdf", f"{KEYS}/{stem}.pdf"


def _sheets(exam: Assessment) -> Iterator[tuple[str, Callable[[], bytes]]]:
    """One for each build that added papers, since the earlier ones may have been filled in."""
    for at, (start, end) in enumerate(itertools.pairwise([0, *exam.builds]), 1):
        name = f"{INSTRUCTOR}/answers-{at}.xlsx" if at > 1 else f"{INSTRUCTOR}/answers.xlsx"
        yield name, functools.partial(sheet_bytes, exam.outline, exam.papers[start:end])
