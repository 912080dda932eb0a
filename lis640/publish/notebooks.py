"""A whole notebook: its topics in turn, then its questions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from lis640.assessment.source import Assignment
from lis640.course.showcases import showcases
from lis640.course.sources import Solutions, stub_preamble, with_prerequisites
from lis640.publish.nb_exercises import exercise_cells, imports_cell, owner_of, worth
from lis640.publish.nb_questions import question_cells
from lis640.render.cells import Cell, Python, Text
from lis640.student.stamps import draw_label
from lis640_grader.listing import Listing
from lis640_grader.questions import Question

_HOW = """\
Run the set-up cell, then work downwards. Replace each `raise NotImplementedError` with your code, \
run that cell, and run the check below it. A check shows the smallest case that fails and, where \
it can, names the mistake. Check as often as you like.

Keep the names as they are. Add cells, helpers and experiments freely: grading runs only your \
answers and what they use, on fresh numbers."""
_ANSWERING = """\
Type each answer between the triple quotes, and run the cell to see how it will be read. \
It does not say whether the answer is right."""
_ENDING = """\
## All together

This checks everything once more. Then **save**: grading reads the saved file. \
In a terminal, `lis640 check FILE` reads it in just the same way."""


@dataclass(frozen=True)
class Homework:
    assignment: Assignment
    title: str
    names: Sequence[str]
    questions: Mapping[str, Question]

    @cached_property
    def listings(self) -> list[Listing]:
        course = self.assignment.course
        return [course.listings[name] for name in with_prerequisites(course, self.names)]

    @cached_property
    def points(self) -> dict[str, float]:
        return {name: self.assignment.points[name] for name in [*self.names, *self.questions]}

    def cells(self, setup: Python, solved: bool = False) -> list[Cell]:
        title = f"# {' '.join(self.title.split())}{' (solved)' * solved}"
        labels = sorted(set(map(draw_label, self.questions.values())))
        setup = replace(setup, code="\n".join([setup.code, *labels]))
        cells: list[Cell] = [Text(f"{title}\n\n{self.contents}\n\n{_HOW}"), setup]
        if self.names:
            preamble = stub_preamble(self.assignment.course, [each.name for each in self.listings])
            cells += [imports_cell(self.listings, preamble), *self._topics(solved)]
        cells += self._questions(solved)
        return [*cells, Text(_ENDING), Python("lis640.check()")] if self.names else cells

    @property
    def contents(self) -> str:
        counts = {"exercise": len(self.names), "question": len(self.questions)}
        parts = [f"{count} {kind}{'s' * (count != 1)}" for kind, count in counts.items() if count]
        return f"{' and '.join(parts)}, for {worth(sum(self.points.values()))}."

    def _topics(self, solved: bool) -> Iterator[Cell]:
        course, written = self.assignment.course, set[str]()
        solutions = Solutions(course)
        for topic in dict.fromkeys(listing.topic for listing in self.listings):
            listings = [listing for listing in self.listings if listing.topic == topic]
            owners = {owner_of(listing): listing.name for listing in listings}
            code = {o: solutions.code(name) for o, name in owners.items()} if solved else None
            yield Text(f"## {topic_title(topic)}")
            yield from exercise_cells(listings, self.points, code)
            written |= owners.keys()
            for showcase in showcases(course, topic):
                if showcase.needs <= written:
                    yield Text(f"### See it work: {showcase.markdown}")
                    yield Python(showcase.code)

    def _questions(self, solved: bool) -> Iterator[Cell]:
        if self.questions:
            yield Text(f"## Questions\n\n{_ANSWERING}")
        for number, (name, question) in enumerate(self.questions.items(), 1):
            heading = f"### Question {number} ({worth(self.points[name])})"
            yield from question_cells(name, question, heading, solved)


def topic_title(topic: str) -> str:
    titles = {"knn": "Nearest neighbours", "conv": "Convolution", "linear": "Linear layers"}
    return titles.get(topic) or topic[:1].upper() + topic[1:].replace("_", " ")
