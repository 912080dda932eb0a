"""Moodle XML: a category of variants for each question, from which a quiz draws one at random."""

import base64
import html
import itertools
import re
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

from lis640.assessment.model import Outline
from lis640.publish.lms.images import link_images
from lis640.publish.lms.variants import (
    Blank,
    Choice,
    Essay,
    Grid,
    Losses,
    Ordering,
    Pool,
    Variant,
    figure_file,
    instructions,
    number_text,
    shape_spellings,
    table_html,
    tolerance,
)
from lis640.publish.lms.xml_elements import tag, xml_bytes
from lis640.render.images import Images
from lis640.render.prose_html import block_html, inline_html
from lis640.render.unicode_math import plain
from lis640_grader.questions import Plot
from lis640_grader.questions.model import NumberForm

MOST_SHARES = 10  # Moodle's fixed list of fractions has 1/2 to 1/10
_FILES = "@@PLUGINFILE@@"
Parts = tuple[str, str, list[Element]]  # the question type, more text, and further elements


def moodle_xml(outline: Outline, pools: Sequence[Pool], losses: Losses) -> bytes:
    questions = []
    for pool in pools:
        # With a context in front, such as $course$, Moodle would leave the bank that was opened.
        path = f"top/{outline.title.replace('/', '-') or 'Exam'}/{pool.title}"
        questions.append(tag("question", tag("category", tag("text", path)), type="category"))
        questions += [
            _with_files(_question(pool, at, variant, losses), outline.images_of(pool.task.name))
            for at, variant in enumerate(pool.variants, 1)
        ]
    return xml_bytes(tag("quiz", *questions))


def _with_files(question: Element, images: Images) -> Element:
    """Each text is followed by the images that it shows."""
    for part in question.findall(".//*[@format='html']"):
        for text in part.findall("text"):
            part.extend(itertools.starmap(_file, link_images(text, images, _FILES).items()))
    return question


def _file(name: str, content: bytes) -> Element:
    return tag("file", base64.b64encode(content).decode(), name=name, path="/", encoding="base64")


def _question(pool: Pool, number: int, variant: Variant, losses: Losses) -> Element:
    kind, more, parts = _parts(variant.response)
    losses.note(pool, *variant.changes)
    if kind == "cloze":
        losses.note(pool, "Its mark is its number of boxes. Set its points in the quiz.")
    question = variant.question
    figure, solved = (question.figure, question.solution_figure) if question else ((), ())
    return tag(
        "question",
        tag("name", tag("text", f"{pool.title} {number}")),
        _html("questiontext", variant.text, figure, more),
        _html("generalfeedback", block_html(question.solution) if question else "", solved),
        tag("defaultgrade", f"{pool.task.points:g}"),
        tag("penalty", "0"),
        tag("hidden", "0"),
        *parts,
        type=kind,
    )


def _parts(response: Choice | Blank | Grid | Ordering | Essay) -> Parts:
    match response:
        case Choice():
            return "multichoice", "", list(_choice(response))
        case Blank():
            kind = "numerical" if isinstance(response.form, NumberForm) else "shortanswer"
            case = [tag("usecase", "0")] if kind == "shortanswer" else []
            return kind, f"<p>{instructions([response])[0]}</p>", [*case, *_answers(response)]
        case Grid():
            rows = [[_box(c) if isinstance(c, Blank) else c for c in row] for row in response.rows]
            return (
                "cloze",
                f"<p>{' '.join(instructions(response.blanks))}</p>{table_html(rows)}",
                [],
            )
        case Ordering():
            pairs = [
                tag(
                    "subquestion",
                    tag("text", text),
                    tag("answer", tag("text", f"Place {place}")),
                    format="html",
                )
                for text, place in response.texts
            ]
            how = "<p>Give each its place in the order.</p>"
            return "matching", how, [tag("shuffleanswers", "true"), *pairs]
        case Essay():
            form = [tag("responseformat", "monospaced"), tag("responsefieldlines", "15")]
            return "essay", "", [*form, _html("graderinfo", response.guide)]


def _choice(choice: Choice) -> Iterator[Element]:
    yield tag("single", str(not choice.several).lower())
    yield tag("shuffleanswers", "true")
    yield tag("answernumbering", "ABCD")
    for option in choice.options:
        alike = sum(other.right == option.right for other in choice.options)
        penalty = 100 / min(alike, MOST_SHARES) if choice.several else 0
        share = 100 / alike if option.right else -penalty
        text, feedback = tag("text", option.text), _html("feedback", option.feedback)
        yield tag("answer", text, feedback, fraction=number_text(share, 5), format="html")


def _accepted(blank: Blank) -> Iterator[tuple[str, str, bool, str]]:
    """Texts, each with its tolerance, whether it is right, and why not. The first to fit counts."""
    for at, (value, why) in enumerate([(blank.value, ""), *blank.wrong]):
        if not isinstance(blank.form, NumberForm):
            yield from ((text, "", at == 0, why) for text in shape_spellings(value))
            continue
        yield number_text(value), number_text(tolerance(blank.form), 15), at == 0, why


def _answers(blank: Blank) -> Iterator[Element]:
    for text, margin, right, why in _accepted(blank):
        answer = tag("answer", tag("text", text), fraction="100" if right else "0")
        answer.append(_html("feedback", inline_html(why)))
        if margin:
            answer.append(tag("tolerance", margin))
        yield answer


def _box(blank: Blank) -> str:
    """An embedded answer. Its feedback is plain text, since braces end the box."""
    kind, colon = ("NUMERICAL", ":") if isinstance(blank.form, NumberForm) else ("SHORTANSWER", "")
    answers = (
        f"={text}{colon}{margin}" if right else f"%0%{text}{colon}{margin}#{_in_box(why)}"
        for text, margin, right, why in _accepted(blank)
    )
    return f"{{1:{kind}:{'~'.join(answers)}}}"


def _in_box(markdown: str) -> str:
    text = html.escape(" ".join(plain(markdown).replace("\\", "").split()), quote=False)
    return re.sub(r"[}#]", r"\\\g<0>", text.replace("~", "∼"))


def _html(name: str, text: str, plots: tuple[Plot, ...] = (), after: str = "") -> Element:
    files = []
    if plots:
        file, png = figure_file(plots)
        text += f'<p><img src="{_FILES}/{file}" alt="Figure"></p>'
        files = [_file(file, png)]
    return tag(name, tag("text", text + after), *files, format="html")
