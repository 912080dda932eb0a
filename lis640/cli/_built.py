"""What `exam build` says in the terminal."""

from collections.abc import Iterator

from lis640.assessment.model import INSTRUCTOR, STORED, STUDENT
from lis640.cli._summary import Section, print_sections
from lis640.publish.exam import KEYS, LMS, NOTEBOOKS, PAPERS, Built
from lis640.publish.lms import NOTES
from lis640.publish.pdf.printing import is_printable
from lis640.render.words import counted, points_text

_EXHAUSTED = (
    "They have too few variants to keep any back. Kits now leave them out, but",
    "a kit released with lis640 0.1.0 shows every variant, with its solution.",
    "If your students have such a kit, ask other questions.",
)


def show_built(built: Built) -> None:
    print_sections(_sections(built))


def _sections(built: Built) -> Iterator[Section]:
    outline, papers, added = built.exam.outline, built.exam.papers, built.added
    kept = len(papers) - len(added)
    letters = ", ".join(filter(None, (paper.owner.letter for paper in added)))
    made = counted(len(added), "new paper") + (f" ({letters})" if letters else "")
    size = f"{counted(len(outline.tasks), 'question')}, {points_text(outline.points)}"
    yield outline.title, [size, f"{made}, and {kept} kept as built" if kept else made]
    public = {
        f"{NOTEBOOKS}/": "a notebook each",
        f"{PAPERS}/": "the same papers, to print",
        **{name: "goes with each notebook" for name in built.written if name.endswith(".whl")},
    }
    private = {
        f"{KEYS}/": "answers and worked solutions",
        **{name: "for typing in papers" for name in built.written if name.endswith(".xlsx")},
        f"{LMS}/": f"Canvas and Moodle quizzes. Read {NOTES}",
        STORED: "what marking needs. Keep a copy",
    }
    yield f"For students, in {built.folder / STUDENT}", _listed(public)
    yield f"Private, in {built.folder / INSTRUCTOR}", _listed(private)
    numbers = outline.numbers
    yield "These questions do not vary", [f"{numbers[name]}. {name}" for name in built.fixed]
    exhausted = [f"{numbers[name]}. {name}" for name in built.exhausted]
    yield "Students may have seen these solved", [*exhausted, *_EXHAUSTED] if exhausted else []
    kept_shown = [
        f"{numbers[n]}. {n}, on {counted(count, 'paper')}" for n, count in built.public.items()
    ]
    yield (
        "A kit can show these solved. If nobody has the papers yet, build with --replace",
        kept_shown,
    )
    texts = [outline.title, *(paper.owner.label for paper in added)]
    unprintable = [text for text in texts if not is_printable(text)]
    yield "No installed font has these. Install one, delete their PDFs and build again", unprintable
    roster = built.exam.roster
    yield "Note", [roster.warning] if roster and roster.warning else []
    yield "Edited, and left as they were", list(built.edited)


def _listed(files: dict[str, str]) -> list[str]:
    return [f"{name.partition('/')[2]:<15} {remark}" for name, remark in files.items()]
