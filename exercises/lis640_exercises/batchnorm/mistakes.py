"""The mistakes of batch normalisation. The plain and the spatial form share them."""

from lis640_grader import Exercise

LARGE_EPS = "eps is large"
EPS_MISHANDLED = (
    "eps-mishandled",
    "eps is missing or misplaced somewhere. Wherever the formula has the variance, it has the "
    "variance plus the argument eps, inside the root or power.",
)
EPS_DROPPED = (
    "eps-dropped",
    "The argument eps is left out somewhere, or a fixed number stands in for it. It keeps a "
    "feature that hardly varies from being divided by zero.",
)
EPS_MISPLACED = (
    "eps-misplaced",
    "eps is in the wrong place. It is added to the variance, inside the square root.",
)
ROOT_MISSING = (
    "variance-as-standard-deviation",
    "Variance and standard deviation are mixed up. σ² is the variance, whatever the course's "
    "notes say: keep it as the running statistic, and divide by its square root.",
)
UNBIASED = (
    "unbiased-variance",
    "The batch is normalised with a variance divided by N - 1, which is what torch's var and std "
    "give unless told otherwise. Batchnorm divides by N.",
)
WRONG_AXIS = (
    "statistics-axis",
    "The mean and variance are taken over the wrong axes. Each feature or channel has its own, "
    "over all the samples.",
)


def forward_slips(forward: Exercise) -> None:
    root = "torch.sqrt(var + eps)"

    def in_either_mode(wrong: str) -> list[dict[str, str]]:
        modes = ("True", "training", "not training")
        return [{root: f"({wrong} if {mode} else {root})"} for mode in modes]

    forward.symptom(*EPS_MISHANDLED, when=LARGE_EPS)
    forward.symptom(
        "test-mode",
        "Training is right, but test mode is not. It uses the same formula with the running mean "
        "and variance in place of the batch's, and returns both unchanged.",
        when="training is False",
    )
    forward.slip(*EPS_DROPPED, *in_either_mode("var.sqrt()"), {root: "torch.sqrt(var + 1e-5)"})
    forward.slip(
        *EPS_MISPLACED,
        *in_either_mode("(var.sqrt() + eps)"),
        {root: "var.sqrt() + eps"},
        {root: "(var + eps * training).sqrt() + eps * (not training)"},
        *({"momentum * var": f"momentum * ({var} + eps)"} for var in ("var", "x.var(dim=0)")),
    )
    forward.slip(
        *ROOT_MISSING,
        *in_either_mode("(var + eps)"),
        *in_either_mode("var"),
        {"x.var(": "x.std("},
        {"x.var(dim=0, correction=0)": "x.std(dim=0)"},
        *({"momentum * var": f"momentum * {std}"} for std in ("var.sqrt()", "x.std(dim=0)")),
        {"momentum * var": f"momentum * {root}"},
    )
    unbiased = {", correction=0": ""}
    forward.slip(
        *UNBIASED,
        unbiased,
        *(unbiased | {root: wrong} for wrong in ("var.sqrt()", "(var.sqrt() + eps)")),
    )
    forward.slip(*WRONG_AXIS, {"x.mean(dim=0), x.var(dim=0, ": "x.mean(), x.var("})
    forward.slip(
        "variance-not-averaged",
        "The squared deviations are summed. The variance is their mean.",
        {"correction=0)": "correction=0) * len(x)"},
    )
    forward.slip(
        "momentum-reversed",
        "The running averages weigh the batch and the past the wrong way round, as the course's "
        "notes do. Here momentum is the batch's share: at 0.01, the old value keeps 99%.",
        *(_with_momentum(wrong) for wrong in ("1 - momentum", "0.99")),
        *(
            {"(1 - momentum) * running_mean + momentum": f"{old} * running_mean + {new}"}
            for old, new in [("momentum", "(1 - momentum)"), ("0.01", "0.99")]
        ),
    )
    forward.slip(
        "momentum-ignored",
        "The running averages use a fixed momentum. Use the argument.",
        *map(_with_momentum, ("0.01", "0.1")),
    )
    forward.slip(
        "running-statistics-not-updated",
        "In training, the running statistics come back unchanged, or as the batch's own. Each "
        "should move a little from its old value toward the batch's.",
        *map(_with_momentum, ("0", "1")),
    )
    running = "mean, var = running_mean, running_var"
    batch_mean, batch_var = "x.mean(dim=0)", "x.var(dim=0, correction=0)"
    forward.slip(
        "test-mode-wrong-statistics",
        "Test mode normalises with the wrong statistics. It must use the running mean and the "
        "running variance, and nothing from the batch.",
        {running: f"mean, var = {batch_mean}, {batch_var}"},
        {running: f"mean, var = {batch_mean}, x.var(dim=0)"},
        {running: f"mean, var = {batch_mean}, running_var"},
        {running: f"mean, var = running_mean, {batch_var}"},
        {running: "mean, var = running_var, running_mean"},
        {running: "mean, var = running_mean, running_mean"},
        {running: "mean, var = running_var, running_var"},
        {"if training:": "if True:"},
    )
    forward.slip(
        "test-mode-updates-statistics",
        "The running statistics change in test mode. Only training may update them.",
        {"if training:": "if True:", "    else:": "    if not training:"},
        {
            "    if training:": "    old = running_mean, running_var\n    if True:",
            "    else:": "    if not training:",
            running: "mean, var = old",
        },
    )
    forward.slip(
        "training-uses-running-statistics",
        "Training normalises with the running statistics. It must use the batch's own.",
        {"    else:": "    if True:"},
    )
    forward.slip(
        "scale-and-shift",
        "gamma or beta is missing or misplaced. In both modes, the normalised value is first "
        "scaled by gamma and then shifted by beta.",
        *(
            {"gamma * x_hat + beta": wrong}
            for wrong in (
                "x_hat",
                "gamma * x_hat",
                "gamma * (x_hat + beta)",
                "beta * x_hat + gamma",
                "(gamma * x_hat + beta if training else x_hat)",
            )
        ),
    )


