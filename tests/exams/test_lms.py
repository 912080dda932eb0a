"""Both exports of every template, read back by other people's readers and marked by our own."""

import html
import re
import zipfile
from fractions import Fraction
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
import qti2latex
from moodle_xml_parser.parser import parse_file

from lis640.assessment.papers import draw_pool
from lis640.course.questions import all_templates
from lis640.publish.lms.variants import question_variant
from lis640.render.prose_html import inline_html
from lis640_grader.marking import mark
from lis640_grader.questions import Question, formula
from lis640_grader.questions.model import LETTERS, ChoiceForm, FormulaForm, OrderForm

MOODLE_FRACTIONS = {0, 100, 50, 33.33333, 25, 20, 16.66667, 14.28571, 12.5, 11.11111, 10}


@pytest.fixture(scope="module")
def asked(everything):
    """The one variant of each template, in the exam's order."""
    templates = all_templates()
    return {name: draw_pool(templates[name], 1, 1)[0] for name in everything.papers["A"].questions}


def package(room):
    return zipfile.ZipFile(room.out / "instructor/lms/canvas-qti.zip")


def canvas_quiz(room):
    return ElementTree.fromstring(package(room).read(package(room).namelist()[1]))


def chosen(question, texts):
    """What a student who picked these options would have typed on paper."""
    form = question.answer.form
    if isinstance(form, FormulaForm):
        return html.unescape(re.sub("</?code>", "", *texts))
    options = [html.unescape(inline_html(option)) for option in form.options]
    return ", ".join(LETTERS[options.index(html.unescape(text))] for text in texts)


def is_right(question, text):
    return mark(question, text).status == "correct"


def joined(question, entries):
    """A table's blanks, or an array's entries row by row."""
    shape = getattr(question.answer.form, "shape", None)
    if shape is None:
        return "; ".join(entries)
    rows = (entries[at : at + shape[-1]] for at in range(0, len(entries), shape[-1]))
    return "; ".join(", ".join(row) for row in rows)


def test_what_canvas_takes_as_right_is_right(everything, asked):
    items = canvas_quiz(everything).findall(".//{*}item")
    for item, question in zip(items, asked.values(), strict=True):
        kind, form = qti2latex.get_qti_metadata(item)["question_type"], question.answer.form
        assert qti2latex.get_item_stem(item).startswith("<")
        # That reader takes any condition for a right answer, also one that only shows feedback.
        scoring = item.find("{*}resprocessing")
        scoring[:] = [part for part in scoring if part.find("{*}setvar") is not None]
        options = dict(qti2latex.get_choices(item))
        if kind.startswith("multiple_"):
            answers = [chosen(question, [options[id] for id in qti2latex.get_correct_idents(item)])]
        elif kind == "numerical_question":
            answers = [item.findtext(f".//{{*}}{bound}") for bound in ("vargte", "varlte")]
        elif kind == "matching_question":
            places = [options[test.text] for test in scoring.iterfind(".//{*}varequal")]
            answers = [
                ", ".join(letter for _, letter in sorted(zip(places, LETTERS, strict=False)))
            ]
        else:
            boxes = [
                [t for _, t in qti2latex.get_choices(b)] for b in item.findall(".//{*}response_lid")
            ]
            boxes = [[t for t in box if "," not in t] for box in boxes]
            answers = [joined(question, [box[at % len(box)] for box in boxes]) for at in range(8)]
            assert f"[blank{len(boxes)}]" in qti2latex.get_item_stem(item)
        if not (kind == "numerical_question" and isinstance(form, FormulaForm)):
            assert all(is_right(question, text) for text in answers), question.template


def test_the_canvas_package_holds_what_it_refers_to(everything):
    files, quiz = package(everything), canvas_quiz(everything)
    manifest = ElementTree.fromstring(files.read("imsmanifest.xml"))
    listed = {file.get("href") for file in manifest.iterfind(".//{*}file")}
    assert listed == set(files.namelist()) - {"imsmanifest.xml"}
    images = re.findall(r'\$IMS-CC-FILEBASE\$/([^"]+)', unquote("".join(quiz.itertext())))
    assert images and set(images) <= listed
    for item in quiz.iterfind(".//{*}item"):
        shown = {link.get("linkrefid") for link in item.iterfind(".//{*}displayfeedback")}
        assert shown == {text.get("ident") for text in item.iterfind("{*}itemfeedback")}


