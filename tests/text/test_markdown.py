"""One text, in every format."""

import html
import io
import re
import time

import mistune
import PIL.Image
import pytest
from rich.console import Console

from lis640.assessment.written import labelled, read_label
from lis640.course.questions import all_templates
from lis640.render.images import MAX_BYTES, content_at, image_names, read_image
from lis640.render.markdown import FORMULAS, as_cell, found_in
from lis640.render.mathml import check_formulas, mathml
from lis640.render.notebook_markdown import notebook_markdown
from lis640.render.prose_html import block_html, page_html, response_html
from lis640.render.questions import question_texts
from lis640.render.terminal_markdown import terminal_lines
from lis640.render.typesetting import literal
from lis640.render.typst_markup import content
from lis640.student.answers import Typed, marked
from lis640_grader.errors import InputError


def in_terminal(markdown, width=200):
    lines = terminal_lines(Console(width=width), markdown, str)
    return "\n".join("".join(part.text for part in line).rstrip() for line in lines).strip()


def text_of(markup):
    return html.unescape(re.sub("<[^>]*>", "", markup)).strip()


@pytest.mark.parametrize(
    "text",
    [
        "3*32*32",
        "x**2 + y**2",
        "x**-1 + y**-1",
        "a_i + b_i",
        "a*b + c*d",
        "batch*height*width",
        "(a+b)*(c+d)*e",
        "2*(x+1)*3 and x[i]*y[i]*z",
        "α*β*γ",
        "self.layers[0](x) and f(x)[i][j](y)",
        "(N, *, H) or (*, H) and (3,*,*)",
        "x₁*w₁ + x₂*w₂",
        "|a|*|b|*|c|",
        "f'*g + g'*h and x*√2*√3",
        "__dict__, __class__ and __post_init__",
        "f(*args, **kwargs)",
        "__init__ and __call__",
        "$5 or $10",
        "$5-$10, 5 $ or 10 $",
        "$HOME and $PATH",
        "Cost ($) and price ($)",
        "<b> a < b > c & d </b>",
        "~5 to ~10",
        "<!-- x -->",
    ],
)
def test_text_stays_as_written(text):
    assert in_terminal(text) == text
    assert content(text) == f"[#{literal(text)}]"
    for write in (block_html, page_html, response_html):
        assert text_of(write(text)) == text
    cell = notebook_markdown(text)
    assert text_of(mistune.html(cell)) == text and "$" not in cell


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("*a* **b** _c_ __d__", "<em>a</em> <strong>b</strong> <em>c</em> <strong>d</strong>"),
        ("**3*32*32**", "<strong>3*32*32</strong>"),
        ("*see x**2 here*", "<em>see x**2 here</em>"),
        ("**R**ectified, *n*th", "<strong>R</strong>ectified, <em>n</em>th"),
        ("(**not**), **$x$**", r"(<strong>not</strong>), <strong>\(x\)</strong>"),
        ("这是**重点**内容", "这是<strong>重点</strong>内容"),
        (r"\(x^2\), $ Wx + b $, 3$\times$3", r"\(x^2\), \(Wx + b\), 3\(\times\)3"),
        (r"$5\times$5, 10 $ \times $ 3", r"\(5\times\)5, 10 \(\times\) 3"),
        (r"$ ReLU(x) $, $5 \(\times\) $10", r"\(ReLU(x)\), $5 \(\times\) $10"),
        ("$5 for each ($x$)", r"$5 for each (\(x\))"),
        (r"$5\$$ and $2$", r"\(5\$\) and \(2\)"),
        ("$5 and `a$b`", "$5 and <code>a$b</code>"),
        (r"\$x\$ and $50%$", r"$x$ and \(50\%\)"),
        ("\\[ a\n+ b \\\\[2pt]\n=\nc \\]", r"$$a + b \\[2pt] = c$$"),
        ("$$\na % why\n\n- b\n$$", "$$a - b$$"),
        (r"\begin{align*} a &= b \end{align*}", r"$$\begin{align*} a &amp;= b \end{align*}$$"),
    ],
)
def test_emphasis_and_formulas(markdown, expected):
    assert block_html(markdown) == f"<p>{expected}</p>\n"


def test_bars_in_formulas_and_code_do_not_cut_a_cell():
    table = "| A | B | $ | $ |\n|-|-|-|-|\n| $P(a|b) \\|w\\|$ | `a | b`, `c \\| d` | $5 | $10 |"
    cells = [*map(text_of, re.findall("<td>(.*?)</td>", block_html(table)))]
    assert cells == [r"\(P(a|b) \|w\|\)", "a | b, c | d", "$5", "$10"]
    assert re.search(r"P\(a\|b\) ?‖w‖ +a \| b, c \| d +\$5 +\$10", in_terminal(table))
    assert content(table).startswith("[#data(4, ")
    assert len(re.findall(r"(?<!\\)\|", notebook_markdown(table).splitlines()[-1])) == 5
    assert as_cell("|x| and $|y|$") == r"\|x\| and $|y|$"


def test_a_table_too_wide_for_the_terminal_is_a_list():
    table = "| First | Second |\n|-|-|\n| $|x|$ | abcdefghijklmnopqrstuvwxyz |"
    assert "First: |x|" in in_terminal(table, width=30)


def test_a_notebook_gets_the_same_structure():
    text = "# A\n\n3. a\n   - b\n\n     ```python\n     x = `$|`\n     ```\n4. c\n\n"
    text += "> d  \n> \\- [e](f)"
    assert block_html(notebook_markdown(text)) == block_html(text)


