"""Links submissions to the people of a roster. Where it is unsure, it links nobody."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from lis640.assessment.roster import Person, Roster, fold, id_key
from lis640.gradebook.receipts import Receipt

MIN_ID_IN_NAME = 4  # the 1 of hw_1_ann is nobody's id
_CURE = "Use a fresh roster from the LMS, or say whose it is with: adjust ID --is ROSTER_ID."


@dataclass(frozen=True)
class Link:
    person: Person | None = None
    doubt: str = ""
    candidates: tuple[Person, ...] = ()  # who may have handed it in, so is not missing


def link(
    receipts: Sequence[Receipt], roster: Roster, known: Mapping[str, str] | None = None
) -> dict[str, Link]:
    """By the id of each submission. No person is linked twice. `known` gives some their person."""
    index = _Index(roster)
    found = {receipt.id: index.candidates(receipt) for receipt in receipts}
    found |= {
        id: index.exact[who]
        for id, who in (known or {}).items()
        if id in found and who in index.exact
    }
    claims: dict[Person, list[str]] = defaultdict(list)
    for id, people in found.items():
        if len(people) == 1:
            claims[people[0]].append(id)
    links = {id: _link(people, claims) for id, people in found.items()}
    for receipt in (receipt for receipt in receipts if not found[receipt.id]):
        if members := group_members(receipt, roster):
            doubt = "It is a group's. Grade the download again, so that each member gets its mark."
            links[receipt.id] = Link(None, doubt, tuple(members))
    return links


def group_members(receipt: Receipt, roster: Roster) -> list[Person]:
    """Moodle names a group's folder after the group, with the group's number."""
    return roster.members_of(receipt.name) if receipt.lms == "Moodle" else []


def name_keys(name: str) -> set[str]:
    """A name with its words in any rotation, as in 'Ann Lee', 'Lee, Ann' and Canvas's 'leeann'."""
    words = [fold(word) for word in re.split(r"[\s,_.]+", name)]
    return {"".join(words[turn:] + words[:turn]) for turn in range(len(words))} - {""}


def _link(people: list[Person], claims: dict[Person, list[str]]) -> Link:
    if not people:
        return Link(doubt=f"Nobody on the roster matches it. {_CURE}")
    if len(people) > 1:
        listed = " or ".join(f"{person.name} ({person.id})" for person in people[:5])
        doubt = f"It could be by {listed}, so it is linked to neither. {_CURE}"
        return Link(None, doubt, tuple(people))
    if len(rivals := claims[people[0]]) > 1:
        doubt = (
            f"The submissions {' and '.join(rivals[:5])} all match {people[0].name or people[0].id}"
            " of the roster, so none is linked. Drop those that should not count."
        )
        return Link(None, doubt, tuple(people))
    return Link(people[0])


class _Index:
    def __init__(self, roster: Roster) -> None:
        def by(keys: Callable[[Person], Iterable[str]]) -> dict[str, list[Person]]:
            people = defaultdict(list)
            for person in roster.people:
                for key in set(keys(person)):
                    people[key].append(person)
            return people

        self.lms, self.rows = roster.lms, roster.rows
        self.exact = by(lambda person: [person.id])
        self.ids = by(lambda person: [id_key(person.id)])
        self.aliases = by(
            lambda p: [id_key(k) for a in (p.id, *p.aliases) for k in (a, a.partition("@")[0])]
        )
        self.names = by(lambda person: name_keys(person.name))

    def candidates(self, receipt: Receipt) -> list[Person]:
        by_id = self.exact.get(receipt.id) or self.ids.get(id_key(receipt.id), [])
        if receipt.lms == self.lms == "Moodle":
            numbered = by_id if not receipt.aliases else _found(self.ids, receipt.aliases)
            return [person for person in numbered if self._bears_name(person, receipt.name)]
        if receipt.lms and receipt.lms == self.lms:
            return self._among_readings(receipt, by_id) if receipt.other_ids else by_id
        by_id = by_id or _found(self.aliases, map(id_key, (receipt.id, *receipt.aliases)))
        by_name = self.names.get(fold(receipt.name or receipt.id), [])
        both = [person for person in by_id if person in by_name]
        if receipt.lms == "Moodle":  # its number is no id of the student's
            return both or by_name
        if receipt.name and by_id and by_name:
            return both or by_id + by_name
        return by_id or by_name or ([] if receipt.lms else self._within(receipt.id))

    def _among_readings(self, receipt: Receipt, by_id: list[Person]) -> list[Person]:
        """The name decides. A group's cannot, but the end of a longer number is no proof."""
        found = by_id + _found(self.ids, receipt.other_ids)
        named = [person for person in found if self._bears_name(person, receipt.name)]
        is_cut = any(other.endswith(receipt.id) for other in receipt.other_ids)
        return named or ([] if is_cut else found)

    def _bears_name(self, person: Person, name: str) -> bool:
        """Under blind marking, both say only "Participant". An old Moodle puts the group first."""
        ours, theirs = (
            {*map(fold, re.split(r"[\s,_.-]+", each))} - {""} for each in (person.name, name)
        )
        label = self.rows[person.row][0] if self.rows else ""
        is_blind = fold(label).rstrip("0123456789") == fold(name).rstrip("0123456789")
        return is_blind or ours <= theirs or theirs <= ours or fold(name) in name_keys(person.name)

    def _within(self, stem: str) -> list[Person]:
        """For a file name such as hw1_s1234 or ann_lee_final."""
        words = re.split(r"[\s_()-]+", stem)[:12]
        ids = [id_key(word) for word in words if len(word) >= MIN_ID_IN_NAME]
        spans = [(i, j) for i in range(len(words)) for j in range(i + 2, len(words) + 1)]
        by_id = _found(self.aliases, ids)
        by_name = _found(self.names, (fold("".join(words[i:j])) for i, j in spans))
        return [person for person in by_id if person in by_name] or by_id + by_name


def _found(index: dict[str, list[Person]], keys: Iterable[str]) -> list[Person]:
    return list(dict.fromkeys(person for key in keys for person in index.get(key, ())))