def test_what_moodle_takes_as_right_is_right(everything, asked):
    path = everything.out / "instructor/lms/moodle.xml"
    read, seen = parse_file(path), set()
    for one in read["multichoice"]:
        question = asked[one.name.split()[1]]
        right = [option for option in one.options if option.score_fraction > 0]
        assert is_right(question, chosen(question, [option.answer for option in right]))
        assert {abs(option.score_fraction) for option in one.options} <= MOODLE_FRACTIONS
        assert all(option.feedback for option in one.options if option not in right)
        seen.add(question.template)
    for one in read["cloze"]:
        question = asked[one.name.split()[1]]
        gaps = [gap.options[0] for gap in one.gaps if gap.sub_type != "UNKNOWN"]
        assert {option.score for option in gaps} == {100}
        assert is_right(question, joined(question, [o.answer.partition(":")[0] for o in gaps]))
        seen.add(question.template)
    for one in ElementTree.parse(path).iterfind("question[name]"):
        question = asked[one.findtext("name/text").split()[1]]
        if isinstance(question.answer.form, OrderForm):
            pairs = sorted(one.iterfind("subquestion"), key=lambda p: p.findtext("answer/text"))
            assert is_right(question, chosen(question, [pair.findtext("text") for pair in pairs]))
        elif question.template not in seen and not isinstance(question.answer.form, FormulaForm):
            assert not isinstance(question.answer.form, ChoiceForm)
            for answer in one.iterfind("answer"):
                right = answer.get("fraction") == "100"
                assert is_right(question, answer.findtext("text")) == right, question.template
                assert right or answer.findtext("feedback/text")


def test_variants_are_pools_and_losses_are_told(built):
    groups = canvas_quiz(built).findall(".//{*}section/{*}section")
    assert [len(group.findall("{*}item")) for group in groups] == [2, 1, 2, 1, 2, 1]
    assert [group.findtext(".//{*}points_per_item") for group in groups] == [*"222224"]
    moodle = ElementTree.parse(built.out / "instructor/lms/moodle.xml")
    kinds = [question.get("type") for question in moodle.getroot()]
    assert kinds[:3] == ["category", "numerical", "numerical"] and kinds[-1] == "essay"
    notes = (built.out / "instructor/lms/what-differs.txt").read_text()
    assert re.search(r"wrong numbers is left out.*\n  Q01 product", notes)
    assert re.search(r"value at one point.*\n  Q03 slope", notes)


def test_a_formula_is_asked_for_at_a_point_of_its_domain():
    answer = formula("x^2 + k", {"x": (10, 20), "k": range(1, 4)})
    item = question_variant(Question(prompt="p", answer=answer, hint="", solution=""))
    x, k = map(Fraction, re.search(r"x = ([\d.]+), k = (\d)", item.text).groups())
    assert 10 < x < 20 and item.response.value == pytest.approx(x**2 + k)


def test_moodle_gives_each_tick_and_each_rounding_the_mark_that_we_do(everything, asked):
    for one in ElementTree.parse(everything.out / "instructor/lms/moodle.xml").iterfind("*[name]"):
        question = asked[one.findtext("name/text").split()[1]]
        answers = one.findall("answer")
        if one.findtext("single") == "false":
            shares = [float(answer.get("fraction")) / 100 for answer in answers]
            for count in range(1, len(shares) + 1):
                ours = mark(question, LETTERS[:count]).credit
                assert ours == pytest.approx(max(0, sum(shares[:count])), abs=1e-5)
        elif one.get("type") == "numerical" and getattr(question.answer.form, "decimals", None):
            value, margin = (Fraction(answers[0].findtext(tag)) for tag in ("text", "tolerance"))
            assert is_right(question, str(value + margin * Fraction(99, 100)))
            assert not is_right(question, str(value + margin * Fraction(101, 100)))
