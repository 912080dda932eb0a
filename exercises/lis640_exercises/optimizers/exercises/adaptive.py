"""AdaGrad, RMSProp and Adam, which give each weight a step size of its own."""

from collections.abc import Iterator

from torch import Tensor

from lis640_grader import Case, Draw, Exercise, Steps, exercise
from lis640_solutions import optimizers

from .common import EPS_MATTERS, EPS_TRAITS, WEIGHTS, descent_slips, eps_slips, runs

SQUARES = Steps(each="grad", carry="w grad_squared")
ADAMS = ["torch.optim.Adam", "torch.optim.AdamW"]
REVERSED = (
    "average-reversed",
    "A moving average has its two weights swapped. The rate, which is near 1, is the share of the "
    "old value.",
)
NOT_AN_AVERAGE = (
    "new-term-not-weighted",
    "A moving average adds its new term whole. The old and the new weight must add up to 1.",
)
RATE_IGNORED = ("rate-ignored", "A fixed number stands in for a decay rate. Use the argument.")


def _squares_slips(step: Exercise) -> None:
    descent_slips(step)
    eps_slips(step, "grad_squared")
    keep_old = {'"""\n    grad_squared = ': '"""\n    old, grad_squared = grad_squared, '}
    step.slip(
        "stale-squares",
        "The step is divided by the old grad_squared. Update it first.",
        keep_old | {"(grad_squared.sqrt()": "(old.sqrt()"},
    )
    step.slip(
        "squares-not-returned",
        "The old grad_squared is returned, so nothing carries over to the next step.",
        keep_old | {"eps), grad_squared": "eps), old"},
    )


@exercise(
    optimizers.adagrad_step,
    returns="w grad_squared",
    steps=SQUARES,
    banned=["torch.optim.Adagrad"],
    traits=EPS_TRAITS,
    edges=[EPS_MATTERS],
    weights=WEIGHTS,
)
def adagrad_step(draw: Draw) -> Iterator[Case]:
    r"""**AdaGrad** divides each weight's step by the size of all its gradients $g$ so far:

    $$G \leftarrow G + g^2 \qquad w \leftarrow w - \text{lr}\,\frac{g}{\sqrt{G} + \varepsilon}$$

    Steep directions are damped, and flat ones speed up. But $G$ only grows, so in a long run the
    steps shrink toward zero.
    """
    yield from runs(draw, state="p", rates=0, eps=True)


_squares_slips(adagrad_step)
adagrad_step.slip(
    "squares-not-accumulated",
    "grad_squared holds only the latest gradient's square. It should sum all of them so far.",
    {"grad_squared + grad * grad": "grad * grad"},
)


@exercise(
    optimizers.rmsprop_step,
    returns="w grad_squared",
    steps=SQUARES,
    banned=["torch.optim.RMSprop"],
    traits=EPS_TRAITS,
    edges=[EPS_MATTERS],
    weights=WEIGHTS,
)
def rmsprop_step(draw: Draw) -> Iterator[Case]:
    r"""**RMSProp** is AdaGrad that forgets. A moving average with the decay $d$ replaces the sum,
    so the steps do not die away:

    $$G \leftarrow d\,G + (1 - d)\,g^2 \qquad
    w \leftarrow w - \text{lr}\,\frac{g}{\sqrt{G} + \varepsilon}$$
    """
    yield from runs(draw, state="p", rates=1, eps=True)


_AVERAGE = "decay * grad_squared + (1 - decay) *"
_squares_slips(rmsprop_step)
rmsprop_step.slip(*REVERSED, {_AVERAGE: "(1 - decay) * grad_squared + decay *"})
rmsprop_step.slip(*NOT_AN_AVERAGE, {_AVERAGE: "decay * grad_squared +"})
rmsprop_step.slip(*RATE_IGNORED, {_AVERAGE: "0.99 * grad_squared + 0.01 *"})
rmsprop_step.slip(
    "wrong-default", "When decay is not given, it should be 0.99.", {"= 0.99": "= 0.9"}
)
rmsprop_step.slip(
    "squares-never-fade",
    "The old squares are kept in full, as in AdaGrad. RMSProp lets them fade.",
    {_AVERAGE: "grad_squared +"},
    {_AVERAGE: "grad_squared + (1 - decay) *"},
    {_AVERAGE: f"grad_squared + {_AVERAGE}"},
)


def _adam_slips(step: Exercise, m: str, v: str) -> None:
    """`m` and `v` are the names of the averages that the weights move by."""
    descent_slips(step)
    eps_slips(step, v)
    first, second = "beta1 * m + (1 - beta1) *", "beta2 * v + (1 - beta2) *"
    step.slip(*REVERSED, {first: "(1 - beta1) * m + beta1 *", second: "(1 - beta2) * v + beta2 *"})
    step.slip(*NOT_AN_AVERAGE, {first: "beta1 * m +"}, {second: "beta2 * v +"})
    fixed = ("beta1, beta2 = 0.9, 0.999", "beta1, beta2 = 0.9, 0.99", "beta2 = 0.99")
    step.slip(*RATE_IGNORED, *({'"""\n    m = ': f'"""\n    {rates}\n    m = '} for rates in fixed))
    step.slip(
        "wrong-default",
        "When beta2 is not given, it should be 0.999. The 0.99 in the course's notes is an error.",
        {"= 0.999": "= 0.99"},
    )
    step.slip(
        "betas-mixed-up",
        "The betas are mixed up. beta1 belongs to m, the average gradient, and beta2 to v, the "
        "average square.",
        {'"""\n    m = ': '"""\n    beta1, beta2 = beta2, beta1\n    m = '},
        {'"""\n    m = ': '"""\n    beta2 = beta1\n    m = '},
        {second: "beta1 * v + (1 - beta1) *"},
        {second: "beta2 * v + (1 - beta1) *"},
    )
    step.slip(
        "momentum-unused",
        "The weights move by the plain gradient, as in RMSProp. Adam moves them by its average.",
        {f"lr * {m} /": "lr * grad /"},
    )
    step.slip(
        "state-not-returned",
        "The old m and v are returned, so nothing carries over to the next step.",
        {'"""\n    m = ': '"""\n    old = m, v\n    m = ', "eps), m, v": "eps), *old"},
    )


