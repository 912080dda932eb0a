"""The sizes and the mistakes that the linear exercises share."""

import numpy as np

# N samples, D inputs, H hidden units and M outputs. Equal sizes let a wrong transpose run.
SIZES = {
    "one sample": (1, 3, 4, 2),
    "a batch": (4, 3, 5, 2),
    "more outputs than inputs": (3, 2, 3, 4),
    "one input feature": (3, 1, 4, 2),
    "one output": (4, 3, 2, 1),
    "all sizes equal": (3, 3, 3, 3),
    "square weights": (4, 2, 2, 2),
    "as many samples as outputs": (2, 4, 3, 2),
    "as many samples as inputs": (2, 2, 4, 3),
    "a larger batch": (6, 2, 3, 3),
}
X, W, B = np.array([[1.0, 2.0]]), np.array([[1.0, -3.0], [2.0, 1.0]]), np.array([2.0, -1.0])
W2, B2 = np.array([[2.0], [3.0]]), np.array([4.0])

NO_BIAS = ("bias-missing", "A bias is left out. Every linear layer adds its own to each row.")
AVERAGED = (
    "gradient-averaged",
    "A gradient is divided by the number of samples. Any averaging is the loss's job, and is "
    "already in grad_out: a layer adds up its samples' contributions.",
)
BIAS_GRADIENT = (
    "bias-gradient-axis",
    "The bias gradient is summed over the wrong axes. Each output has one bias, which all the "
    "samples share: add over the samples, and only over them.",
)
_DW, _DB = "x.T @ grad_out", "grad_out.sum(dim=0)"
AVERAGED_FORMS = (
    {_DB: "grad_out.mean(dim=0)"},
    {_DW: f"{_DW} / len(x)"},
    {_DB: "grad_out.mean(dim=0)", _DW: f"{_DW} / len(x)"},
)
BIAS_FORMS = [{_DB: wrong} for wrong in ("grad_out.sum(dim=1)", "grad_out.sum()", "grad_out")]
