"""The questions' keys against outside sources: published figures, and torch's own layers.

The numbers are read back from each prompt, so a key must also fit what the student is shown.
"""

import ast
import math
import re

import pytest
import torch
import torch.nn.functional as F
from torch import nn

from lis640.course.exercises import Course
from lis640.course.questions import all_templates
from lis640_grader.marking import mark, read
from lis640_grader.questions.model import LETTERS, ChoiceForm

TEMPLATES = all_templates()
SEEDS = range(6)
NUMBER = r"-?\d+(?:\.\d+)?"
ORACLES = {}


class Prompt:
    def __init__(self, question):
        self.text = " ".join(question.prompt.split())

    def __getitem__(self, name):
        """The number, vector or matrix in `name = ...`, as a tensor that tracks gradients."""
        value = rf"\\begin{{bmatrix}}(.*?)\\end|(\[.*?\]|{NUMBER})"
        matrix, other = re.search(rf"\${re.escape(name)} = (?:{value})", self.text).groups()
        rows = matrix and [list(map(float, row.split("&"))) for row in matrix.split(r"\\")]
        values = rows or ast.literal_eval(other)
        return torch.tensor(values, dtype=torch.float64, requires_grad=True)

    def read(self, phrase):
        """The numbers at each # of the phrase."""
        found = re.search(re.escape(phrase).replace(r"\#", rf"\$?({NUMBER})"), self.text)
        numbers = [ast.literal_eval(number) for number in found.groups()]
        return numbers if len(numbers) > 1 else numbers[0]

    def label(self):
        return self["y"].long()[None]


def oracle(function):
    """Works out, from its prompt, the answer to the template of the same name."""
    ORACLES[function.__name__] = function
    return function


def typed(value):
    return str(value.tolist() if isinstance(value, torch.Tensor) else value)


def count(layer):
    return sum(parameter.numel() for parameter in layer.parameters())


def gradient(out, upstream, of):
    return torch.autograd.grad(out, of, upstream.view_as(out), retain_graph=True)[0]


def descend(w, gradients, optimizer, state=None, **settings):
    optimizer = optimizer([w], **settings)
    optimizer.state[w].update(state or {})
    for grad in gradients:
        w.grad = grad.detach()
        optimizer.step()
    return w


def batchnorm(p, x, mean=None, var=None):
    gamma, beta = p[r"\gamma"][None], p[r"\beta"][None]
    return F.batch_norm(x[:, None], mean, var, gamma, beta, training=mean is None, eps=1e-12)[:, 0]


def doubles(*numbers):
    return torch.tensor(numbers, dtype=torch.float64)


def svm(scores, y, margin=1):
    # torch divides by the number of classes.
    return F.multi_margin_loss(scores, y, margin=margin) * scores.shape[1]


@oracle
def l2_distance(p):
    return round(math.dist(p["a"].tolist(), p["b"].tolist()))


@oracle
def normalised_pixel(p):
    return (p["x"] - p[r"\mu"]) / p[r"\sigma"]


@oracle
def classifier_scores(p):
    return F.linear(p["x"], p["W"].T, p["b"])


@oracle
def better_weights(p):
    names = ["W_1", "W_2", "W_3"]
    return f"${min(names, key=lambda w: F.cross_entropy(p['x'][None] @ p[w], p.label()))}$"


@oracle
def loss_of_better_weights(p):
    x = torch.stack([p["x_a"], p["x_b"]])
    return min(svm(x @ p[w], torch.tensor([0, 1])) for w in ("W_1", "W_2"))


@oracle
def stacked_linear_weights(p):
    return F.linear(F.linear(torch.eye(2).double(), p["W_1"].T), p["W_2"].T)


@oracle
def two_layer_output(p):
    return F.relu(F.linear(p["x"], p["W_1"].T, p["b_1"])) @ p["w_2"] + p["b_2"]


@oracle
def two_layer_without_relu(p):
    at_0, at_1 = ((x * p["w_1"] + p["b_1"]) @ p["w_2"] + p["b_2"] for x in (0, 1))
    return torch.stack([at_1 - at_0, at_0])


