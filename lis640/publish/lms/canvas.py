"""A QTI 1.2 package in Canvas's dialect: one quiz, with a group of variants for each question."""

import itertools
import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from xml.etree.ElementTree import Element

from lis640.assessment.model import INSTRUCTIONS, Outline
from lis640.publish.archives import zip_bytes
from lis640.publish.lms.images import link_images, without_images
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
    roundings,
    shape_spellings,
    table_html,
    tolerance,
)
from lis640.publish.lms.xml_elements import tag, xml_bytes
from lis640.render.images import image_names
from lis640.render.prose_html import block_html
from lis640_grader.questions.model import NumberForm, ShapeForm

NUMERIC_DECIMALS = 4  # Canvas rounds a numerical answer to so many
_FILES = "%24IMS-CC-FILEBASE%24/images"
Parts = tuple[str, str, list[Element]]  # the question type, more text, and the item's elements


def canvas_package(outline: Outline, pools: Sequence[Pool], quiz: str, losses: Losses) -> bytes:
    """`quiz` is an identifier. A later import with the same one updates the quiz."""
    by_name = {pool.task.name: pool for pool in pools}
    parts = []  # each with the name under which its images are
    for at, section in enumerate(outline.sections, 1):
        if section.instructions:
            text = _text_item(f"{quiz}_s{at}", section.title, section.instructions)
            parts.append((text, INSTRUCTIONS))
        parts += [(_group(quiz, by_name[task.name], losses), task.name) for task in section.tasks]
    contents, settings = [part for part, _ in parts], _settings(outline, quiz)
    files: dict[str, bytes] = {}
    for part, name in [*parts, (settings, INSTRUCTIONS)]:
        for holder in (*part.iterfind(".//*[@texttype='text/html']"), *part.iter("description")):
            files |= link_images(holder, outline.images_of(name), _FILES)
    attempts = tag("qtimetadata", _field("cc_maxattempts", "1"))
    root = tag("section", *contents, ident="root_section")
    assessment = tag("assessment", attempts, root, ident=quiz, title=outline.title)
    questions = (
        variant.question for pool in pools for variant in pool.variants if variant.question
    )
    figures = {question.figure for question in questions if question.figure}
    files |= dict(map(figure_file, figures))
    images = {f"images/{name}": content for name, content in sorted(files.items())}
    namespace = "http://www.imsglobal.org/xsd/ims_qtiasiv1p2"
    return zip_bytes(
        {
            "imsmanifest.xml": xml_bytes(_manifest(quiz, list(images))),
            f"{quiz}/{quiz}.xml": xml_bytes(tag("questestinterop", assessment, xmlns=namespace)),
            f"{quiz}/assessment_meta.xml": xml_bytes(settings),
            **images,
        }
    )


def _manifest(quiz: str, images: list[str]) -> Element:
    def resource(identifier: str, kind: str, path: str, *more: Element) -> Element:
        return tag(
            "resource", tag("file", href=path), *more, identifier=identifier, type=kind, href=path
        )

    meta, learning = f"{quiz}_meta", "associatedcontent/imscc_xmlv1p1/learning-application-resource"
    resources = [
        resource(
            quiz, "imsqti_xmlv1p2", f"{quiz}/{quiz}.xml", tag("dependency", identifierref=meta)
        ),
        resource(meta, learning, f"{quiz}/assessment_meta.xml"),
        *(resource(f"{quiz}_image{at}", "webcontent", path) for at, path in enumerate(images)),
    ]
    return tag(
        "manifest",
        tag("metadata", tag("schema", "IMS Content"), tag("schemaversion", "1.1.3")),
        tag("organizations"),
        tag("resources", *resources),
        identifier=f"{quiz}_manifest",
        xmlns="http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1",
    )


def _settings(outline: Outline, quiz: str) -> Element:
    """Unpublished, with one attempt, and no feedback until the instructor shows it."""
    settings = {
        "title": outline.title,
        "description": block_html(outline.instructions),
        "shuffle_answers": "true",
        "hide_results": "always",
        "quiz_type": "assignment",
        "points_possible": f"{outline.points:g}",
        "show_correct_answers": "false",
        "allowed_attempts": "1",
        "available": "false",
    }
    elements = itertools.starmap(tag, settings.items())
    return tag(
        "quiz", *elements, identifier=quiz, xmlns="http://canvas.instructure.com/xsd/cccv1p0"
    )


