"""Remembers which assignment the running notebook belongs to."""

from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from lis640.student.kits import installed_kits
from lis640.student.notebook.display import BAD, GOOD, say
from lis640.student.public import Public, public_for, read_kit
from lis640_grader.questions.model import Form


@dataclass
class _Session:
    public: Public | None = None
    forms: dict[str, Form] = field(default_factory=dict)


_session = _Session()


def begin(kit: str, assigned: Public | None, forms: str) -> None:
    """Chooses the public cases that `check` uses: an assignment's, or else a kit's."""
    _session.forms = msgspec.json.decode(forms, type=dict[str, Form])
    _session.public = assigned or _kit(Path(kit))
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
    return _session.forms.get(question) or public().forms.get(question)


def _kit(kit: Path) -> Public | None:
    wheels = kit.parent.glob(f"{kit.name}-*-any.whl") if kit.name else []
    places = sorted(wheels, key=lambda wheel: -wheel.stat().st_mtime)
    places += [folder for folder in installed_kits() if folder.name == kit.name]
    return read_kit(places[0]) if places else None