@oracle
def linear_weight_gradient(p):
    w = torch.ones(2, 2).double().requires_grad_()
    return gradient(p["X"] @ w, p["G"], w)


@oracle
def backpropagate_by_hand(p):
    w1 = p["w_1"]
    y = F.relu(p["x"] * w1 + p["b_1"]) @ p["w_2"]
    return gradient(y, p[r"\partial L / \partial y"], w1)


@oracle
def cross_entropy_value(p):
    return F.cross_entropy(p["s"][None], p.label())


@oracle
def cross_entropy_gradient(p):
    scores = p["p"].log()[None]
    return torch.autograd.grad(F.cross_entropy(scores, p.label()), scores)[0][0]


@oracle
def svm_loss_value(p):
    return round(svm(p["s"][None], p.label(), p.read("margin #")).item())


@oracle
def compare_binary_losses(p):
    z = p["z"]
    hinge = svm(torch.stack([z * 0, z])[None], torch.tensor([0]))
    return torch.stack([hinge, F.binary_cross_entropy_with_logits(z, z * 0)])


@oracle
def strided_output_width(p):
    size, *layer = p.read(
        "width # goes through a convolution with kernel size #, stride # and padding #"
    )
    return nn.Conv1d(1, 1, *layer)(torch.zeros(1, size)).shape[1]


@oracle
def conv_output_shape(p):
    given = p.read("= (#, #, #)")
    filters, kernel, _, stride, padding = p.read(
        r"# filters of # \times #$, stride # and padding #"
    )
    return tuple(nn.Conv2d(given[0], filters, kernel, stride, padding)(torch.zeros(given)).shape)


@oracle
def conv_parameter_count(p):
    return count(nn.Conv2d(p.read("= (#"), *p.read("# filters of #")))


@oracle
def conv_multiply_add_count(p):
    # With all ones, each multiply-add contributes exactly 1.
    given, (filters, kernel) = p.read("= (#, #, #)"), p.read("# filters of #")
    return int(F.conv2d(torch.ones(given), torch.ones(filters, given[0], kernel, kernel)).sum())


@oracle
def receptive_field_of_stack(p):
    out = x = torch.ones(1, 80, requires_grad=True)
    for kernel, stride in re.findall(r"kernel (\d), stride (\d)", p.text):
        out = F.conv1d(out, torch.ones(1, 1, int(kernel)), stride=int(stride))
    return int(torch.autograd.grad(out[0, 0], x)[0].count_nonzero())


@oracle
def stacked_convolutions(p):
    impulses = torch.eye(3).double()[:, None]
    return F.conv1d(F.conv1d(impulses, p["u"][None, None]), p["v"][None, None]).flatten()


@oracle
def convolve_by_hand(p):
    return F.conv2d(p["X"][None], p["K"][None, None], p["b"][None])[0]


@oracle
def conv_gradient_by_hand(p):
    x = p["x"]
    return gradient(F.conv1d(x[None], p["w"][None, None]), p[r"\partial L / \partial y"], x)


@oracle
def pooled_shape(p):
    layer = nn.MaxPool2d(*p.read(r"\times #$ kernel, stride # and padding #"))
    return tuple(layer(torch.zeros(p.read("= (#, #, #, #)"))).shape)


@oracle
def max_pool_by_hand(p):
    return F.max_pool2d(p["X"][None], 2)[0]


@oracle
def average_pool_by_hand(p):
    return F.avg_pool2d(p["X"][None], 2, stride=1)[0]


@oracle
def max_pool_with_padding(p):
    return F.max_pool1d(p["x"][None], 3, stride=2, padding=1)[0]


@oracle
def max_pool_gradient(p):
    x = p["x"]
    return gradient(F.max_pool1d(x[None], 2, stride=1), p[r"\partial L / \partial y"], x)


@oracle
def average_pool_gradient(p):
    x = p["X"]
    return gradient(F.avg_pool2d(x[None], 2), p[r"\partial L / \partial y"], x)