def _group(quiz: str, pool: Pool, losses: Losses) -> Element:
    ident = f"{quiz}_q{pool.number}"
    points = tag("selection_extension", tag("points_per_item", f"{pool.task.points:g}"))
    selection = tag("selection_ordering", tag("selection", tag("selection_number", "1"), points))
    items = [
        _scored_item(f"{ident}_{at}", pool, variant, losses)
        for at, variant in enumerate(pool.variants, 1)
    ]
    return tag("section", selection, *items, ident=ident, title=pool.title)


def _text_item(ident: str, title: str, markdown: str) -> Element:
    presentation = tag("presentation", _html(block_html(markdown)))
    return tag("item", _metadata("text_only_question", 0), presentation, ident=ident, title=title)


def _scored_item(ident: str, pool: Pool, variant: Variant, losses: Losses) -> Element:
    """One variant as a QTI item, laid out as Canvas exports its own."""
    losses.note(pool, *variant.changes, *_losses(variant))
    kind, more, parts = _parts(variant.response)
    responses, conditions, feedback = (
        [part for part in parts if part.tag.startswith(start)]
        for start in ("response_", "respcondition", "itemfeedback")
    )
    text = variant.text
    if variant.question:
        if variant.question.figure:
            source = f"{_FILES}/{figure_file(variant.question.figure)[0]}"
            text += f'<p><img src="{source}" alt="Figure"></p>'
        conditions.insert(0, _showing(tag("other"), "general_fb"))
        feedback.insert(0, _feedback("general_fb", block_html(variant.question.solution)))
    score = tag("decvar", maxvalue="100", minvalue="0", varname="SCORE", vartype="Decimal")
    return tag(
        "item",
        _metadata(kind, pool.task.points),
        tag("presentation", _html(text + more), *responses),
        tag("resprocessing", tag("outcomes", score), *conditions),
        *feedback,
        ident=ident,
        title=f"Question {pool.number}",
    )


def _losses(variant: Variant) -> Iterator[str]:
    response = variant.response
    blanks = [response] if isinstance(response, Blank) else getattr(response, "blanks", [])
    if any(blank.wrong for blank in blanks):
        yield "Feedback on known wrong numbers is left out: Canvas would import them as right."
    if blanks and not _is_numeric(response):
        yield "Boxes are compared as text: only the usual spellings, rounded as asked, are right."
    if isinstance(response, Choice) and response.several:
        yield "Partial credit follows Canvas's rule: each wrong tick cancels a right one."
    if isinstance(response, Essay):
        yield "The rubric or model answer is left out. It is in the printed key."
    question = variant.question
    if question and (question.solution_figure or image_names([question.solution])):
        yield "The solution's figure is left out, since students can open a course's files."


def _is_numeric(response: object) -> bool:
    form = response.form if isinstance(response, Blank) else None
    return isinstance(form, NumberForm) and (form.decimals or 0) < NUMERIC_DECIMALS


def _parts(response: Choice | Blank | Grid | Ordering | Essay) -> Parts:
    match response:
        case Choice():
            return _choice(response)
        case Blank():
            return _numeric(response) if _is_numeric(response) else _fill_in(Grid([[response]]))
        case Grid():
            return _fill_in(response)
        case Ordering():
            return _matching(response)
        case Essay():
            anything = tag("respcondition", tag("conditionvar", tag("other")), continue_="No")
            return "essay_question", "", [_typed(), anything]


def _choice(choice: Choice) -> Parts:
    options = {str(1000 + at): option for at, option in enumerate(choice.options)}
    labels = [tag("response_label", _html(o.text), ident=id) for id, o in options.items()]
    many = "Multiple" if choice.several else "Single"
    parts = [
        tag("response_lid", tag("render_choice", *labels), ident="response1", rcardinality=many)
    ]
    for id, option in options.items():
        if option.feedback:
            parts += [_showing(_equal(id), f"{id}_fb"), _feedback(f"{id}_fb", option.feedback)]
    if not choice.several:
        right = next(id for id, option in options.items() if option.right)
        return "multiple_choice_question", "", [*parts, _full_marks(_equal(right))]
    ticks = [_equal(id) if o.right else tag("not", _equal(id)) for id, o in options.items()]
    return "multiple_answers_question", "", [*parts, _full_marks(tag("and", *ticks))]


