"""The mistakes that all losses share."""

from lis640_grader import Exercise

LOG_BASE = ("logarithm-base", "The logarithm has the wrong base. Use the natural logarithm.")
MINUS_MISSING = (
    "minus-sign-missing",
    "The loss is negative. The logarithm of a probability is below zero, so the loss needs a minus "
    "sign in front.",
)


def averaging_slips(loss: Exercise, division: str) -> None:
    """`division` is the text with which the reference averages its gradient."""
    loss.slip(
        "loss-not-averaged",
        "The loss is the sum over the samples. It should be their mean.",
        {".mean()": ".sum()"},
    )
    loss.slip(
        "gradient-not-averaged",
        "The gradient is N times too large. The loss is a mean over N samples, so its gradient is "
        "divided by N too.",
        {division: ""},
    )