def test_an_option_starts_no_block():
    assert content("> 0", inline=True) == '[#"> 0"]'


def test_the_whole_course_has_mathml():
    texts = (text for t in all_templates().values() for text in question_texts(t.generate(0)))
    formulas = {found.content for text in texts for found in found_in(text, *FORMULAS)}
    assert [tex for tex in formulas if not mathml(tex, displayed=False)] == []


@pytest.mark.parametrize(
    "written", [r"$\frac{1}{2$", r"\(\frac{1}\)", "$$x_$$", r"$\left( x$", "$a}$"]
)
def test_a_broken_formula_is_quoted(written):
    with pytest.raises(InputError, match=re.escape(f"The formula {written} cannot")):
        check_formulas(f"Fine: $x$. Not: {written}, and $y$.")
    assert written in text_of(page_html(written))
    assert in_terminal(written)


def test_what_only_a_notebook_can_typeset_is_no_fault():
    check_formulas(r"$$\begin{split} a \end{split} \text{if $x$} \large y \tag{1}$$")


def test_a_response_carries_nothing_of_its_own():
    written = r"""<img src=x onerror=a()> [l](http://x.example) ![i](http://x.example/i.png)
    $\text{<b onclick="a">}$ $\color{red} x \hspace{-99em} \hspace{999em}$ $\href{a}{b}$
    $$\begin{align} a \label{mine} \end{align}$$ $\eqref{mine}$ <http://x.example>

```" onclick="a
code
```"""
    tags = " ".join(re.findall("<[^>]*>", response_html(written)))
    assert "<math" in tags
    assert not re.search(r"<img|<b\b|href|src|onclick|style=\"[^tf]|mine|99| id=", tags)


@pytest.mark.parametrize(
    "text",
    [
        "$" + "x^{" * 5000 + "$",
        r"$\def\a#1{#1#1#1#1}" + r"\a{" * 20 + "x" + "}" * 20 + "$",
        "|a" * 2000 + "|\n" + "|-" * 2000 + "|\n" + "a\n" * 2000,
        "[a]: " + "b" * 9000 + "\n\n" + "[a] " * 2500,
        *(start * (19_000 // len(start)) for start in ("\\(", "$ {", "![", "`` ` ", "> ")),
        "$x$ " * 25_000,
        *(start * (19_000 // len(start)) for start in ("![a](b ", "a[", "$ \\a f(")),
    ],
    ids=range(13),
)
def test_a_hostile_response_takes_bounded_time_and_room(text):
    start = time.process_time()
    assert len(response_html(text)) < 500_000
    assert time.process_time() - start < 2


def test_images_that_cannot_be_used(tmp_path):
    (tmp_path / "large.png").write_bytes(bytes(MAX_BYTES + 1))
    (tmp_path / "text.png").write_text("No picture")
    faults = {"large.png": "over 2 MB", "text.png": "as PNG", "https://x.example/a.png": "fetched"}
    for name, words in faults.items():
        with pytest.raises(InputError, match=words):
            read_image(tmp_path, name)


@pytest.mark.parametrize("file", ["my net.png", "figures/Screenshot 2 (1).PNG"])
def test_an_images_name_may_hold_spaces(file):
    assert image_names([f"See ![a]({file})."]) == [file.replace(" ", "%20")]
    assert in_terminal(f"![a]({file})") == f"[Image: a, in {file}]"


@pytest.mark.parametrize(
    ("tex", "text"),
    [
        (r"\sqrt[3]{x}", "(x)^(1/3)"),
        (r"\overline{x^2}-\overline{x}^2", "bar(x²)-x\u0305²"),
        (r"\widehat{y_i}", "y\u0302ᵢ"),
        (r"\binom{n}{k}", "C(n, k)"),
        (r"a/\frac{b}{c}", "a/(b/c)"),
        (r"\underbrace{a+b}_{c}", "(a+b)_c"),
        (r"\begin{vmatrix}a&b\\c&d\end{vmatrix}", "det[a, b; c, d]"),
        (r"\sqrt{\unheard{a}{b^2}}", r"√(\unheard{a}{b²})"),
    ],
)
def test_a_formula_keeps_its_meaning_in_the_terminal(tex, text):
    assert in_terminal(f"${tex}$") == text


def test_paper_has_big_brackets_and_bold_symbols():
    assert content(r"$\big(\bm{x}\big)$") == content(r"$(\boldsymbol{x})$")


def test_a_photograph_is_turned_upright(tmp_path):
    exif = PIL.Image.Exif()
    exif[0x0112] = 6
    PIL.Image.new("RGB", (40, 20)).save(tmp_path / "my photo.jpg", exif=exif)
    _, stored = content_at(read_image(tmp_path, "my%20photo.jpg").address)
    assert PIL.Image.open(io.BytesIO(stored)).size == (20, 40)


def test_an_answer_typed_into_the_prompt_is_kept_without_the_prompts_image():
    cell = labelled("Why? ![a](data:image/png;base64,AAAA)", "why")
    assert read_label(f"{cell} Because.") == ("why", "Why? ![a]()\n\n Because.")


def test_a_mistakes_explanation_is_readable_where_nothing_typesets():
    questions = (template.generate(0) for template in all_templates().values())
    question, known = next(
        (question, known)
        for question in questions
        for known in question.answer.misconceptions
        if "$\\" in known.explanation
    )
    result = marked("task", question, 1, Typed(known.text))
    assert result.mistake == known.id
    assert not {"$", "\\"} & set(result.message)
