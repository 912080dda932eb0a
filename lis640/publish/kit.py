"""The student kit: a wheel with the checker, public keys and ready-made questions.

Its code lies in a folder of its own, which a .pth file adds to the end of `sys.path`. So kits
overwrite no module of one another or of the full package, which wins where it is installed.
"""

import base64
import hashlib
import importlib.metadata
import re
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass

from lis640.course.practice import PUBLIC_SEEDS, may_practise
from lis640.course.questions import all_templates
from lis640.publish.archives import inside, zip_bytes
from lis640.publish.carried_code import code_for
from lis640.storage.stored import encode_stored
from lis640.student.kits import BANK_FILE, KIT_FILE, PREFIX
from lis640.student.public import Kit
from lis640.student.quiz.bank import decode_bank, encode_bank
from lis640_grader.questions import Question, QuestionSource
from lis640_grader.questions.model import ArrayForm, NumberForm, ShapeForm

_ROOTS = (
    "lis640.__main__",
    *(f"lis640.cli.{command}" for command in ("check", "progress", "quiz")),
    *(f"lis640.student.notebook.{module}" for module in ("answering", "quizzing", "showing")),
    *(f"lis640.live.{module}" for module in ("checks", "start")),
)


def kit_wheel(name: str, kit: Kit, practice: Iterable[QuestionSource] = ()) -> tuple[str, bytes]:
    """The wheel's file name and content. Its version changes with what it holds."""
    if kit.scheme.questions:
        raise ValueError("A kit's scheme must hold no questions, since they have their answers.")
    bank, package = encode_bank(practice, len(PUBLIC_SEEDS)), PREFIX + _slug(name)
    code = code_for(*_ROOTS, unused=[] if _has_figures(bank) else ["typst"])
    data = {KIT_FILE: encode_stored(kit), BANK_FILE: bank}
    files = inside(package, code.files | data) | {f"{package}.pth": f"{package}\n".encode()}
    release = re.sub(r"[^\d.].*", "", importlib.metadata.version("lis640")).rstrip(".")
    version = f"{release}.{zlib.crc32(b''.join(files.values()))}"
    info = f"{package}-{version}.dist-info"
    files |= inside(info, _metadata(package, version, code.requirements))
    files[f"{info}/RECORD"] = f"{_record(files)}{info}/RECORD,,\n".encode()
    return f"{package}-{version}-py3-none-any.whl", zip_bytes(files)


def _has_figures(bank: bytes) -> bool:
    stocks = decode_bank(bank)
    questions = (stock.generate(at) for stock in stocks for at in range(len(stock.questions)))
    return any(question.figure or question.solution_figure for question in questions)


def _slug(name: str) -> str:
    letters = "_".join(re.findall("[a-z0-9]+", name.lower()))
    return letters if name.isascii() and letters else f"{letters}{zlib.crc32(name.encode())}"


def _metadata(package: str, version: str, requirements: list[str]) -> dict[str, bytes]:
    texts = {
        "METADATA": [
            "Metadata-Version: 2.1",
            f"Name: {package.replace('_', '-')}",
            f"Version: {version}",
            "Summary: Checks and practice questions for one assignment",
            "License: MIT",
            f"Requires-Python: {importlib.metadata.metadata('lis640')['Requires-Python']}",
            *(f"Requires-Dist: {requirement}" for requirement in requirements),
        ],
        "WHEEL": ["Wheel-Version: 1.0", "Root-Is-Purelib: true", "Tag: py3-none-any"],
        "entry_points.txt": ["[console_scripts]", "lis640 = lis640.__main__:run"],
    }
    return {name: "\n".join([*lines, ""]).encode() for name, lines in texts.items()}


def _record(files: Mapping[str, bytes]) -> str:
    def digest(content: bytes) -> str:
        return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")

    return "".join(f"{name},sha256={digest(data)},{len(data)}\n" for name, data in files.items())


@dataclass(frozen=True)
class _Variants:
    name: str
    topic: str
    star: bool
    questions: list[Question]

    def generate(self, seed: int) -> Question:
        return self.questions[seed % len(self.questions)]


def practice_for(
    topics: Collection[str], asked: Mapping[str, Question]
) -> Iterator[QuestionSource]:
    """None gives away an answer that earns marks. An instructor's own templates stay with them."""
    topics = {*topics, *(question.topic for question in asked.values())}
    for name, template in all_templates().items():
        if template.topic not in topics or not may_practise(template):
            continue
        if name not in asked:
            yield template
        elif isinstance(asked[name].answer.form, NumberForm | ArrayForm | ShapeForm):
            # Options, formulas and tables recur in part, whatever the numbers.
            drawn = map(template.generate, PUBLIC_SEEDS)
            if others := [question for question in drawn if _differs(question, asked[name])]:
                yield _Variants(name, template.topic, template.star, others)


def _differs(question: Question, asked: Question) -> bool:
    return question.prompt != asked.prompt and question.answer.text != asked.answer.text
