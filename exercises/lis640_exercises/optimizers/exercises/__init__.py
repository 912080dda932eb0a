"""Update rules and learning-rate schedules."""

# In teaching order.
# isort: off
from .descent import make_minibatches, sgd_step, momentum_step, momentum_average_step
from .adaptive import adagrad_step, rmsprop_step, adam_uncorrected_step, adam_step
from .schedules import step_decay, cosine_decay

__all__ = [
    "make_minibatches",
    "sgd_step",
    "momentum_step",
    "momentum_average_step",
    "adagrad_step",
    "rmsprop_step",
    "adam_uncorrected_step",
    "adam_step",
    "step_decay",
    "cosine_decay",
]
