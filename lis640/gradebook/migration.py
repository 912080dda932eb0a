"""Rewrites a gradebook of format 1 in one transaction, after making a backup beside it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace as changed
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from lis640.assessment.late import LatePolicy
from lis640.assessment.model import INSTRUCTOR, Assessment, ExerciseTask, Outline, Section
from lis640.gradebook.book import SCHEMA, Gradebook, Setup
from lis640.gradebook.ledger import Drop, Entry, HandMark, PaperVersion, Ruling, undoing
from lis640.gradebook.linking import Link
from lis640.gradebook.marks import terms_of
from lis640.gradebook.on_paper import cell_entries, paper_of
from lis640.gradebook.receipts import Receipt, Response
from lis640.gradebook.standing import Standing
from lis640.gradebook.standings import Standings
from lis640.storage.files import create_once, safe_stem
from lis640.storage.stored import digest
from lis640.student.scheme import BY_HAND
from lis640_grader.errors import InputError
from lis640_grader.listing import Listing
from lis640_grader.result import ExerciseResult

Old = dict[str, Any]  # a record of format 1


def migrate(book: Gradebook, path: Path) -> None:
    def back_up(draft: Path) -> None:
        with closing(sqlite3.connect(path)) as old, closing(sqlite3.connect(draft)) as copy:
            old.backup(copy)

    with book.transaction():
        if book.database.execute("PRAGMA user_version").fetchone()[0] == 1:  # or another run won
            names = (path.with_name(f"{path.name}.v1{'+' * more}.bak") for more in range(100))
            create_once(next(name for name in names if not name.exists()), back_up)
            _Migration(book).run()


class _Migration:
    def __init__(self, book: Gradebook) -> None:
        self.book, rows = book, book.database.execute
        self.facts = {name: msgspec.json.decode(v) for name, v in rows("SELECT * FROM facts")}
        self.receipts = [msgspec.json.decode(r) for (r,) in rows("SELECT receipt FROM submissions")]
        self.works: dict[str, bytes] = dict(rows("SELECT * FROM sources"))
        self.results = rows("SELECT * FROM results").fetchall()
        query = "SELECT adjustment FROM adjustments ORDER BY rowid"
        self.adjustments: list[Old] = [msgspec.json.decode(made) for (made,) in rows(query)]
        self.exam: Assessment | None = book.assessment() if book.exam_folder else None
        self.old_digests: dict[str, str] = {}

    def run(self) -> None:
        for table in ("facts", "submissions", "sources", "results", "adjustments"):
            self.book.database.execute(f"DROP TABLE {table}")
        for statement in SCHEMA:
            self.book.database.execute(statement)
        if "setup" not in self.facts:
            return
        self.book.set_fact("setup", self._setup(self.facts["setup"]))
        for name in {"roster", "roster given", "written"} & self.facts.keys():
            self.book.set_fact(name, self.facts[name])
        if "published" in self.facts:
            self.book.set_fact("published", {"scores": self.facts["published"]})
        self._file_receipts()
        self._append_rulings()
        self._record_results()
        self._append_adjustments()

    def _setup(self, old: Old) -> Setup:
        if self.exam:
            outline = self.exam.outline
        elif any(item["number"] for item in old["items"]):
            raise InputError(
                f"{self.book.folder} holds an exam's grades. Put it back in its folder."
            )
        else:  # What kind each task is becomes known when it is next graded.
            listings = [Listing(i["name"], "", i["points"], "", "", "torch") for i in old["items"]]
            tasks = tuple(ExerciseTask(each.name, each.points, each) for each in listings)
            outline = Outline(old["title"], sections=(Section("", "", tasks),))
        late = msgspec.convert(old["late"], LatePolicy) if old["late"] else None
        return Setup(outline, old["seed"], dict.fromkeys(outline.names, "1"), old["basis"], late)

    def _file_receipts(self) -> None:
        """A dropped submission had lost its receipt, but not its work."""
        filed = {old["handin"]["id"] for old in self.receipts}
        stems = {old["page"].removesuffix(".html").casefold() for old in self.receipts}
        dropped = {id: was for id, was in self.facts.get("dropped", {}).items() if id not in filed}
        for id, was in dropped.items():
            page = safe_stem(id, stems)
            stems.add(page.casefold())
            problem = "" if self.works.get(was) else "It could not be read."
            self.receipts.append(
                {"handin": {"id": id}, "digest": was, "page": page, "problem": problem}
            )
        for old in self.receipts:
            receipt = self._receipt(old)
            self.book.file([receipt])
            self.old_digests[receipt.id] = old["digest"]
            entries = list(self._sheet_entries(receipt, old["digest"]))
            if receipt.id in dropped:
                entries.append(Drop(student=receipt.id, response=receipt.digest))
            self.book.append(entries, dated=False)

    def _receipt(self, old: Old) -> Receipt:
        sitting, code = self._sitting(old["digest"]), self._code(old["digest"])
        rest = {key: value for key, value in old.items() if key != "handin"}
        return replace(
            msgspec.convert(old["handin"] | rest, Receipt),
            download=self._name_for(old["download"]) if "download" in old else "",
            digest=code or (old["digest"] if old["problem"] else ""),
            code=code,
            page=old["page"].removesuffix(".html"),
            owner=sitting.get("student", ""),
            handed_as=sitting.get("handed_as", ""),
            earlier=tuple(filter(None, map(self._code, old.get("earlier", ())))),
        )

    def _sitting(self, old_digest: str) -> Old:
        """An exam's work held the notebook and the cells of sheets."""
        work = self.works.get(old_digest, b"")
        return msgspec.msgpack.decode(work) if self.exam and work else {"notebook": work}

    def _code(self, old_digest: str) -> str:
        if not (code := self._sitting(old_digest)["notebook"]):
            return ""
        self.book.keep({digest(code): code})
        return digest(code)

    def _name_for(self, old_path: str) -> str:
        """Paths were absolute. An exam's source file tells where its course has moved to."""
        path = Path(old_path)
        if self.exam and (folder := self.book.exam_folder):
            before, now = Path(self.exam.private[0]).parent, self.exam.source_near(folder).parent
            _, inside, rest = path.as_posix().rpartition(f"/{INSTRUCTOR}/")
            if inside and (folder / INSTRUCTOR / rest).exists():
                path = folder / INSTRUCTOR / rest
            elif path.is_relative_to(before):
                path = now / path.relative_to(before)
        return self.book.name_for(path)

    def _sheet_entries(self, receipt: Receipt, old_digest: str) -> Iterator[Entry]:
        sitting, sheet = self._sitting(old_digest), ""
        for task in self.exam.outline.tasks if self.exam else ():
            if cell := sitting["entries"].get(task.name):
                sheet = self._name_for(cell["source"])
                for entry in cell_entries(task, cell["answer"], cell["mark"]):
                    yield replace(entry, student=receipt.id, sheet=sheet)
        if sheet and sitting["version"]:
            yield PaperVersion(sitting["version"], student=receipt.id, sheet=sheet)

    def _append_rulings(self) -> None:
        points = {task.name: task.points for task in self.book.setup.outline.tasks}
        for old in self.facts.get("rulings", ()):
            kind, subject = old["kind"], old["subject"]
            entries: list[Entry]
            if kind == "assign":
                entries = [PaperVersion(old["version"], student=subject)]
            elif kind == "undo":
                entries = undoing(r for r in self.book.ledger().rulings if r.task == subject)
            else:
                fields = kind, old["text"], old["version"], old["points"], points[subject]
                entries = [Ruling(*fields, task=subject)]
            at = datetime.fromisoformat(old["date"]).astimezone(UTC)
            self.book.append(replace(entry, comment=old["reason"], at=at) for entry in entries)

    def _record_results(self) -> None:
        setup, standings = self.facts["setup"], Standings(self.book)
        versions = {item["name"]: item["version"] for item in setup["items"]}
        students = {s.id: s for s in [*standings.students, *standings.dropped] if s.receipt}
        papers = {id: self._version(student) for id, student in students.items()}
        for id, task, work, seed, version, mark in self.results:
            current = self.old_digests.get(id), setup["seed"], versions.get(task)
            if (work, seed, version) == current and id in students and task in standings.terms:
                student, old = students[id], msgspec.json.decode(mark)
                assert student.receipt
                result = _result(old, is_hidden=bool(standings.terms[task].free_since))
                text = result.code if old["pending"] or old["by_hand"] else ""
                response = Response(text, source=student.receipt.download, digest=student.digest)
                found = student.basis(task), response, result
                self.book.record(student.receipt, [found], paper=papers[id])

    def _version(self, student: Standing) -> str:
        paper = paper_of(self.exam, student) if self.exam else ""
        return "" if isinstance(paper, str) else paper.version

    def _append_adjustments(self) -> None:
        """Each had replaced whatever a sheet gave. Totals come last, as they build on the rest."""
        standings = Standings(self.book)
        students = {key: s for s in [*standings.dropped, *standings.students] for key in s.keys}
        made = [self._hand_mark(old, standings, students) for old in self.adjustments]
        for at, (old, mark) in enumerate(zip(self.adjustments, made, strict=True)):
            if not mark.task and mark.score is not None and (one := students.get(mark.student)):
                earlier = [m for m in made[:at] if m.task and m.student in one.keys]
                made[at] = _fixed_total(mark, old, one, earlier)
        self.book.append(made, dated=False)

    def _hand_mark(self, old: Old, standings: Standings, students: dict[str, Standing]) -> HandMark:
        task, student = old["item"], students.get(old["student"])
        known = (own for own in standings.outline.tasks if own.name == task)  # dropped ones too
        terms = next((terms_of(own, standings.ledger.rulings) for own in known), None)
        made = HandMark(
            old["score"],
            old["add"],
            terms.points if terms else 0 if task else standings.points,
            student=old["student"],
            task=task,
            comment=old["comment"],
            group=old["group"],
            response=self._code(old["digest"]),
        )
        if student and old["digest"] == self.old_digests.get(student.id):
            made = replace(made, response=student.digest)
        if not (student and terms and made.changes_points):
            return made
        on_sheets = [e.number for e in student.entries_on(task) if isinstance(e, HandMark)]
        made = made if made.score is None else replace(made, replaces=tuple(on_sheets))
        if (mark := student.marks.get(task)) is None:
            return made
        if made.score is None and mark.score is None:
            made = replace(made, score=0)
        is_automatic = mark.score is not None and not mark.decision.marks
        return replace(
            made,
            group=made.group if is_automatic else "",
            was=old["was"] if is_automatic else None,
        )


def _result(old: Old, is_hidden: bool) -> ExerciseResult:
    """A sheet's mark, or full marks, stood in place of the judge's. The next run makes that."""
    result = msgspec.convert(old["result"], ExerciseResult)
    if is_hidden or old["by_hand"] or old["pending"]:
        message = old["review"] or BY_HAND
        return changed(result, status="pending", score=0, message=message)
    return result


def _fixed_total(made: HandMark, old: Old, student: Standing, earlier: list[HandMark]) -> HandMark:
    """With what the tasks came to when it was fixed, so that a later change is noticed."""
    last = len(student.among.ledger.entries)
    numbered = [replace(mark, number=number) for number, mark in enumerate(earlier, last + 1)]
    link = student.link if student.person else Link()
    then = Standing(student.among, student.receipt, link, [*student.entries, *numbered])
    moved = old["was"] - student.earned if student.status == "graded" else 0
    was = None if student.status == "ungraded" else round(then.subtotal + moved, 4)
    return replace(made, was=was, covers=tuple(student.pending))
