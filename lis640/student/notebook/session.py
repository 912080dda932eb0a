"""Remembers which assignment the running notebook belongs to."""

from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from lis640.student.kits import installed_kits
from lis640.student.notebook.display import BAD, GOOD, say
from lis640.student.public import Kit, Public, public_for, read_kit
from lis640_grader.errors import unknown_name
from lis640_grader.questions.model import Form


@dataclass
class _Session:
    public: Public | None = None
    forms: dict[str, Form] = field(default_factory=dict)
    answered: set[str] = field(default_factory=set)  # whose cell last ran with a readable answer


_session = _Session()


def begin(kit: str, assigned: Public | None, forms: str) -> None:
    """Chooses the public cases that `check` uses: an assignment's, or else a kit's."""
    _session.forms = msgspec.json.decode(forms, type=dict[str, Form])
    _session.public = assigned or _kit(Path(kit))
    _session.answered.clear()
    title = public().title
    from . import live_code  # noqa: F401 (so that no check waits for torch)

    if kit and not title:
        advice = "Put it there and run this cell again. Until then, checks use the built-in course."
        say(f"The file {kit}-....whl is not beside this notebook. {advice}", BAD)
    else:
        say(f"Ready for {title}." if title else "Ready.", GOOD)


def public(wanted: str = "") -> Public:
    """Without `start`, the course, or the installed kit that has the wanted exercise."""
    if _session.public:
        return _session.public
    found = public_for(wanted)
    if len(installed_kits()) < 2:
        _session.public = found
    return found


def form_of(question: str) -> Form | None:
    """None for a written task."""
    forms, found = _forms(), public()
    # An exam's kit of version 0.1.0 does not name its written tasks.
    may_have_more = found.written is None and not found.forms and (found.title or forms)
    names = [*forms, *(found.written or ())]
    if question not in names and not may_have_more:
        advice = "" if names else "Run the notebook's first cell, and keep the names as they came."
        raise unknown_name("question", question, names, advice)
    return forms.get(question)


def note_answer(name: str, is_readable: bool) -> None:
    (_session.answered.add if is_readable else _session.answered.discard)(name)


def unanswered() -> tuple[list[str], list[str]]:
    """The questions, and the written tasks, whose cells have not been run with an answer."""
    questions = [name for name in _forms() if name not in _session.answered]
    return questions, [name for name in public().written or () if name not in _session.answered]


def is_exam() -> bool:
    return isinstance(_session.public, Kit) and _session.public.is_exam


def _forms() -> dict[str, Form]:
    return public().forms | _session.forms


def _kit(kit: Path) -> Public | None:
    wheels = kit.parent.glob(f"{kit.name}-*-any.whl") if kit.name else []
    places = sorted(wheels, key=lambda wheel: -wheel.stat().st_mtime)
    places += [folder for folder in installed_kits() if folder.name == kit.name]
    return read_kit(places[0]) if places else None