def _numeric(blank: Blank) -> Parts:
    """Its bounds lie on Canvas's own four decimals, just within ours."""
    assert isinstance(blank.form, NumberForm)
    margin, scale = tolerance(blank.form), 10**NUMERIC_DECIMALS
    low = Fraction(math.ceil((blank.value - margin) * scale), scale)
    high = Fraction(math.floor((blank.value + margin) * scale), scale)
    limits = {"vargte": low, "varlte": high}
    bounds = [tag(name, number_text(at), respident="response1") for name, at in limits.items()]
    if low == high:
        bounds = [tag("or", _equal(number_text(low)), tag("and", *bounds))]
    how = f"<p>{instructions([blank])[0]}</p>"
    return "numerical_question", how, [_typed(fibtype="Decimal"), _full_marks(*bounds)]


def _fill_in(grid: Grid) -> Parts:
    parts = []
    for at, blank in enumerate(grid.blanks, 1):
        ids = {str(100 * at + n): text for n, text in enumerate(_spellings(blank))}
        parts.append(_list(f"response_blank{at}", _plain(f"blank{at}"), ids))
        parts.append(_share(f"response_blank{at}", next(iter(ids)), len(grid.blanks)))
    names = (f"[blank{at}]" for at in itertools.count(1))
    rows = [[next(names) if isinstance(c, Blank) else c for c in row] for row in grid.rows]
    how = " ".join(instructions(grid.blanks)).replace("a number to", "a number to exactly")
    return "fill_in_multiple_blanks_question", f"<p>{how}</p>{table_html(rows)}", parts


def _spellings(blank: Blank) -> list[str]:
    if isinstance(blank.form, ShapeForm):
        return shape_spellings(blank.value)
    if (places := blank.form.decimals) is None:
        whole = int(blank.value)
        return list(dict.fromkeys([str(whole), f"{whole:,}", f"{whole}.0"]))
    finer = [round(blank.value, places + more) for more in (1, 2)]
    near = [value for value in finer if abs(value - blank.value) <= tolerance(blank.form)]
    near = [*roundings(blank.form, blank.value), *near]
    texts = [text for value in near for text in _padded(number_text(value), places)]
    bare = [t.replace("0.", ".", 1) for t in texts if t.lstrip("-").startswith("0.")]
    return list(dict.fromkeys(texts + bare))


def _padded(text: str, places: int) -> list[str]:
    whole, _, part = text.partition(".")
    return [text, *(f"{whole}.{part.ljust(size, '0')}" for size in range(1, places + 1))]


def _matching(ordering: Ordering) -> Parts:
    ids = {str(100 + place): f"Place {place}" for place in range(1, len(ordering.texts) + 1)}
    parts = []
    for at, (text, place) in enumerate(ordering.texts, 1):
        parts.append(_list(f"response_{at}", _html(text), ids))
        parts.append(_share(f"response_{at}", str(100 + place), len(ordering.texts)))
    return "matching_question", "<p>Give each its place in the order.</p>", parts


def _list(ident: str, label: Element, texts: dict[str, str]) -> Element:
    labels = [tag("response_label", _plain(text), ident=id) for id, text in texts.items()]
    return tag("response_lid", label, tag("render_choice", *labels), ident=ident)


def _typed(**kind: str) -> Element:
    box = tag("render_fib", tag("response_label", ident="answer1"), **kind)
    return tag("response_str", box, ident="response1", rcardinality="Single")


def _equal(value: str, response: str = "response1") -> Element:
    return tag("varequal", value, respident=response)


def _full_marks(*tests: Element) -> Element:
    score = tag("setvar", "100", action="Set", varname="SCORE")
    return tag("respcondition", tag("conditionvar", *tests), score, continue_="No")


def _share(response: str, value: str, count: int) -> Element:
    score = tag("setvar", f"{100 / count:.2f}", action="Add", varname="SCORE")
    return tag("respcondition", tag("conditionvar", _equal(value, response)), score)


def _showing(test: Element, feedback: str) -> Element:
    display = tag("displayfeedback", feedbacktype="Response", linkrefid=feedback)
    return tag("respcondition", tag("conditionvar", test), display, continue_="Yes")


def _feedback(ident: str, html: str) -> Element:
    return tag("itemfeedback", tag("flow_mat", _html(without_images(html))), ident=ident)


def _metadata(kind: str, points: float) -> Element:
    fields = _field("question_type", kind), _field("points_possible", f"{points:g}")
    return tag("itemmetadata", tag("qtimetadata", *fields))


def _field(label: str, value: str) -> Element:
    return tag("qtimetadatafield", tag("fieldlabel", label), tag("fieldentry", value))


def _html(html: str) -> Element:
    return tag("material", tag("mattext", html, texttype="text/html"))


def _plain(text: str) -> Element:
    return tag("material", tag("mattext", text, texttype="text/plain"))
