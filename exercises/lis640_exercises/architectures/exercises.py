"""LeNet-5, AlexNet, the residual block and a small ResNet."""

from collections.abc import Iterator

from lis640_grader import Case, Draw, network, network_case
from lis640_solutions import architectures

_READY_MADE = ["torchvision"]
_SOFTMAX = (
    "The network ends with an activation. It should return raw scores: the loss applies the "
    "softmax itself."
)
_NO_RELU = (
    "A ReLU is missing. Without one between them, two layers collapse into a single linear map."
)
_INPUT_SIZE = (
    "A linear layer expects another number of features than it is given. Follow the shape through "
    "the table; feature maps must be flattened, to channels x height x width features per image."
)
_UNTRAINABLE = (
    "Some layer would never learn. Create layers in __init__, as attributes or in an nn.Sequential "
    "or nn.ModuleList (a plain list hides them), and do not detach the data on its way."
)
_FROZEN = {"    def forward": "        self.requires_grad_(False)\n\n    def forward"}
_SCORES = "return scores"


@network(architectures.LeNet5, points=2, banned=_READY_MADE)
def lenet5(draw: Draw) -> Iterator[Case]:
    """LeNet-5 (1998) read handwritten digits, and set the pattern for convolutional networks:
    convolution and pooling shrink the image while the channels grow, then linear layers turn the
    features into scores. Create the layers in `__init__`, and call them in `forward`.
    """
    yield network_case("three images, test mode", draw, (3, 1, 32, 32))
    yield network_case("one image, test mode", draw, (1, 1, 32, 32))
    yield network_case("two images, training mode", draw, (2, 1, 32, 32), training=True)


def _without_relu_after(*layers: str) -> dict[str, str]:
    return {f"{layer},\n            nn.ReLU(),": f"{layer}," for layer in layers}


lenet5.slip(
    "activation-missing",
    _NO_RELU,
    {"nn.ReLU(),": ""},
    _without_relu_after("6, 5)"),  # both convolutions
    _without_relu_after("120)", "84)"),
    *(_without_relu_after(layer) for layer in ("s, 6, 5)", "16, 5)", "120)", "84)")),
)
lenet5.slip(
    "activation-on-scores",
    _SOFTMAX,
    *(
        {_SCORES: f"{_SCORES}.{end}"}
        for end in ("softmax(1)", "log_softmax(1)", "relu()", "sigmoid()")
    ),
)
lenet5.slip(
    "original-lenet",
    "This follows the 1998 paper, with tanh or sigmoid, or average pooling. The course's table has "
    "ReLU and max-pooling.",
    {"MaxPool2d": "AvgPool2d"},
    *({"ReLU": name} for name in ("Tanh", "Sigmoid")),
    *({"ReLU": name, "MaxPool2d": "AvgPool2d"} for name in ("Tanh", "Sigmoid")),
)
lenet5.slip(
    "bias-missing",
    "Some layers have no bias. In this network every convolution and linear layer has one.",
    {"6, 5)": "6, 5, bias=False)"},
)
lenet5.slip("linear-input-size", _INPUT_SIZE, {"16 * 5 * 5": "16 * 4 * 4"})
lenet5.slip(
    "flattens-the-batch",
    "The batch axis is flattened along with the rest. Each image must keep its own row.",
    {"nn.Flatten()": "nn.Flatten(0)"},
    {"nn.Flatten()": "nn.Flatten(0), nn.Unflatten(0, (1, -1))"},
)
lenet5.slip("layers-not-trainable", _UNTRAINABLE, _FROZEN)


@network(architectures.AlexNet, points=2, banned=_READY_MADE)
def alexnet(draw: Draw) -> Iterator[Case]:
    """AlexNet (2012) won ImageNet with LeNet's pattern made larger, plus ReLU and dropout. Its
    convolutions do nine tenths of the arithmetic, while its linear layers hold 96% of its 61
    million parameters, which is why the dropout is there.
    """
    yield network_case("two images, test mode", draw, (2, 3, 227, 227))
    yield network_case("one image, training mode", draw, (1, 3, 227, 227), training=True)


