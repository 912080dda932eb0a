"""Draws papers. A question depends on the seed, its owner and its template, and nothing else."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

import msgspec
from msgspec.structs import replace

from lis640.assessment.model import Outline, Owner, Paper
from lis640.gradebook.arrivals import page_name
from lis640.intake.rosters import Roster, id_key
from lis640_grader.questions import Question, Template
from lis640_grader.questions.model import LETTERS

# Consonants alone spell no word, and no spreadsheet takes them for a number.
_ALPHABET = "BCDFGHJKLMNPQRSTVWXZ"
STAMPED = "# Paper "
_STAMP = re.compile(f"{STAMPED}([{_ALPHABET}]{{4}}-[{_ALPHABET}]{{4}})")


def derived_seed(seed: int, *words: str) -> int:
    """One way: it tells nothing of the seed, nor of any other derived from it."""
    digest = hashlib.sha256(msgspec.json.encode([str(seed), *words])).digest()
    return int.from_bytes(digest[:8]) >> 1


def new_owners(papers: Sequence[Paper], roster: Roster | None, versions: int) -> Iterator[Owner]:
    """Whoever has no paper yet: of the roster or, without one, of the versions."""
    known = {_identity(paper.owner) for paper in papers}
    pages = {f"{paper.owner.stem}.html".casefold() for paper in papers}
    people = [Owner(p.id, p.name, p.aliases) for p in roster.people] if roster else []
    for owner in people or [Owner(letter=letter) for letter in LETTERS[:versions]]:
        if _identity(owner) not in known:
            page = page_name(owner.id or f"version-{owner.letter}", pages)
            pages.add(page.casefold())
            yield replace(owner, stem=page.removesuffix(".html"))


def draw_paper(
    outline: Outline, templates: Mapping[str, Template], seed: int, owner: Owner
) -> Paper:
    questions = {
        name: templates[name].generate(derived_seed(seed, owner.id, owner.letter, name))
        for name in outline.generated
    }
    asked = [
        f"{name} {question.prompt} {question.answer.form}" for name, question in questions.items()
    ]
    number = derived_seed(seed, "stamp", outline.title, owner.id, owner.letter, *asked)
    stamp = "".join(_ALPHABET[number // len(_ALPHABET) ** at % len(_ALPHABET)] for at in range(8))
    return Paper(owner, f"{stamp[:4]}-{stamp[4:]}", questions)


def stamps_in(texts: Iterable[str]) -> set[str]:
    return {stamp for text in texts for stamp in _STAMP.findall(text)}


def draw_pool(template: Template, seed: int, size: int) -> list[Question]:
    """Up to `size` different questions, for an LMS to pick from."""
    seeds = (derived_seed(seed, "pool", str(at), template.name) for at in range(2 * size))
    return distinct(map(template.generate, seeds), size)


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
