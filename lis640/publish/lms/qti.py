"""One variant of a question as a QTI 1.2 item, laid out as Canvas exports its own."""

import itertools
import math
from collections.abc import Iterator
from fractions import Fraction
from xml.etree.ElementTree import Element

from lis640.publish.lms.items import (
    Choice,
    Entry,
    Essay,
    Grid,
    Item,
    Losses,
    Places,
    Pool,
    figure_file,
    instructions,
    number_text,
    roundings,
    shape_spellings,
    table_html,
    tolerance,
)
from lis640.publish.lms.tree import tag
from lis640.render.markdown import block_html
from lis640_grader.questions.model import NumberForm, ShapeForm

NUMERIC_DECIMALS = 4  # Canvas rounds a numerical answer to so many
Parts = tuple[str, str, list[Element]]  # the question type, more text, and the item's elements


def text_item(ident: str, title: str, markdown: str) -> Element:
    presentation = tag("presentation", _html(block_html(markdown)))
    return tag("item", _metadata("text_only_question", 0), presentation, ident=ident, title=title)


def scored_item(ident: str, pool: Pool, item: Item, losses: Losses) -> Element:
    losses.note(pool, *item.changes, *_losses(item))
    kind, more, parts = _parts(item.response)
    responses, conditions, feedback = (
        [part for part in parts if part.tag.startswith(start)]
        for start in ("response_", "respcondition", "itemfeedback")
    )
    text = item.text
    if item.question:
        if item.question.figure:
            source = f"%24IMS-CC-FILEBASE%24/images/{figure_file(item.question.figure)[0]}"
            text += f'<p><img src="{source}" alt="Figure"></p>'
        conditions.insert(0, _showing(tag("other"), "general_fb"))
        feedback.insert(0, _feedback("general_fb", block_html(item.question.solution)))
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


def _losses(item: Item) -> Iterator[str]:
    response = item.response
    entries = [response] if isinstance(response, Entry) else getattr(response, "entries", [])
    if any(entry.wrong for entry in entries):
        yield "Feedback on known wrong numbers is left out: Canvas would import them as right."
    if entries and not _is_numeric(response):
        yield "Boxes are compared as text: only the usual spellings, rounded as asked, are right."
    if isinstance(response, Choice) and response.several:
        yield "Partial credit follows Canvas's rule: each wrong tick cancels a right one."
    if isinstance(response, Essay):
        yield "The rubric or model answer is left out. It is in the printed key."
    if item.question and item.question.solution_figure:
        yield "The solution's figure is left out, since students can open a course's files."


def _is_numeric(response: object) -> bool:
    form = response.form if isinstance(response, Entry) else None
    return isinstance(form, NumberForm) and (form.decimals or 0) < NUMERIC_DECIMALS


def _parts(response: Choice | Entry | Grid | Places | Essay) -> Parts:
    match response:
        case Choice():
            return _choice(response)
        case Entry():
            return _numeric(response) if _is_numeric(response) else _blanks(Grid([[response]]))
        case Grid():
            return _blanks(response)
        case Places():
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


def _numeric(entry: Entry) -> Parts:
    """Its bounds lie on Canvas's own four decimals, just within ours."""
    assert isinstance(entry.form, NumberForm)
    margin, scale = tolerance(entry.form), 10**NUMERIC_DECIMALS
    ends = [entry.value - margin, entry.value + margin, *roundings(entry.form, entry.value)]
    low = Fraction(math.ceil(min(ends) * scale), scale)
    high = Fraction(math.floor(max(ends) * scale), scale)
    limits = {"vargte": low, "varlte": high}
    bounds = [tag(name, number_text(at), respident="response1") for name, at in limits.items()]
    if low == high:
        bounds = [tag("or", _equal(number_text(low)), tag("and", *bounds))]
    how = f"<p>{instructions([entry])[0]}</p>"
    return "numerical_question", how, [_typed(fibtype="Decimal"), _full_marks(*bounds)]


def _blanks(grid: Grid) -> Parts:
    parts = []
    for at, entry in enumerate(grid.entries, 1):
        ids = {str(100 * at + n): text for n, text in enumerate(_spellings(entry))}
        parts.append(_list(f"response_blank{at}", _plain(f"blank{at}"), ids))
        parts.append(_share(f"response_blank{at}", next(iter(ids)), len(grid.entries)))
    names = (f"[blank{at}]" for at in itertools.count(1))
    rows = [[next(names) if isinstance(c, Entry) else c for c in row] for row in grid.rows]
    how = " ".join(instructions(grid.entries)).replace("a number to", "a number to exactly")
    return "fill_in_multiple_blanks_question", f"<p>{how}</p>{table_html(rows)}", parts


def _spellings(entry: Entry) -> list[str]:
    if isinstance(entry.form, ShapeForm):
        return shape_spellings(entry.value)
    if (places := entry.form.decimals) is None:
        whole = int(entry.value)
        return list(dict.fromkeys([str(whole), f"{whole:,}", f"{whole}.0"]))
    finer = [round(entry.value, places + more) for more in (1, 2)]
    near = [value for value in finer if abs(value - entry.value) <= tolerance(entry.form)]
    near = [*roundings(entry.form, entry.value), *near]
    texts = [text for value in near for text in _padded(number_text(value), places)]
    bare = [t.replace("0.", ".", 1) for t in texts if t.lstrip("-").startswith("0.")]
    return list(dict.fromkeys(texts + bare))


def _padded(text: str, places: int) -> list[str]:
    whole, _, part = text.partition(".")
    return [text, *(f"{whole}.{part.ljust(size, '0')}" for size in range(1, places + 1))]


def _matching(places: Places) -> Parts:
    ids = {str(100 + place): f"Place {place}" for place in range(1, len(places.texts) + 1)}
    parts = []
    for at, (text, place) in enumerate(places.texts, 1):
        parts.append(_list(f"response_{at}", _html(text), ids))
        parts.append(_share(f"response_{at}", str(100 + place), len(places.texts)))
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
    return tag("itemfeedback", tag("flow_mat", _html(html)), ident=ident)


def _metadata(kind: str, points: float) -> Element:
    fields = field("question_type", kind), field("points_possible", f"{points:g}")
    return tag("itemmetadata", tag("qtimetadata", *fields))


def field(label: str, entry: str) -> Element:
    return tag("qtimetadatafield", tag("fieldlabel", label), tag("fieldentry", entry))


def _html(html: str) -> Element:
    return tag("material", tag("mattext", html, texttype="text/html"))


def _plain(text: str) -> Element:
    return tag("material", tag("mattext", text, texttype="text/plain"))
