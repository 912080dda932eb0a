import subprocess
import sys

import pytest

from lis640_grader.errors import AuthoringError
from lis640_grader.marking import mark_formula

SAME = {
    "1/(1+exp(-x))": [
        "1/(1+e^-x)", "1 / (1 + e^(−x))", "1/(1+e⁻ˣ)", "１/（１＋e^-x）", "σ(x)", "sigmoid(x)",
        "sigma(x)", "Sigmoid(X)", "1/(1+np.exp(-x))", "torch.sigmoid(x)", "(1+e^-x)^-1",
        "e**x/(e**x+1)", r"\frac{1}{1+e^{-x}}", r"$\dfrac{1}{1 + \mathrm{e}^{-x}}$",
        "1/(1+E**(-x))",
        r"\left(1+\exp\left(-x\right)\right)^{-1}", "σ(x) = 1/(1+e^-x)", "½(1+tanh(x/2))",
        "1/(1+exp^-x)", "1/[1+exp{-x}]", "x.sigmoid()", "1./(1.+math.e**-x)", "\ufeffσ(x).",
        "return 1/(1+(-x).exp())", "1 ÷ (1 + 𝑒^(−𝑥))", r"\(\sigma(x)\)", "`σ x`",
        "torch.nn.functional.sigmoid(x)", r"\frac12 + \frac12 \tanh\frac{x}{2}",
    ],
    "sigmoid(x)*(1-sigmoid(x))": [
        "σ(x)(1-σ(x))", "(1-σ(x))σ(x)", "e^-x/(1+e^-x)^2", "σ(x)-σ(x)²", "σ(x) - σ^2(x)",
        "σ(x)σ(-x)", "f'(x) = σ(x)·(1−σ(x))", "dy/dx = e^x/(1+e^x)²", "σ′(x)=1/(2+e^x+e^-x)",
        r"\frac{d\sigma}{dx} = \sigma(x)\,(1-\sigma(x))", "d/dx σ(x) = sech^2(x/2)/4",
        "∂σ/∂x = σ(x) × (1 - σ(x))", "y' = σ(x)(1-σ(x)) = e^-x/(1+e^-x)^2", "e^-x(1+e^-x)^-2",
        r"\frac{\partial f}{\partial x}=\frac{e^{-x}}{(1+e^{-x})^2}", "dσ(x)/dx = σ(x)σ(-x)",
    ],
    "1 - tanh(x)**2": [
        "1-tanh^2 x", "1-tanh²x", "sech^2(x)", "sech(x)^2", "1/cosh²(x)", "4/(e^x+e^-x)^2",
        "4e^-2x/(1+e^-2x)^2", "4e^2x/(e^2x+1)^2", r"1-\tanh^{2}(x)", r"\operatorname{sech}^2 x",
        "(1-tanh x)(1+tanh x)", "1 - tanhx tanhx", "4σ(2x)(1-σ(2x))", "4e⁻²ˣ/(1+e⁻²ˣ)²",
        "tanh'(x) = 1 - np.square(np.tanh(x))", "1 - pow(tanh(x), 2)", "1-torch.tanh(x).pow(2)",
    ],
    "Max(0, x)": [
        "max(0,x)", "np.maximum(x, 0)", "ReLU(x)", "(x+|x|)/2", "x(x>0)", "x*(x>=0).float()",
        "x if x>0 else 0", r"\max\{0, x\}", "x.clamp(min=0)", "torch.clamp(x, min=0)",
        "(x+sqrt(x^2))/2", "x H(x)", r"\frac{x+\left|x\right|}{2}", "-min(-x,0)",
    ],
    "1 if x>0 else alpha": [
        "1 for x>0, α otherwise", "alpha if x<0 else 1", "1 if x ≥ 0, alpha if x < 0",
        "if x>0 then 1 else alpha", "x>0 ? 1 : alpha", "np.where(x>0, 1, alpha)", "x>0: 1; x<=0: α",
        r"\begin{cases} 1 & \text{if } x > 0 \\ \alpha & \text{otherwise} \end{cases}",
        r"f'(x)=\begin{cases}1, & x\ge 0\\ \alpha, & x<0\end{cases}", "{1, x>0; alpha, x<=0}",
        "Piecewise((1, x > 0), (alpha, True))", "(x>0) + alpha(x<=0)", "α + (1-α)[x>0]",
        "1 when x>0 and alpha when x<0", "1 if x>0, else alpha", "if x > 0: 1\nelse: alpha",
        "1 if x is positive, alpha if x is negative", "{ 1 if x>0; alpha otherwise",
        "1 if x>0, alpha if x<0, undefined at x=0", "1 if x>0 else 0 if x==0 else alpha",
        "1 for positive x, alpha for negative x", "1 if (x>0) else alpha",
        "1 (if x>0), alpha (otherwise)",
    ],
    "(x>0)": [
        "x>0", "1 for x>0, 0 otherwise", "step(x)", "Heaviside(x)", "(1+sign(x))/2", "𝟙(x>0)",
        r"\mathbb{1}_{x>0}", r"\mathbf{1}[x > 0]", "I(x>0)", "relu(x)/x", "float(x>0)", "0<x",
        "(x > 0).astype(float)", "np.heaviside(x, 0.5)", "int(x>0)", "σ(x)>0.5",
    ],
    "min(max(x,0),6)": ["clip(x,0,6)", "x if 0<x<6 else 0 if x<=0 else 6", "relu(x)-relu(x-6)",
                        "x((x>0)&(x<6)) + 6(x>=6)", "0 if x<0, x if x>=0 and x<6, 6 otherwise"],
    "w1*x_1 + w_2*x2 + b": ["w₁x₁+w₂x₂+b", "w1x1 + w2x2 + b", "b + x_{1}w_{1} + x_2 w_2"],
    "w*x + b": ["wx+b", "b+xw", "y = w x + b"],
    "v/(1-beta2^t)": ["v/(1-β₂ᵗ)", r"\frac{v}{1-\beta_2^t}", r"\hat{v} = v/(1-\beta_{2}^{t})"],
    "w - lr*grad/(sqrt(v)+eps)": ["w - lr grad/(√v+ε)", r"w_{t+1} = w-lr*grad/(v^0.5+\varepsilon)"],
    "gamma*(x-mu)/sqrt(sigma^2+eps)+beta": ["γ(x−μ)/√(σ²+ϵ)+β"],
    "floor((W-k+2*p)/s)+1": ["(W-k+2p)//s+1", "⌊(W+2p−k)/s⌋+1", r"\lfloor (W-k+2p+s)/s \rfloor"],
    "-y*log(p)-(1-y)*log(1-p)": ["-(y ln p + (1-y)ln(1-p))", r"-y\log p-(1-y)\log_e(1-p)"],
    "log(x)/log(2)": ["log2(x)", "log_2 x", "log₂(x)", r"\log_{2}(x)", "log(x, 2)"],
    "x/100000": ["1e-5x", "1E-5*x", "10^-5 x", ".00001x", "x*10⁻⁵"],
    "abs(x)*abs(y)": ["|x||y|", "|xy|", "||x|*y|", r"\lvert x y\rvert"],
    "x": ["ln(1+e^x) - ln(1+e^-x)", r"\sqrt[3]{x^3}", "x+y-y", "tanh^-1(tanh(x))", "--x"],
    "max(x/100, x)": ["max(0,01x, x)"],
    "x/2": ["0,5x", "y = 0,5·x"],
    "step(x)": [
        "1 if x>0,0 otherwise",
        r"\left\{\begin{array}{ll}1 & x>0\\0 & \text{else}\end{array}\right.",
    ],
    "x^2*y": ["x^2y", "x²y", "yx^2"],
    "exp(-x^2/2)": ["e^(-x^2/2)", "e^{-x²/2}", "e^-0.5x^2"],
    "(1-sigmoid(x))^3": ["1-3σ(x)+3σ(x)²-σ(x)³", "σ(-x)^3"],
    "9(1-tanh(9x)^2)": ["36e^18x/(e^36x+2e^18x+1)", "9sech²(9x)"],
    "0": ["x-x", "cosh(x)^2-sinh(x)^2-1", "sin(pi)"],
    "grad_out*x_hat": [r"\hat{x} grad_out", "x̂·grad_out", r"\text{grad\_out} \cdot \hat x"],
    "exp(-x)/(1+exp(-x))**2": [
        "σ(1-σ)", "(1-σ)σ", "σ-σ²", "σ(x)(1-σ)", "sigmoid*(1-sigmoid)", "σ' = σ[1-σ]",
        "s(1-s), where s = σ(x)", "σ(1-σ) where σ = 1/(1+e^-x)",
    ],
    "σ(1-σ)": ["σ(x)(1-σ(x))", "σ-σ²", "e^-x/(1+e^-x)^2"],
    "sech(z)^2": ["1-tanh^2", "sech²", "(1+tanh)(1-tanh)"],
    "Heaviside(x)": [
        "0 below zero, 1 above", "1 (x>0), 0 (x<0)", "1 if x>0, 0 if not",
        "1 if x is greater than zero else 0", "0 if x is below 0, 1 if x is at least 0",
    ],
    "relu(x)": ["np.clip(x, 0, None)", "max([0, x])"],
    "Piecewise((0, (x < -1) | (x > 1)), (1, True))": ["|x|<1", "And(x>-1, x<1)", "Or(x^2<1, x<x)"],
    "Rational(1,3)*lam": ["λ/3"],
    "floor((n+2*p-k)/s)+1": ["int((n+2p-k)/s)+1", "ceil((n+2p-k+1)/s)"],
    "exp(z1)/(exp(z1)+exp(z2))": ["exp(z[1])/(exp(z[1])+exp(z[2]))", "e^z_1/(e^z_1+e^z_2)"],
    "w - lr*(g + c*w)": ["w -= lr*g + lr*c*w"],
    "1-beta2**t": [r"1-\beta^t_2", r"1-\beta^{t}_{2}"],
    "C_in*K^2": [r"C_\mathrm{in}K^2", r"K^2 C_{\text{in}}"],
}  # fmt: skip