_DROPOUT = "nn.Dropout(0.5),"
_FIRST, _SECOND = "nn.Linear(256 * 6 * 6, 4096),", "nn.Linear(4096, 4096),"
_INDENT = "\n            "
alexnet.slip(
    "dropout-missing-or-always-on",
    "In training mode, ordinary dropout (nn.Dropout) must act right before each of the first two "
    "linear layers. At least one of them has none, or one that stays on in test mode too.",
    {_DROPOUT: ""},
    {f"{_DROPOUT}{_INDENT}{_FIRST}": _FIRST},
    {f"{_DROPOUT}{_INDENT}{_SECOND}": _SECOND},
)
alexnet.slip(
    "dropout-misplaced",
    "Dropout comes after the first two linear layers. In the course's table it comes before them.",
    {_DROPOUT: "", _FIRST: f"{_FIRST} {_DROPOUT}", _SECOND: f"{_SECOND} {_DROPOUT}"},
)
alexnet.slip(
    "drops-at-test-time",
    "Dropout stays on in test mode. F.dropout does not know the module's mode unless you pass it; "
    "an nn.Dropout made in __init__ does.",
    {
        "self.classifier(self.features(x).flatten(1))": "self.features(x).flatten(1)\n"
        "        for layer in self.classifier:\n"
        "            scores = layer.train()(scores)"
    },
)
alexnet.slip(
    "activation-on-scores",
    _SOFTMAX,
    *({_SCORES: f"{_SCORES}.{end}"} for end in ("softmax(1)", "log_softmax(1)")),
)
alexnet.slip(
    "first-padding-missing",
    "The first convolution has no padding, as in some published versions. The course's has 2.",
    {"stride=4, padding=2": "stride=4"},
)
alexnet.slip("linear-input-size", _INPUT_SIZE, {"256 * 6 * 6": "256 * 5 * 5"})
alexnet.slip("layers-not-trainable", _UNTRAINABLE, _FROZEN)


@network(
    architectures.ResidualBlock,
    points=2,
    banned=_READY_MADE,
    traits={
        "only the stride changes the shape": lambda case: (
            _changes(*case.arguments) == (False, True)
        ),
        "only the channels change": lambda case: _changes(*case.arguments) == (True, False),
        "the shape stays the same": lambda case: not any(_changes(*case.arguments)),
        "the stride is above 1": lambda case: _changes(*case.arguments)[1],
    },
)
def residual_block(draw: Draw) -> Iterator[Case]:
    r"""Very deep plain networks train *worse* than shallow ones. A residual block learns only a
    change to its input, $y = \text{ReLU}(F(x) + x)$. Doing nothing is then easy ($F = 0$), and the
    gradient has a direct way back through the sum. Where $F$ changes the shape, a $1 \times 1$
    convolution makes the shortcut fit.
    """
    yield network_case("the same shape", draw, (1, 2, 3, 3), 2, 2)
    for label, shape, channels, stride, training in [
        ("the same shape, training mode", (3, 4, 5, 5), 4, 1, True),
        ("an oblong input", (2, 3, 4, 7), 3, 1, False),
        ("more channels", (2, 2, 4, 4), 5, 1, False),
        ("fewer channels, training mode", (3, 6, 4, 5), 3, 1, True),
        ("stride 2 alone", (2, 3, 6, 6), 3, 2, False),
        ("stride 3 alone, training mode", (3, 4, 7, 9), 4, 3, True),
        ("stride 2 and more channels", (2, 3, 8, 8), 6, 2, False),
        ("stride 2 on odd sizes", (2, 2, 7, 5), 4, 2, False),
        ("stride 2 and more channels, training mode", (4, 4, 6, 6), 8, 2, True),
    ]:
        yield network_case(label, draw, shape, shape[1], channels, stride, training=training)


def _changes(in_channels: int, out_channels: int, stride: int = 1) -> tuple[bool, bool]:
    return in_channels != out_channels, stride > 1


