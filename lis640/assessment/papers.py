"""Draws papers. A question depends on the seed, its owner and its template, and nothing else."""

import hashlib
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence

import msgspec
from msgspec.structs import replace

from lis640.assessment.model import Outline, Owner, Paper
from lis640.assessment.roster import Roster, id_key
from lis640.course.practice import is_exhausted, unseen_question
from lis640.storage.files import safe_stem
from lis640.student.stamps import stamp_of_number
from lis640_grader.errors import InputError
from lis640_grader.questions import Question, Template
from lis640_grader.questions.model import LETTERS


def derived_seed(seed: int, *words: str) -> int:
    """One way: it tells nothing of the seed, nor of any other derived from it."""
    digest = hashlib.sha256(msgspec.json.encode([str(seed), *words])).digest()
    return int.from_bytes(digest[:8]) >> 1


def draw_templates(free: list[Template], count: int, seed: int) -> list[Template]:
    """From each topic in turn, and last those that do not vary or that practice exhausts."""
    if count > len(free):
        raise InputError(f"It draws {count}, but its topics have only {len(free)} left.")
    ranked = sorted(free, key=lambda template: derived_seed(seed, "draw", template.name))
    ranked.sort(key=lambda template: (not template.varies(), is_exhausted(template)))
    topics = dict.fromkeys(template.topic for template in ranked)
    by_topic = [[template for template in ranked if template.topic == topic] for topic in topics]
    in_turn = filter(None, itertools.chain(*itertools.zip_longest(*by_topic)))
    return sorted(itertools.islice(in_turn, count), key=free.index)


def new_owners(papers: Sequence[Paper], roster: Roster | None, versions: int) -> Iterator[Owner]:
    """Whoever has no paper yet: of the roster or, without one, of the versions."""
    known = {_identity(paper.owner) for paper in papers}
    stems = {paper.owner.stem.casefold() for paper in papers}
    people = [Owner(p.id, p.name, p.aliases) for p in roster.people] if roster else []
    for owner in people or [Owner(letter=letter) for letter in LETTERS[:versions]]:
        if _identity(owner) not in known:
            stem = safe_stem(owner.id or f"version-{owner.letter}", stems)
            stems.add(stem.casefold())
            yield replace(owner, stem=stem)


def draw_paper(
    outline: Outline, templates: Mapping[str, Template], seed: int, owner: Owner
) -> Paper:
    questions = {
        name: unseen_question(templates[name], derived_seed(seed, owner.id, owner.letter, name))
        for name in outline.questions
    }
    asked = [
        f"{name} {question.prompt} {question.answer.form}" for name, question in questions.items()
    ]
    number = derived_seed(seed, "stamp", outline.title, owner.id, owner.letter, *asked)
    return Paper(owner, stamp_of_number(number), questions)


def draw_pool(template: Template, seed: int, size: int) -> list[Question]:
    """Up to `size` different questions, for an LMS to pick from."""
    seeds = (derived_seed(seed, "pool", str(at), template.name) for at in range(2 * size))
    return distinct((unseen_question(template, start) for start in seeds), size)


def distinct(questions: Iterable[Question], most: int) -> list[Question]:
    found: dict[object, Question] = {}
    for question in questions:
        found.setdefault(question.content, question)
        if len(found) == most:
            break
    return list(found.values())


def _identity(owner: Owner) -> tuple[str, str]:
    """A roster that has been through a spreadsheet may have lost its ids' leading zeros."""
    return id_key(owner.id), owner.letter
