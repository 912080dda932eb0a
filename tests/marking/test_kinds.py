from fractions import Fraction

import pytest

from lis640_grader.marking import Unreadable, how_to_answer, mark, read, typed, value_at
from lis640_grader.questions import (
    Question,
    Wrong,
    array,
    choice,
    choices,
    formula,
    number,
    ordering,
    shape,
    table,
)

WHOLE = number(23296, wrong=[Wrong("no-bias", 23232, "why"), Wrong("no-floor", 13.125, "why")])
DECIMAL = number(0.7310585786, decimals=3, forbidden=["sigmoid"], wrong=[Wrong("sign", 0.269, "")])
LARGE = number(1234.5, decimals=1)
VECTOR = array([0.5, -1.5, 2], decimals=2, wrong=[Wrong("short", [0.5, 2], "why")])
MATRIX = array([[1, 2], [3, -4]], wrong=[Wrong("transposed", [[1, 3], [2, -4]], "why")])
SHAPE = shape((3, 32, 32), wrong=[Wrong("no-floor", (3, 32.5, 32.5), "why")])
WIDE = shape((64, 4096))
ONE = choice("ReLU", wrong=[Wrong("tanh", "Tanh", "why"), Wrong("sigmoid", "Sigmoid", "why")])
MANY = choices(["p", "q", "r"], wrong=[Wrong("s", "s", "why"), Wrong("t", "t", "why")])
ORDER = ordering(["p", "q", "r"], wrong=[Wrong("backwards", ["r", "q", "p"], "why")])
TABLE = table(["Layer", "Shape", "Parameters"], [["conv", SHAPE, WHOLE], ["pool", WIDE, number(0)]])
FORMULA = formula("alpha*x", {"x": None, "alpha": (0, 1)}, wrong=[Wrong("slope", "alpha", "why")])
SMALL = number(0.138, decimals=3)
PERCENT = number(60, decimals=1, unit="%")
MEGABYTES = number(102.4, decimals=1, unit="MB")
COUNTS = table(["Set", "Size"], [[f"set {n}", number(n)] for n in (44640, 5580, 5580)])

CORRECT = [
    (WHOLE, ["23296", "23,296", "23 296", "23_296", "23'296", "23\u202f296", "２３２９６",
             "64*(3*11*11+1)", "64x363+64", "64·364 = 23,296", "23296 parameters", "2.3296e4",
             " 23296. ", "23296.0", "23{,}296", "23,232 + 64"]),
    (DECIMAL, ["0.731", ".731", "0,731", "0.7310586", "1/(1+e^-1)", "≈ 0.731", "731/1000",
               "7.31e-1", "7,31×10^-1", "y = 0.731", r"\frac{e}{1+e}", "+0.731"]),
    (LARGE, ["1,234.5", "1.234,5", "1234,5", "1 234,5", "2469/2"]),
    (VECTOR, ["[0.5, -1.5, 2]", "0.5 -1.5 2", "0.5,-1.5,2", "(1/2, −3/2, 2)", "0,5; -1,5; 2",
              "0,5 -1,5 2", "tensor([ 0.5000, -1.5000,  2.])", "[[0.5], [-1.5], [2]]",
              "[0.5, -1.5, 2]^T", "1 / 2, 0.5 - 2, max(1, 2)", "0.5\n-1.5\n2", "dx = [.5 -1.5 2]"]),
    (MATRIX, ["[[1, 2], [3, -4]]", "1 2; 3 -4", "[1, 2; 3, -4]", "1,2,3,-4", "[1 2] [3 -4]",
              "np.array([[1., 2.],\n [3., -4.]])", "1 2\n3 -4", "((1,2),(3,-4))",
              r"\begin{bmatrix} 1 & 2 \\ 3 & -4 \end{bmatrix}"]),
    (SHAPE, ["3x32x32", "(3, 32, 32)", "3×32×32", "3 X 32 X 32", "[3,32,32]", "3 32 32", "3*32*32",
             "torch.Size([3, 32, 32])", "(3,32, 32,)", r"3 \times 32 \times 32", "3 by 32 by 32"]),
    (WIDE, ["64x4,096", "(64, 4,096)", "64,4096", "(64, 64*64)", "(64,64*64)", "64 x 64*64",
            "64 × 64·64"]),
    (shape((9216,)), ["9216", "(9216,)"]),
    (ONE, ["A", "a", "(a)", "A.", "a) ReLU", "relu", "option A", "Ａ"]),
    (MANY, ["A, B, C", "cab", "a b and c", "A;B;C"]),
    (ORDER, ["A, B, C", "abc", "A -> B -> C", "a → b → c", "A then B then C"]),
    (TABLE, ["3x32x32; 23,296; 64x4096; 0", "(3, 32, 32); 23296;\n(64, 4096); 0;",
             "3x32x32\n23296\n64x4096\n0", "3x32x32, 23296, 64x4096, 0"]),
    (FORMULA, ["αx", "x*alpha"]),
    (WHOLE, ["23,296 FLOPs", "23296 multiply-adds"]),
    (VECTOR, ["⟨0.5, -1.5, 2⟩", "0.5, -1.5 and 2", "a=0.5, b=-1.5, c=2"]),
    (MATRIX, ["1 2 / 3 -4", "1, 2 | 3, -4", "2 / 2, 2, 3, -4"]),
    (SHAPE, ["C=3, H=32, W=32", "(C = 3, H = 32, W = 32)", "shape = 3x32x32"]),
    (ONE, ["A - ReLU", "A (ReLU)", "the answer is A"]),
    (MANY, ["A-B-C"]),
    (SMALL, ["1.38 E-1", "1.38 e-1", "1,38E - 1", "1.38 EE -1", "np.float64(0.138)", "array(0.138)",
             "tensor(0.1380, grad_fn=<NllLossBackward0>)", "tensor([0.1380], device='cuda:0')"]),
    (VECTOR, ["tensor([0.5, -1.5, 2.], dtype=torch.float64)", "array([ 0.5, -1.5,  2. ])",
              "[np.float64(0.5), np.float32(-1.5), np.int64(2)]", "5 E-1, -1.5, 2", "½ -3/2 2"]),
    (array([[1, 0.5], [1000, 4]], decimals=1), ["1 1/2 1000 4", "1 ½; 1000 4"]),
    (PERCENT, ["60%", "60 percent", "60", "60/100 = 60 %"]),
    (MEGABYTES, ["102.4 MB", "102.4mb", "102,4 megabytes"]),
    (COUNTS, ["44640, 5580, 5580", "44640,5580,5580", "[44640, 5580, 5580]",
              "44,640, 5,580, 5,580", "tensor([44640, 5580, 5580])"]),
    (number(44640), ["4.464e4", "4.464E+04", "4.464 x 10^4", "4.464×10⁴"]),
    (number(14), ["2(3+4)", "2 (3+4)", "2·7", "2*10-6", "log2 (4)*7", "(1+1) (7)", "29 % (16-1)"]),
    (number(0.25, decimals=2), ["0.5(1-0.5)", "0.5(0.5)", "(1/2)(1/2)", "1*1/4", "0.5·0.5"]),
    (number(10, decimals=1), ["2*5", "1·2·5", "2 · 5", "1.2*10 - 2"]),
    (number(0.7358, decimals=3), ["2e^-1"]),
    (number(1.125, decimals=2), ["1.12", "1.13"]),
    (formula("(-1)^n", ["n"]), ["(-1)^n", "cos(pi n)"]),
]  # fmt: skip