@exercise(
    optimizers.adam_uncorrected_step,
    returns="w m v",
    steps=Steps(each="grad", carry="w m v"),
    banned=ADAMS,
    traits=EPS_TRAITS,
    edges=[EPS_MATTERS],
    weights=WEIGHTS,
)
def adam_uncorrected_step(draw: Draw) -> Iterator[Case]:
    r"""**Adam** is momentum and RMSProp together:

    $$m \leftarrow \beta_1 m + (1 - \beta_1)\,g \qquad v \leftarrow \beta_2 v + (1 - \beta_2)\,g^2
    \qquad w \leftarrow w - \text{lr}\,\frac{m}{\sqrt{v} + \varepsilon}$$

    Try the first step by hand. Both averages start at zero, and $v$ warms up more slowly, so the
    step is about three times too long. `adam_step` corrects that.
    """
    yield from runs(draw, state="sp", rates=2, eps=True)


_adam_slips(adam_uncorrected_step, "m", "v")


@exercise(
    optimizers.adam_step,
    returns="w m v",
    steps=Steps(each="grad", carry="w m v", count="t"),
    banned=ADAMS,
    traits=EPS_TRAITS,
    edges=[EPS_MATTERS],
    weights=WEIGHTS,
)
def adam_step(draw: Draw) -> Iterator[Case]:
    r"""Adam's averages start at zero, so after $t$ steps they are too small by the factor
    $1 - \beta^t$. **Bias correction** divides that out:

    $$\hat m = \frac{m}{1 - \beta_1^t} \qquad \hat v = \frac{v}{1 - \beta_2^t} \qquad
    w \leftarrow w - \text{lr}\,\frac{\hat m}{\sqrt{\hat v} + \varepsilon}$$

    The corrected values serve this step only. The plain $m$ and $v$ go on to the next.
    """
    yield from runs(draw, state="sp", rates=2, eps=True, counted=True)


@adam_step.variant
def _correction_in_the_step_size(
    w: Tensor,
    grad: Tensor,
    m: Tensor,
    v: Tensor,
    t: int,
    lr: float,
    beta1: float = 0.9,
    beta2: float = 0.999,
    eps: float = 1e-7,
) -> tuple[Tensor, Tensor, Tensor]:
    """The published rearrangement of Adam, which differs only in what eps is added to."""
    lr *= (1 - beta2**t) ** 0.5 / (1 - beta1**t)
    return optimizers.adam_uncorrected_step(w, grad, m, v, lr, beta1, beta2, eps)


_FIRST, _SECOND = " / (1 - beta1**t)", " / (1 - beta2**t)"
_EPS_INSIDE = {"(v_hat.sqrt() + eps)": "(v_hat + eps).sqrt()"}
_REARRANGED = {"+ eps), m": "+ eps / (1 - beta2**t) ** 0.5), m"}
_adam_slips(adam_step, "m_hat", "v_hat")
adam_step.slip(
    "no-bias-correction",
    "The bias correction is missing, for m, for v or for both. They start at zero, so at first "
    "they are too small, by a factor that depends on the step number t.",
    {_FIRST: "", _SECOND: ""},
    {_FIRST: "", _SECOND: "", **_EPS_INSIDE},
    {_FIRST: "", _SECOND: "", "+ eps), m": "+ 1e-8), m"},
    {_FIRST: ""},
    {_SECOND: ""},
)
adam_step.slip(
    "step-count",
    "The correction uses the wrong step number. t already counts this step, from 1: use it as it "
    "is given.",
    *({"**t)": f"**{t})"} for t in ("(t + 1)", "(t - 1)", "1", "2")),
    *(_REARRANGED | {"**t)": f"**{t})"} for t in ("(t + 1)", "(t - 1)", "1")),
    _EPS_INSIDE | {"**t)": "**(t + 1))"},
)
adam_step.slip(
    "correction-times-t",
    "The correction multiplies beta by t, as the course's notes do. That is an error: beta is "
    "raised to the power t.",
    {"beta2**t": "beta2 * t"},
    {"beta2**t": "beta2 * t", "+ eps), m": "+ eps / math.sqrt(1 - beta2 * t)), m"},
    {"**t)": " * t)"},
)
adam_step.slip(
    "correction-formula",
    "The correction is put together wrongly. Each average is divided by 1 minus the t-th power of "
    "its own beta.",
    {"**t)": ")**t"},
    {"beta2**t)": "beta2)**t"},
    {_FIRST: " * (1 - beta1**t)", _SECOND: " * (1 - beta2**t)"},
    {"beta2**t": "beta1**t"},
    {"beta1**t": "beta2**t"},
)
adam_step.slip(
    "corrected-state-returned",
    "The corrected averages are returned, so the next step corrects them again. Return the plain "
    "m and v.",
    {"eps), m, v": "eps), m_hat, v_hat"},
)
