"""Files submissions in a gradebook, and settles which counts when a student has several."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from lis640.assessment.model import Assessment
from lis640.assessment.roster import Person, Roster, id_key
from lis640.gradebook.book import Gradebook
from lis640.gradebook.ledger import Drop, HandMark
from lis640.gradebook.linking import Link, group_members, link
from lis640.gradebook.receipts import Receipt, decoded
from lis640.gradebook.responses import written_in
from lis640.gradebook.standings import Standings
from lis640.storage.files import safe_stem
from lis640.storage.stored import digest_of
from lis640.student.answers import typed_answers
from lis640_grader.reading import Code, Submission


class Filing:
    """The receipts of a gradebook while more are added. Use it within one transaction."""

    def __init__(
        self, book: Gradebook, assessment: Assessment, given: Roster | None = None
    ) -> None:
        """`given` becomes the roster."""
        self.book, self.assessment, self.receipts = book, assessment, book.receipts()
        before = Standings(book)
        self.dropped, self._ledger = {student.id for student in before.dropped}, before.ledger
        is_timed = before.roster and before.roster.lms
        self._times = {s.id: s.person.submitted for s in before.students if s.person and is_timed}
        if given:
            book.set_fact("roster", given)
        self._stems = {receipt.page.casefold() for receipt in self.receipts.values()}
        self._roster = roster = book.roster
        self._groups = {
            id for id, r in self.receipts.items() if roster and group_members(r, roster)
        }
        self._by_owner: dict[str, list[Receipt]] = {}
        for receipt in sorted(self.receipts.values(), key=lambda r: r.id in self.dropped):
            self._by_owner.setdefault(id_key(receipt.owner or receipt.id), []).append(receipt)

    def receive(self, arrivals: Sequence[Receipt], download: Path) -> None:
        facts = {"download": self.book.name_for(download), "received": datetime.now(UTC)}
        arrivals = [replace(arrived, **facts) for arrived in arrivals]
        if not self.assessment.outline.is_exam:
            self._split_stored_groups()
            arrivals = [own for arrived in arrivals for own in self._for_each_member(arrived)]
        else:
            owners = self.owners(arrivals)
            arrivals = [self._beside_its_row(arrived, owners[arrived.id]) for arrived in arrivals]
        for arrived in arrivals:
            stored = self.receipts.get(arrived.id)
            self.put(self._settled(stored, arrived) if stored else arrived)

    def put(self, receipt: Receipt) -> None:
        stored = self.receipts.get(receipt.id)
        page = stored.page if stored else safe_stem(receipt.id, self._stems)
        self._stems.add(page.casefold())
        if (receipt := replace(receipt, page=page)) != stored:
            self.receipts[receipt.id] = receipt
            self.book.file([receipt])

    def owners(self, receipts: Sequence[Receipt]) -> dict[str, str]:
        """Whose paper each should be. Our roster may know ids that the exam's did not."""
        exam, roster = self.assessment, self._roster
        owners = (paper.owner for paper in exam.by_owner.values())
        people = tuple(Person(o.id, o.name, (*o.aliases, o.stem)) for o in owners)
        built = Roster(people, exam.roster.lms if exam.roster else "", [])
        listed = link(receipts, roster) if roster else {}
        known_as = [
            Receipt(r.id, name=person.name, aliases=(person.id, *person.aliases)) if person else r
            for r in receipts
            for person in [_only(listed.get(r.id, Link()))]
        ]
        direct, indirect = link(receipts, built), link(known_as, built)
        found = {r.id: _only(direct[r.id]) or _only(indirect[r.id]) for r in receipts}
        return {id: person.id if person else "" for id, person in found.items()}

    def find(self, id: str, owner: str, as_notebook: bool) -> Receipt | None:
        """A second notebook under another name is another submission, for a person to judge."""
        own = [r for r in self._by_owner.get(id_key(owner or id), []) if r.owner == owner]
        fitting = [r for r in own if not as_notebook or r.handed_as in ("", id)]
        if not fitting and id in self.receipts:  # it was nobody's until the roster grew
            fitting = [r for r in self._by_owner.get(id_key(id), []) if not r.owner]
        return fitting[0] if fitting else None

    def free_id(self, id: str) -> str:
        """An LMS's number for one student may be the roster's for another."""
        return self.free_id(f"{id}+") if id in self.receipts else id

    def _for_each_member(self, receipt: Receipt) -> list[Receipt]:
        """A Moodle group's work is filed once for each member, under their participant number."""
        own = []
        for person in group_members(receipt, self._roster) if self._roster else ():
            id = f"{person.id} ({receipt.name})" if person.id in self._groups else person.id
            own.append(
                replace(receipt, id=id, name=person.name, aliases=(person.id,), group=receipt.name)
            )
        return own or [receipt]

    def _split_stored_groups(self) -> None:
        """Those that were filed before a worksheet told their members. Their marks go with them."""
        for id in sorted(self._groups - self.dropped):
            marks = (e for e in self._ledger.about([id]) if isinstance(e, HandMark))
            kept = [mark for mark in marks if mark.number not in self._ledger.replaced]
            for own in self._for_each_member(group := self.receipts[id]):
                if own.id not in self.receipts:
                    self.put(own)
                    self.book.append(replace(mark, student=own.id, replaces=()) for mark in kept)
            self.book.append(
                [Drop(group.digest, student=id, comment="It is filed under each member.")]
            )

    def _beside_its_row(self, arrived: Receipt, owner: str) -> Receipt:
        stored = self.find(arrived.id, owner, as_notebook=True)
        id = stored.id if stored else self.free_id(arrived.id)
        filed = replace(arrived, id=id, owner=owner, handed_as=arrived.id)
        return replace(filed, lms="", name=stored.name) if stored and id != arrived.id else filed

    def _settled(self, stored: Receipt, arrived: Receipt) -> Receipt:
        """The newer one counts, unless that would throw good work away."""
        if arrived.digest == stored.digest:
            return _again(stored, arrived)
        if not stored.digest or stored.id in self.dropped:
            return arrived
        ordered = arrived.lms == stored.lms and arrived.order != stored.order
        if ordered and arrived.order < stored.order:
            return stored
        elsewhere = not ordered and arrived.download != stored.download
        if elsewhere and arrived.digest in stored.earlier:
            older = f"{arrived.download} holds an older version. That of {stored.download} counts."
            return replace(stored, rivalry=older)
        if arrived.problem and arrived.attached and stored.code and self.assessment.outline.written:
            return _with_documents(stored, arrived)
        old, new = self._answers(stored), self._answers(arrived)
        if not stored.problem and (flaw := arrived.problem or self._flaw(arrived, old, new)):
            stays = f"A later submission is no use, so the earlier one counts. {flaw}"
            return replace(stored, rivalry=stays)
        earlier, stale = (*stored.earlier, stored.digest), self._times.get(stored.id, "")
        arrived = replace(arrived, earlier=earlier, stale_time=stale)
        if lost := sorted(old.keys() - new.keys()):
            lacks = f"It replaced a submission that also answered {', '.join(lost)}."
            return replace(arrived, rivalry=lacks, disputed=True)
        if elsewhere and not (arrived.lms or arrived.rivalry):  # a file's name is weak proof
            return replace(arrived, rivalry=f"It replaced the submission from {stored.download}.")
        return arrived

    def _flaw(self, arrived: Receipt, old: dict[str, str], new: dict[str, str]) -> str:
        """Why a submission that lacks some of the stored answers looks like a failed upload."""
        if not (lost := sorted(old.keys() - new.keys())):
            return ""
        files = self._submission(arrived).files
        empty = [file.path for file in files if not any(cell.text for cell in file.cells)]
        flaws = [*arrived.notes, *(f"{path} is empty." for path in empty if "__init__" not in path)]
        if flaws or all(old.get(name, "").startswith(text) for name, text in new.items()):
            return " ".join([*flaws[:3], f"It lacks {', '.join(lost)}."])
        return ""

    def _answers(self, receipt: Receipt) -> dict[str, str]:
        """The text of each task's answer that is there and parses."""
        if not receipt.code:
            return {}
        submission, outline = self._submission(receipt), self.assessment.outline
        code, typed = Code(submission), typed_answers(submission)
        found = ((task.name, code.find(task.name)) for task in outline.exercises)
        answers = {n: d.source for n, d in found if d and not (d.is_stub or d.syntax_error)}
        answers |= {name: typed[name].text for name in outline.names if name in typed}
        under = written_in(self.book, receipt)
        for name in (task.name for task in outline.written if task.name in under):
            answers[name] = answers.get(name, "") + digest_of(under[name])
        return answers | {file.name: file.digest for file in receipt.attached if outline.written}

    def _submission(self, receipt: Receipt) -> Submission:
        return decoded(self.book.content(receipt.code))


def _again(stored: Receipt, arrived: Receipt) -> Receipt:
    """Handing in the same work again makes nobody late."""
    first = min(arrived, stored, key=lambda receipt: receipt.order) if stored.files else arrived
    is_same_attempt = arrived.order == stored.order and stored.submitted
    return replace(
        arrived,
        order=max(stored.order, arrived.order),
        submitted=stored.submitted if is_same_attempt else first.submitted,
        flagged_late=first.flagged_late,
        rivalry=stored.rivalry or arrived.rivalry,
        disputed=stored.disputed or arrived.disputed,
        **{
            name: getattr(stored, name)
            for name in ("received", "earlier", "stale_time", "notes", "paper", "failure")
        },
    )


def _with_documents(stored: Receipt, arrived: Receipt) -> Receipt:
    """A report that is sent after the notebook joins it."""
    joined = replace(stored, kept=stored.kept | arrived.kept)
    names = ", ".join(file.name for file in arrived.attached)
    joined = replace(joined, digest=digest_of(joined.code, joined.written, joined.attached))
    return replace(joined, rivalry=f"{names} came later, and was added to it.")


def _only(found: Link) -> Person | None:
    return found.person or (found.candidates[0] if len(found.candidates) == 1 else None)