DIFFERENT = {
    "σ(x)(1-σ(x))": ["σ(1+σ)", "σ(1-σ(x))", "1-σ²", "s(1-s) where s = tanh(x)"],
    "3σ(3x)(1-σ(3x))": ["3σ(1-σ)"],
    "(W-K+2*P)//S+1": ["(W-K+2P)/S+1", "round((W-K+2P)/S)+1", "ceil((W-K+2P)/S)", "(W-K+P)//S+1"],
    "Max(alpha*x, x)": ["max(α, x)", "min(αx, x)", "relu(x)"],
    "w-g": ["w += g", "w -= g - 1"],
    "x": [
        "x+1e-9", "x+1e-30", "x+1e-65", "x+1e-200", "x+10^-500", "x(1+1e-15)", "|x|", "sqrt(x^2)",
        "sqrt(x)^2", "exp(log(x))", "min(x,6)", "min(x,1e9)", "max(x,-1e30)", "y", "x+1e-12y", "xy",
        "x if x<1000 or x>1000.001 else 0", "x + (|x-5|<1e-6)", "x + 1e-100(x<0)", "x if x>0",
        "x+0*log(-1)", "x + 0/0", "9^9^9^9", "x+0*9^9^9^9", "x e^(1e-100)", "2x = x + x = x",
        "x + relu(y-100)", "x+relu(x-77)relu(78-x)",
    ],
    "max(0,x)": ["min(max(0,x),6)", "x", "max(1e-9,x)", "max(0,x-1e-9)", "log(1+e^(1000x))/1000"],
    "(x>0)": ["x>1e-9", "x>-1e-30", "1", "σ(1e6x)", "0<x<1e7"],
    "1 if x>0 else alpha": ["1 if x>0 else 0.01", "max(alpha,1)", "alpha if x>0 else 1"],
    "sigmoid(x)": ["1/(1+e^x)", "1/1+e^-x", "1/(1+2.718281828^-x)", "σ(min(x,30))"],
    "floor(x)": ["floor(x+1e-9)", "int(x)", "x"],
    "max(sqrt(y+3), tanh(y))": ["max(sqrt(y+3), tanh(7 if x>2 else y))"],
    "max((y-1)*min(2,x), y^2)": ["max((y-1)*min(7,x), y^2)"],
    "x/3": ["0.3333333333333333x"],
    "w1*x": ["w*x", "w2*x"],
    "lr*g": ["g"],
    "log(-1)": ["log(-1)"],
    "1/0": ["1/0", "inf"],
    "1e-50": ["2e-50", "0"],
    "log(x^2)": ["2log(x)"],
}  # fmt: skip