def _with_momentum(value: str) -> dict[str, str]:
    return {"    if training:": f"    momentum = {value}\n    if training:"}


def backward_slips(backward: Exercise) -> None:
    var = "x.var(dim=0, correction=0)"
    backward.symptom(*EPS_MISHANDLED, when=LARGE_EPS)
    backward.slip(*EPS_DROPPED, {" + eps)\n": ")\n"}, {" + eps)\n": " + 1e-5)\n"})
    backward.slip(*EPS_MISPLACED, {" + eps)\n": ") + eps\n"})
    backward.slip(*ROOT_MISSING, {"torch.sqrt": ""})
    unbiased = {var: "x.var(dim=0)"}
    through = {"x_hat).mean(dim=0)": "x_hat).sum(dim=0) / (len(x) - 1)"}
    backward.slip(*UNBIASED, unbiased, unbiased | through)
    backward.slip(
        "statistics-treated-as-constants",
        "dx misses a path. The mean and the variance are computed from x, so each passes some "
        "gradient back to it.",
        {" - through_mean": ""},
        {" - through_var": ""},
        {" - through_mean - through_var": ""},
    )
    backward.slip(
        "gamma-missing",
        "dx leaves out gamma. The output is scaled by it, so the gradient is too.",
        {"grad_out * gamma": "grad_out"},
    )
    backward.slip(
        "sum-for-mean",
        "The paths through the mean and the variance are too strong. Each sample has a share of "
        "only 1/N in them.",
        {"dx_hat.mean(": "dx_hat.sum("},
        {"x_hat).mean(": "x_hat).sum("},
        {"dx_hat.mean(": "dx_hat.sum(", "x_hat).mean(": "x_hat).sum("},
    )
    backward.slip(
        "dgamma-from-raw-input",
        "dgamma uses x. What gamma multiplies in the forward pass is the normalised x.",
        {"(grad_out * x_hat)": "(grad_out * x)"},
    )
    dgamma, dbeta = {"x_hat).sum(": "x_hat).mean("}, {"grad_out.sum(": "grad_out.mean("}
    backward.slip(
        "gradient-averaged",
        "The gradient of gamma or beta is averaged. All samples share them, and their "
        "contributions add up.",
        dgamma,
        dbeta,
        dgamma | dbeta,
    )


def spatial_slips(spatial: Exercise) -> None:
    rows = {"images.permute(0, 2, 3, 1).flatten(0, 2)": "images.reshape(-1, images.shape[1])"}
    images = {"height, width, channels).permute(0, 3, 1, 2)": "channels, height, width)"}
    spatial.slip(
        "reshape-without-permute",
        "Reshaping alone mixes the channels up, because it keeps the values in their order. Move "
        "the channel axis to the end before flattening, and move it back afterwards.",
        rows,
        images,
        rows | images,
    )


def fusing_slips(fuse: Exercise) -> None:
    fuse.slip(*EPS_DROPPED, {" + eps)\n": ")\n"}, {" + eps)\n": " + 1e-5)\n"})
    fuse.slip(*EPS_MISPLACED, {"torch.sqrt(running_var + eps)": "(running_var.sqrt() + eps)"})
    fuse.slip(*ROOT_MISSING, {"torch.sqrt": ""})
    fuse.slip(
        "fused-bias",
        "The weights are right, but the bias is not. It is the batchnorm's output when the "
        "convolution gives just its old bias, as it does for an image of zeros.",
        *(
            {"(b - running_mean) * scale + beta": wrong}
            for wrong in (
                "beta - running_mean * scale",
                "b - running_mean * scale + beta",
                "b * scale + beta",
                "(b - running_mean) * scale",
                "(b - running_mean + beta) * scale",
                "b + beta",
            )
        ),
    )
    fuse.slip(
        "scale-axis",
        "The scale is lined up with the wrong axis of w. It has one value per filter, and the "
        "filters are axis 0.",
        {"scale[:, None, None, None]": "scale"},
        {"scale[:, None, None, None]": "scale[:, None, None]"},
    )