@oracle
def batchnorm_by_hand(p):
    return batchnorm(p, p["x"])


@oracle
def batchnorm_in_test_mode(p):
    mean, var = doubles(*p.read("running mean # and the running variance #"))[:, None]
    return batchnorm(p, p["x"], mean, var)


@oracle
def running_mean_update(p):
    layer = nn.BatchNorm1d(1, momentum=min(p.read("weights # and #")))
    layer.running_mean.fill_(p.read("running mean is #"))
    layer(p.read("batch with mean #") + torch.tensor([[-2.0], [2.0]]))
    return layer.running_mean[0]


@oracle
def scale_and_shift_gradients(p):
    layer = nn.BatchNorm1d(1).double()
    layer(p["x"][:, None]).backward(p[r"\partial L / \partial y"][:, None])
    return torch.cat([layer.weight.grad, layer.bias.grad])


@oracle
def fuse_by_hand(p):
    mean, var = doubles(*p.read("running mean #$, the running variance #"))[:, None]
    at_0, at_1 = batchnorm(p, doubles(0, 1) * p["w"] + p["b"], mean, var)
    return torch.stack([at_1 - at_0, at_0])


@oracle
def sgd_by_hand(p):
    return descend(p["w"], [p["g"]], torch.optim.SGD, lr=p.read("learning rate #"))


@oracle
def momentum_by_hand(p):
    settings = {"lr": p.read("learning rate #"), "momentum": p[r"\rho"].item()}
    return descend(p["w"], [p["g_1"], p["g_2"]], torch.optim.SGD, **settings)


@oracle
def momentum_average_by_hand(p):
    beta, state = p[r"\beta"].item(), {"momentum_buffer": p["v"].detach()}
    w = p["g"].detach().zero_()
    return -descend(w, [p["g"]], torch.optim.SGD, state, lr=1, momentum=beta, dampening=beta)


@oracle
def adagrad_steep_and_flat(p):
    return descend(p["w"], [p["g_1"], p["g_2"]], torch.optim.Adagrad, lr=p.read("learning rate #"))


@oracle
def adagrad_step_sizes(p):
    t, lr = p.read("in step #"), p.read("learning rate #")
    before, after = (
        descend(doubles(0, 0), [p["g"]] * n, torch.optim.Adagrad, lr=lr) for n in (t - 1, t)
    )
    return before - after


@oracle
def rmsprop_by_hand(p):
    state = {"step": torch.tensor(1.0), "square_avg": p["s"].detach()}
    alpha, lr = p.read("decay rate #, the learning rate #")
    return descend(p["w"], [p["g"]], torch.optim.RMSprop, state, lr=lr, alpha=alpha)


@oracle
def adam_first_step(p):
    settings = {
        "lr": p.read("learning rate #"),
        "betas": (p[r"\beta_1"].item(), p[r"\beta_2"].item()),
    }
    # After very many steps, the correction has faded away.
    late = {"step": torch.tensor(1e7), "exp_avg": doubles(0)[0], "exp_avg_sq": doubles(0)[0]}
    return torch.stack(
        [descend(p["w"], [p["g"]], torch.optim.Adam, state, **settings) for state in (late, None)]
    )


@oracle
def adam_defaults(p):
    first, second = torch.optim.Adam([doubles(0)]).defaults["betas"]
    return rf"$\beta_1 = {first}$, $\beta_2 = {second}$"


@oracle
def l1_penalty_value(p):
    return p[r"\lambda"] * torch.linalg.vector_norm(p["W"], 1)


@oracle
def l2_penalty_value(p):
    return p[r"\lambda"] / 2 * torch.linalg.matrix_norm(p["W"]) ** 2


@oracle
def dropout_by_hand(p):
    scale = F.dropout(torch.ones(500), p["p"].item()).max()
    return p["x"] * p["m"] * scale


@oracle
def rotate_by_hand(p):
    return p["X"].rot90(1 if "counter-clockwise" in p.text else -1)