def pairs(table):
    return [(answer, expected) for expected, answers in table.items() for answer in answers]


@pytest.mark.parametrize(("answer", "expected"), pairs(SAME))
def test_equivalent_forms_are_correct_and_shown_as_read(answer, expected):
    result = mark_formula(answer, expected)
    assert result.status == "correct", result
    assert mark_formula(result.reading, expected).status == "correct", result.reading


@pytest.mark.parametrize("expected", list(SAME)[:7])
def test_the_expected_side_reads_every_notation_too(expected):
    for spelling in set(SAME[expected]) - {"Sigmoid(X)", "`σ x`"}:
        assert mark_formula(expected, spelling).status == "correct", spelling


@pytest.mark.parametrize(("answer", "expected"), pairs(DIFFERENT))
def test_different_functions_are_incorrect(answer, expected):
    assert mark_formula(answer, expected).status == "incorrect"


@pytest.mark.parametrize(
    ("answer", "position", "words"),
    [
        ("", 0, "no answer"),
        ("1/(1+e^-x", 2, "never closed"),
        ("σ(x))", 4, "bracket"),
        ("x² + * 2", 5, "does not fit"),
        ("x +", 3, "stops short"),
        ("2 3", 2, "operator"),
        ("1½", 1, "operator"),
        ("σ", 0, "needs an argument"),
        ("tanh -x", 0, "needs an argument"),
        ("1 - exp", 4, "needs an argument"),
        ("2 foo(x)", 2, "foo"),
        ("d/dx sigmoid(x)", 0, "derivative"),
        (r"\frac{d}{dx} x", 0, "derivative"),
        ("sigmoid'(x)", 7, "derivative"),
        ("diff(σ(x), x)", 0, "derivative"),
        ("f(x)", 0, "in full"),
        ("sech2(x)", 4, "sech^2"),
        ("x or -x", 5, "one formula"),
        ("x, 2x", 3, "one formula"),
        ("0 otherwise, 1 if x>0", 13, "one formula"),
        ("1e999999999", 0, "digits"),
        ("__import__('os')", 0, "no meaning"),
        ("(" * 99 + "x" + ")" * 99, 30, "nested"),
        ("x" * 501, 500, "at most 500"),
    ],
)
def test_unreadable_input_is_pointed_at(answer, position, words):
    result = mark_formula(answer, "x")
    assert (result.status, result.position) == ("unreadable", position)
    assert words in result.problem