INCORRECT = [
    (WHOLE, {"23297": None, "23296.0001": None, "23,232": "no-bias", "105/8": "no-floor"}),
    (WHOLE, {"13.1": "no-floor", "13": None}),
    (DECIMAL, {"0.73": None, "0.733": None, "-0.731": None, "0.269": "sign"}),
    (number(0.25, decimals=2), {"0.26": None, "0.24": None, "0.259": None}),
    (VECTOR, {"0.5, 2": "short", "0.5, -1.5, 2, 0": None, "0.5": None}),
    (MATRIX, {"1 2 3": None, "1; 2; 3; -4": None}),
    (SHAPE, {"32x32x3": None, "3072": None, "1x3x32x32": None, "3x32.5x32.5": "no-floor"}),
    (ONE, {"B": "tanh", "sigmoid": "sigmoid"}),
    (ORDER, {"bca": None}),
    (formula("(-1)^n", ["n"]), {"(-1)^(n+1)": None, "1": None}),
    (FORMULA, {"α": "slope", "x": None}),
]

UNREADABLE = [
    (MANY, ["A-C", "a – d"]),
    (
        WHOLE,
        ["", " ", "many", "23.296", "23k", "23 million", "1/0", "9^9^9^9", "1 2", "1>0", "nan"],
    ),
    (DECIMAL, ["73.1%", "σ(1)", "0.731 or 0.269", "0.731, 0.269", "log(-1)", "0.7.3"]),
    (LARGE, ["1,234", "1 ½", "1½", "1 1/2", "1 100/200", r"1\frac12", "1 (1/2)", "2 3", "0·5"]),
    (SMALL, ["1.38e - 1", "1.38 x 10-1", "1.38E^-1", "0.138 MB"]),
    (SMALL, ["1.38e^-1", "1.38 E(-1)", "1.38 e^(-1)", "1.38e⁻¹", "13.8 x 10-2", "1.38*10 -1"]),
    (SMALL, ["138 × 10−3", "(1.38 e - 1)", "2·5", "1·38e-1", "0.138 (1)"]),
    (DECIMAL, ["0.75 (3/4)", "3/4 (0.75)", "0.75(3/4)", "0.731 (1/(1+e^-1)).", "ln(2) (0.693)"]),
    (WHOLE, ["28 (32-5+1)", "28 [32-5+1]", "32-5+1 (28)", "23,296 (64*364)", "4,464e4"]),
    (PERCENT, ["60% (3/5)", "60% (0.6)", "60%(3/5)", "60 (0.6)", "0.6 (60%)"]),
    (VECTOR, ["0.5 (1/2), -1.5, 2", "0.5, -1·5, 2"]),
    (MEGABYTES, ["102400000 bytes", "0.1 GB", "102.4%"]),
    (VECTOR, ["1 000 2", "1 ½ 2 3"]),
    (COUNTS, ["44,640,558"]),
    (FORMULA, ["1.38 E-1 x", "1 ½ x"]),
    (MATRIX, ["1 2; 3", "[]", "[1, x; 3, 4]"]),
    (SHAPE, ["CxHxW", "()", "3x32x"]),
    (ONE, ["D", "A, B", "1", "?", "not A", "a) Tanh"]),
    (ORDER, ["A, B", "A, A, B", "ABCA"]),
    (TABLE, ["3x32x32; 23296", "3x32x32; what; 64x4096; 0", ";;;"]),
    (FORMULA, ["a*x", "alpha*z"]),
]