_SUM, _RESULT = "self.branch(x) + self.shortcut(x)", "total.relu()"
_FIRST_CONV = "stride, padding=1, bias=False),"
_CONDITION = "stride != 1 or in_channels != out_channels"
_PROJECTION = (
    "The shortcut needs its convolution whenever the shape changes: by the stride, by the number "
    "of channels, or by both."
)
residual_block.slip(
    "shortcut-missing",
    "The input is never added to the branch's result, so this is a plain block.",
    {_SUM: "self.branch(x)"},
)
residual_block.slip(
    "relu-before-addition",
    "A ReLU comes before the addition, so the branch can only ever add to its input. The second "
    "ReLU belongs after the sum.",
    {_SUM: "self.branch(x).relu() + self.shortcut(x)", _RESULT: "total.clone()"},
    {_SUM: "self.branch(x).relu() + self.shortcut(x)"},
)
residual_block.slip(
    "activation-missing",
    "A ReLU is missing. There is one inside the branch, and one after the sum.",
    {_RESULT: "total"},
    {"nn.ReLU(),": ""},
)
residual_block.slip(
    "projection-missing",
    _PROJECTION,
    *(
        {_CONDITION: condition}
        for condition in (
            "stride != 1",
            "in_channels != out_channels",
            "stride != 1 and in_channels != out_channels",
            "False",
        )
    ),
)
residual_block.slip(
    "always-projects",
    "The shortcut has a convolution even when the shape stays the same. There it must be x itself.",
    {_CONDITION: "True"},
)
residual_block.slip(
    "bias-before-batchnorm",
    "A convolution has a bias, which nn.Conv2d adds unless told not to. Batchnorm would subtract "
    "it again, and has a shift of its own.",
    {", bias=False": ""},
    {"1, stride=stride, bias=False": "1, stride=stride"},
)
residual_block.slip(
    "batchnorm-missing",
    "A batchnorm is missing. One follows each convolution, the shortcut's too.",
    {"nn.BatchNorm2d(out_channels),": ""},
    {"stride, bias=False),\n                nn.BatchNorm2d(out_channels),": "stride, bias=False),"},
)
residual_block.slip(
    "relu-before-batchnorm",
    "The ReLU comes before the batchnorm. The order is convolution, batchnorm, then ReLU.",
    {"nn.ReLU(),": "", _FIRST_CONV: f"{_FIRST_CONV} nn.ReLU(),"},
)
residual_block.slip(
    "layer-used-twice",
    "One batchnorm serves both convolutions, so they share its scale, shift and statistics. A "
    "layer that has parameters must be created once for each use.",
    {"        self.shortcut: ": "        self.branch[4] = self.branch[1]\n        self.shortcut: "},
)
residual_block.slip(
    "stride-in-wrong-convolution",
    "The stride belongs to the branch's first convolution, and to that one only.",
    {"3, padding=1": "3, stride, padding=1"},
    {"3, padding=1": "3, stride, padding=1", "3, stride=stride,": "3,"},
)
residual_block.slip("layers-not-trainable", _UNTRAINABLE, _FROZEN)


@network(
    architectures.ResNet,
    points=2,
    banned=_READY_MADE,
    traits={"the image is not 32 x 32": lambda case: case.input_shape[2:] != (32, 32)},
)
def resnet(draw: Draw) -> Iterator[Case]:
    """A ResNet is a stack of residual blocks. Each stage halves the height and width and doubles
    the channels. **Global average pooling** then leaves one number per channel, in place of
    AlexNet's huge linear layers. Build it from your own `ResidualBlock`.
    """
    yield network_case("one colour image", draw, (1, 3, 32, 32))
    yield network_case("grey images, training mode", draw, (2, 1, 32, 32), 1, 10, training=True)
    yield network_case("larger images, 4 classes", draw, (2, 3, 40, 40), 3, 4)
    yield network_case("oblong images, training mode", draw, (2, 2, 12, 38), 2, 25, training=True)


_POOL = ".mean(dim=(2, 3))"
resnet.slip(
    "activation-on-scores",
    _SOFTMAX,
    *({_SCORES: f"{_SCORES}.{end}"} for end in ("softmax(1)", "log_softmax(1)")),
)
resnet.slip(
    "pooling-not-average",
    "Each channel is reduced to its maximum or its sum. Global average pooling takes the mean.",
    *({_POOL: f".{name}(dim=(2, 3))"} for name in ("amax", "sum")),
)
resnet.slip(
    "batch-axis-squeezed",
    "squeeze() also removes the batch axis when there is one image. Name the axes to remove.",
    {_POOL: f"{_POOL}.squeeze()"},
)
resnet.slip(
    "bias-before-batchnorm",
    "The first convolution has a bias, which nn.Conv2d adds unless told not to.",
    {"16, 3, padding=1, bias=False": "16, 3, padding=1"},
)
resnet.slip("layers-not-trainable", _UNTRAINABLE, _FROZEN)
_FIXED_WINDOW = (
    "pooling-size-fixed",
    "It works for 32 x 32 images only. Average over all positions, however many there are, instead "
    "of over a window of fixed size.",
)
resnet.symptom(*_FIXED_WINDOW, when="the image is not 32 x 32")
resnet.slip(
    *_FIXED_WINDOW, {f"self.features(x){_POOL}": "nn.AvgPool2d(8)(self.features(x)).flatten(1)"}
)