@oracle
def translate_by_hand(p):
    right, down = (1 if f"pixel {way}" in p.text else -1 for way in ("right", "down"))
    return F.pad(p["X"], (right, -right, down, -down))


@oracle
def loop_without_zeroing(p):
    w = p["w"]
    optimizer = torch.optim.SGD([w], lr=p.read("`# * w.grad"))
    for _ in range(2):
        (w**2).backward()
        optimizer.step()
    return w


@pytest.mark.parametrize("name", ORACLES)
def test_the_key_agrees_with_torch(name):
    for question in map(TEMPLATES[name].generate, SEEDS):
        answer, form = ORACLES[name](Prompt(question)), question.answer.form
        if isinstance(form, ChoiceForm):
            answer = LETTERS[form.options.index(answer)]
        assert mark(question, typed(answer)).status == "correct", (answer, question)


# Output shape, parameters and multiply-adds. The parameters add up to the published totals.
ALEXNET = {
    "conv1": ((64, 56, 56), 23_296, 72_855_552),
    "pool1": ((64, 27, 27), 0, 0),
    "conv2": ((192, 27, 27), 307_392, 223_948_800),
    "pool2": ((192, 13, 13), 0, 0),
    "conv3": ((384, 13, 13), 663_936, 112_140_288),
    "conv4": ((256, 13, 13), 884_992, 149_520_384),
    "conv5": ((256, 13, 13), 590_080, 99_680_256),
    "pool5": ((256, 6, 6), 0, 0),
    "fc6": ((4096,), 37_752_832, 37_748_736),
    "fc7": ((4096,), 16_781_312, 16_777_216),
    "fc8": ((1000,), 4_097_000, 4_096_000),
}
LENET5 = {
    "conv1": ((6, 28, 28), 156, 117_600),
    "pool1": ((6, 14, 14), 0, 0),
    "conv2": ((16, 10, 10), 2_416, 240_000),
    "pool2": ((16, 5, 5), 0, 0),
    "fc3": ((120,), 48_120, 48_000),
    "fc4": ((84,), 10_164, 10_080),
    "fc5": ((10,), 850, 840),
}


def filled_in(question, layers):
    cells = []
    for label, _ in question.answer.form.blanks:
        layer, column = label.split(", ")
        shape, parameters, multiply_adds = layers[layer]
        row = {
            "Output shape": "x".join(map(str, shape)),
            "Parameters": parameters,
            "Memory (bytes)": 4 * math.prod(shape),
            "Multiply-adds": multiply_adds,
        }
        cells.append(str(row[column]))
    return "; ".join(cells)


@pytest.mark.parametrize(
    ("names", "layers", "published_parameters"),
    [
        (
            "alexnet_table alexnet_shapes alexnet_conv_layer alexnet_linear_layer",
            ALEXNET,
            61_100_840,
        ),
        ("lenet_shapes lenet_parameters", LENET5, 61_706),
    ],
    ids=["AlexNet", "LeNet-5"],
)
def test_layer_tables_have_the_well_known_figures(names, layers, published_parameters):
    assert sum(parameters for _, parameters, _ in layers.values()) == published_parameters
    for name in names.split():
        for question in map(TEMPLATES[name].generate, range(12)):
            assert mark(question, filled_in(question, layers)).status == "correct", question


def test_a_variant_of_alexnet_agrees_with_torch():
    for question in map(TEMPLATES["alexnet_variant"].generate, SEEDS):
        size = Prompt(question).read(r"3 \times #")
        conv = nn.Conv2d(3, *map(int, re.findall(r"\d+", question.answer.form.rows[0][1])))
        out = conv(torch.zeros(3, size, size))
        layers = {
            "conv1": (out.shape, count(conv), out.numel() * conv.weight[0].numel()),
            "pool1": (F.max_pool2d(out, 3, 2).shape, 0, 0),
        }
        assert mark(question, filled_in(question, layers)).status == "correct", question


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("output_size_formula", "1 + floor((W + 2p - k)/s)"),
        ("binary_cross_entropy_formula", "ln(1 + e^z) - y z"),
        ("batchnorm_formula", "β + γ (x - m) (v + ε)^(-1/2)"),
        ("terminal_velocity", "g/(1 - ρ)"),
        ("adam_correction_formula", "v / (1 - β^t)"),
        ("weight_decay_formula", "(1 - α c) w - α g"),
    ],
)
def test_textbook_formulas_are_right(name, text):
    assert mark(TEMPLATES[name].generate(0), text).status == "correct"