def marked(answer, text):
    return mark(Question(prompt="", answer=answer, hint="", solution=""), text)


def cases(listed):
    return [pytest.param(answer, text, id=text) for answer, texts in listed for text in texts]


@pytest.mark.parametrize(("answer", "text"), cases(CORRECT))
def test_right_answers_in_any_notation(answer, text):
    result = marked(answer, text)
    assert (result.status, result.credit) == ("correct", 1), result


@pytest.mark.parametrize(("answer", "named"), INCORRECT)
def test_wrong_answers_and_their_misconceptions(answer, named):
    for text, misconception in named.items():
        result = marked(answer, text)
        assert (result.status, result.credit) == ("incorrect", 0), text
        assert (result.misconception and result.misconception.id) == misconception, text


@pytest.mark.parametrize(("answer", "text"), cases(UNREADABLE))
def test_unreadable_is_not_wrong(answer, text):
    result = marked(answer, text)
    assert result.status == "unreadable", result
    assert result.problem and 0 <= result.position <= len(text)


def test_several_choices_earn_part_credit_but_ticking_all_earns_none():
    credits = {text: marked(MANY, text).credit for text in ["AB", "ABCD", "ABCDE", "D"]}
    assert credits == pytest.approx({"AB": 2 / 3, "ABCD": 0.5, "ABCDE": 0, "D": 0})
    assert marked(MANY, "AE").misconception.id == "t"


def test_each_right_entry_or_place_earns_its_share():
    assert marked(VECTOR, "0.5 1.5 2").credit == pytest.approx(2 / 3)
    transposed, backwards = marked(MATRIX, "1 3; 2 -4"), marked(ORDER, "cba")
    assert (transposed.credit, transposed.misconception.id) == (0.5, "transposed")
    assert (backwards.credit, backwards.misconception.id) == (1 / 3, "backwards")


def test_one_unit_off_is_a_near_miss_unless_it_is_a_known_mistake():
    answer = number(0.7311, decimals=2, wrong=[Wrong("close", 0.7151, "")])
    found = {text: marked(answer, text) for text in ["0.73", "0.736", "0.74", "0.72", "0.75"]}
    assert [text for text in found if found[text].credit] == ["0.73", "0.736"]
    assert [text for text in found if found[text].near_miss] == ["0.74"]
    assert marked(VECTOR, "0.51, -1.5, 2").near_miss
    assert not marked(VECTOR, "0.51, -1.5, 3").near_miss and not marked(WHOLE, "23297").near_miss


def test_a_table_is_marked_blank_by_blank():
    result = marked(TABLE, "3x32x32; 23232; ?; 0")
    assert (result.credit, result.parts) == (0.5, (True, False, False, True))
    assert (result.misconception.id, result.reading) == ("no-bias", "3x32x32; 23232; ?; 0")
    assert marked(TABLE, "3x32x32; 23296; 64xq; 0").position == 19


def test_an_answer_is_read_from_its_form_alone():
    assert read(DECIMAL.form, "3/4").value == Fraction(3, 4)
    assert read(FORMULA.form, "2αx").shown == "2*alpha*x"
    with pytest.raises(Unreadable, match="no z in this question"):
        read(FORMULA.form, "z")


def test_what_exams_print_and_export():
    assert typed(DECIMAL.form, DECIMAL.text) == "0.731"
    assert how_to_answer(DECIMAL.form) == "Give a number to 3 decimal places, without sigmoid."
    assert value_at(FORMULA.form, FORMULA.text, {"x": 3, "alpha": 0.1}) == 0.3
    assert value_at(FORMULA.form, "log(x)", {"x": -1}) is None


@pytest.mark.parametrize("text", [".0", "-.00", ".0e3", "0."])
def test_zero_without_its_leading_digit(text):
    assert read(number(0.5, decimals=1).form, text).value == 0