def test_domains_decide_where_forms_must_agree():
    leaky = "x if x>0 else alpha*x"
    assert mark_formula("max(αx, x)", leaky).status == "correct"
    assert mark_formula("max(αx, x)", leaky, {"alpha": None}).status == "incorrect"
    assert mark_formula("2ln x", "log(x^2)", {"x": (0, float("inf"))}).status == "correct"
    sizes = {"W": range(8, 64), "k": range(1, 8), "s": range(1, 5)}
    assert mark_formula("ceil((W-k+1)/s)", "(W-k)//s+1", sizes).status == "correct"
    assert mark_formula("ceil((W-k)/s)", "(W-k)//s+1", sizes).status == "incorrect"


@pytest.mark.parametrize("answer", ["σ(x)", "torch.sigmoid(x)", "expit(x)", r"\sigma x"])
def test_a_forbidden_name_is_refused_in_every_spelling(answer):
    result = mark_formula(answer, "sigmoid(x)", forbidden=["sigmoid"])
    assert (result.status, result.problem) == ("unreadable", "Write the answer without sigmoid.")


@pytest.mark.parametrize(
    ("answer", "expected"),
    [("σ(1-σ)x", "x σ(w x)(1-σ(w x))"), ("K x K x C", "C*K^2"), ("w x y", "w*y")],
)
def test_shorthand_that_could_mean_two_things_is_not_marked(answer, expected):
    assert mark_formula(answer, expected).status == "unreadable"


def test_ambiguous_input_is_shown_with_brackets():
    assert mark_formula("1/2x + e^-2x", "x").reading == "(1/2)*x + e^(-2*x)"


def test_an_unreadable_expected_formula_is_the_authors_fault():
    with pytest.raises(AuthoringError, match="never closed"):
        mark_formula("x", "(x")


def test_marking_imports_neither_torch_nor_sympy():
    code = """
import sys, lis640_grader
assert lis640_grader.mark_formula("2x", "x+x").status == "correct"
assert not {"torch", "sympy", "numpy"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", code], check=True)