@pytest.mark.parametrize(
    ("name", "misconception"),
    [
        ("relu_derivative", "sigmoid-derivative"),
        ("leaky_relu_derivative", "slope-always-one"),
        ("why_network_is_linear", "little-data-makes-linear"),
        ("output_size_formula", "output-size-not-floored"),
        ("when_padding_keeps_size", "same-padding-any-stride"),
        ("receptive_field_of_stack", "filter-size-only"),
        ("batchnorm_by_hand", "variance-as-standard-deviation"),
        ("running_mean_update", "momentum-reversed"),
        ("binary_cross_entropy_formula", "sigmoid-of-one-minus"),
        ("adam_correction_formula", "correction-times-t"),
        ("adam_defaults", "wrong-default"),
        ("what_each_call_does", "backprop-updates-weights"),
        ("l1_penalty_value", "no-absolute-value"),
        ("l2_penalty_value", "matrix-product-for-squares"),
        ("which_penalty_gives_zeros", "l2-turns-weights-off"),
        ("cutout_result", "crops"),
        ("dropblock_or_dropout", "dropout-for-dropblock"),
        ("dropout_by_hand", "no-rescaling"),
    ],
)
def test_errors_in_the_course_notes_are_named(name, misconception):
    assert misconception in {m.id for m in TEMPLATES[name].generate(0).answer.misconceptions}


def test_activation_questions_name_a_mistake_as_the_exercises_do():
    exercises = [e for e in Course().declarations.values() if e.topic == "activations"]
    in_code = {mistake.id for exercise in exercises for mistake in exercise.mistakes}
    templates = [t for t in TEMPLATES.values() if t.topic == "activations"]
    asked = {m.id for t in templates for s in SEEDS for m in t.generate(s).answer.misconceptions}
    shared = {"output-used-as-slope", "input-used-as-output", "tests-sign-of-gradient", "no-leak"}
    shared |= {"sigmoid-derivative", "slope-always-one", "sides-swapped", "constant-leak"}
    assert shared <= in_code & asked


@pytest.mark.parametrize("seed", SEEDS)
def test_the_notes_rule_for_sigmoid_is_named_when_given_for_relu(seed):
    question = TEMPLATES["relu_derivative"].generate(seed)
    assert mark(question, "σ(1-σ)").misconception.id == "sigmoid-derivative"


def test_exam_questions_differ_between_students():
    for template in TEMPLATES.values():
        if template.star:
            assert template.varies(), template.name


def test_the_right_option_is_not_given_away_by_its_length():
    questions = [template.generate(0) for template in TEMPLATES.values()]
    single = [q.answer for q in questions if getattr(q.answer.form, "several", None) is False]
    longest = 0
    for answer in single:
        lengths = [len(option) for option in answer.form.options]
        right = lengths.pop(LETTERS.index(answer.text))
        longest += right > max(lengths)
    assert longest <= len(single) / 3


def test_growing_by_the_share_dropped_is_never_right_for_dropblock():
    for question in map(TEMPLATES["dropblock_rescaling"].generate, range(50)):
        share = 1 - 1 / float(question.answer.text)
        assert mark(question, f"{1 + share:.2f}").misconception.id == "adds-share-dropped"


def test_following_a_solutions_rounded_steps_is_right():
    for question in map(TEMPLATES["cross_entropy_value"].generate, range(100)):
        working = re.search(r"L = (.*) \\approx", question.solution)[1]
        value = read(question.answer.form, working).value
        assert mark(question, f"{float(value):.2f}").status == "correct", working
