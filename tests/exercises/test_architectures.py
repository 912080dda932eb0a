"""Networks written as students write them, graded in a real worker."""

import re

import pytest

LENET = """
from torch import nn

class LeNet5(nn.Module):
    def __init__(self):
        super().__init__()
        self.out, self.hidden = nn.Linear(84, 10), nn.Linear(120, 84)
        self.c1, self.c2 = nn.Conv2d(1, 6, 5), nn.Conv2d(6, 16, kernel_size=(5, 5))
        self.first = nn.Linear(400, 120)

    def forward(self, x):
        x = F.relu(F.max_pool2d(self.c1(x), 2), inplace=True)
        x = F.max_pool2d(self.c2(x).clamp(min=0), (2, 2))
        x = torch.relu(self.first(x.view(x.size(0), -1)))
        return self.out(F.relu(self.hidden(x)))
"""

RAW_LENET = """
from torch import nn

class LeNet5(nn.Module):
    def __init__(self):
        super().__init__()
        shapes = [(6, 1, 5, 5), (16, 6, 5, 5), (400, 120), (84, 120), (84, 10)]
        self.w = nn.ParameterList(torch.randn(shape) * 0.01 for shape in shapes)
        self.b = nn.ParameterList(torch.zeros(n) for n in (6, 16, 120, 84, 10))

    def forward(self, x):
        w, b = self.w, self.b
        x = F.max_pool2d(F.conv2d(x, w[0], b[0]).relu(), 2)
        x = F.max_pool2d((F.conv2d(x, w[1]) + b[1].view(1, -1, 1, 1)).relu(), 2)
        x = (x.flatten(1) @ w[2] + b[2]).relu()
        x = (b[3] + x.mm(w[3].t())).relu()
        return torch.addmm(b[4], x, w[4])
"""

ALEXNET = """
from torch import nn

class AlexNet(nn.Module):
    def __init__(self, num_classes=1000):
        super().__init__()
        sizes = [(3, 64, 11, 4, 2), (64, 192, 5, 1, 2), (192, 384, 3, 1, 1), (384, 256, 3, 1, 1)]
        self.convs = nn.ModuleList(nn.Conv2d(*size) for size in [*sizes, (256, 256, 3, 1, 1)])
        self.a, self.b = nn.Linear(9216, 4096), nn.Linear(4096, 4096)
        self.c, self.drop = nn.Linear(4096, num_classes), nn.Dropout()

    def forward(self, x):
        for i, conv in enumerate(self.convs):
            x = F.relu(conv(x))
            if i in (0, 1, 4):
                x = F.max_pool2d(x, 3, 2)
        x = self.a(self.drop(x).flatten(1))
        x = self.b(F.relu(self.drop(x)))
        return self.c(F.relu(x))
"""

BLOCK = """
from torch import nn

class ResidualBlock(nn.Module):
    def __init__(self, a, b, stride=1):
        super().__init__()
        self.same = a == b and stride == 1
        self.side = nn.Sequential(nn.Conv2d(a, b, 1, stride, bias=False), nn.BatchNorm2d(b))
        self.conv1, self.bn1 = nn.Conv2d(a, b, 3, stride, 1, bias=False), nn.BatchNorm2d(b)
        self.conv2, self.bn2 = nn.Conv2d(b, b, 3, 1, "same", bias=False), nn.BatchNorm2d(b)
        self.relu = nn.ReLU(inplace=True)

    def forward(self, x):
        identity = x if self.same else self.side(x)
        out = self.bn2(self.conv2(self.relu(self.bn1(self.conv1(x)))))
        out += identity
        return self.relu(out)
"""

RESNET = f"""{BLOCK}
class ResNet(nn.Module):
    def __init__(self, in_channels=3, num_classes=10):
        super().__init__()
        self.net = nn.Sequential(
            nn.Conv2d(in_channels, 16, 3, 1, 1, bias=False), nn.BatchNorm2d(16), nn.ReLU(),
            ResidualBlock(16, 16), ResidualBlock(16, 32, 2), ResidualBlock(32, 64, 2),
            nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(64, num_classes),
        )

    def forward(self, x):
        return self.net(x)
"""

SOURCES = {"LeNet5": LENET, "AlexNet": ALEXNET, "ResidualBlock": BLOCK, "ResNet": RESNET}
NUMPY_DROPOUT = (
    "lambda x: x * torch.tensor(np.random.rand(*x.shape) < 0.5) * 2 if self.training else x"
)


def edited(name, old, new):
    assert old in SOURCES[name]
    return SOURCES[name].replace(old, new)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        *((name, "", "") for name in SOURCES),
        ("LeNet5", LENET, RAW_LENET),
        ("LeNet5", "nn.Linear(400, 120)", "nn.LazyLinear(120)"),
        ("LeNet5", "nn.Linear(400, 120)", "nn.Linear(400, 120).cuda()"),
        ("LeNet5", "self.c1(x)", "self.c1(x.to(self.c1.weight.device).type_as(self.c1.weight))"),
        ("LeNet5", "self.c1(x)", "self.c1(x.to(self.c1.weight))"),
        (
            "LeNet5",
            "    def forward",
            "        nn.init.trunc_normal_(self.c1.weight)\n    def forward",
        ),
        ("AlexNet", "nn.Dropout()", "lambda x: F.dropout(x, 0.5, self.training)"),
        ("AlexNet", "nn.Dropout()", NUMPY_DROPOUT),
        ("AlexNet", "self.drop(x).flatten(1)", "self.drop(F.adaptive_avg_pool2d(x, 6).flatten(1))"),
        ("ResidualBlock", "out += identity", "out = (x if self.same else self.side(x)) + out"),
        ("ResNet", "nn.AdaptiveAvgPool2d(1)", "nn.AdaptiveAvgPool2d((1, 1)), nn.Identity()"),
    ],
    ids=lambda text: text[:30],
)
def test_a_right_network_passes_however_it_is_written(grade, name, old, new):
    result = grade(edited(name, old, new), name)
    assert result.status == "passed", result.message


@pytest.mark.parametrize(
    ("name", "old", "new", "mistake"),
    [
        ("LeNet5", "F.relu(self.hidden(x))", "self.hidden(x)", "activation-missing"),
        ("LeNet5", "F.max_pool2d", "F.avg_pool2d", None),
        (
            "LeNet5",
            "return self.out(F.relu(self.hidden(x)))",
            "return F.softmax(self.out(F.relu(self.hidden(x))))",
            "activation-on-scores",
        ),
        ("LeNet5", "nn.Linear(400,", "nn.Linear(16 * 6 * 6,", "linear-input-size"),
        ("LeNet5", "x.size(0), -1", "1, -1", "flattens-the-batch"),
        ("LeNet5", "self.first(", "nn.Linear(400, 120)(", "layers-not-trainable"),
        ("LeNet5", "self.hidden(x)", "self.hidden(x.detach())", "layers-not-trainable"),
        ("LeNet5", "self.hidden(x)", "self.hidden(F.dropout(x, 0.2, self.training))", None),
        ("AlexNet", "nn.ModuleList(", "list(", "layers-not-trainable"),
        ("AlexNet", "F.relu(self.drop(x))", "F.relu(x)", "dropout-missing-or-always-on"),
        ("AlexNet", "nn.Dropout()", "F.dropout", "drops-at-test-time"),
        ("AlexNet", "nn.Dropout()", "nn.Dropout(0.4)", None),
        ("AlexNet", "nn.Dropout()", "nn.Dropout2d()", "dropout-missing-or-always-on"),
        ("AlexNet", "self.c(F.relu(x))", "self.drop(self.c(F.relu(x)))", None),
        ("ResidualBlock", "self.bn2(", "self.bn1(", "layer-used-twice"),
        ("ResidualBlock", "a == b and stride == 1", "stride == 1", "projection-missing"),
        (
            "ResidualBlock",
            "out += identity",
            "out = self.relu(out) + identity",
            "relu-before-addition",
        ),
        ("ResNet", "nn.AdaptiveAvgPool2d(1)", "nn.AvgPool2d(8)", "pooling-size-fixed"),
        ("ResidualBlock", "out += identity", "out += identity.data", "layers-not-trainable"),
    ],
)
def test_a_wrong_network_fails_and_is_never_misnamed(grade, name, old, new, mistake):
    result = grade(edited(name, old, new), name)
    assert result.score < result.max_score
    assert result.mistake == mistake, result.message


def test_a_resnet_points_at_its_wrong_block(grade):
    source = edited("ResNet", "out += identity", "out += 2 * identity")
    assert grade(source, "ResNet", "ResidualBlock")[0].mistake == "relies-on-wrong-exercise"


def test_the_table_ends_at_the_first_difference(grade):
    result = grade(
        edited("LeNet5", "nn.Conv2d(6, 16, kernel_size=(5, 5))", "nn.Conv2d(6, 16, 3)"), "LeNet5"
    )
    assert result.status == "error"
    assert result.table == (
        ("", "layer", "output", "parameters"),
        ("1", "conv 1 to 6@5", "6 x 28 x 28", "156"),
        ("2", "ReLU, max-pool", "6 x 14 x 14", ""),
        ("3 yours", "conv 6 to 16@3", "16 x 12 x 12", "880"),
        ("3 expected", "conv 6 to 16@5", "16 x 10 x 10", "2,416"),
    )


def test_the_table_shows_a_wrong_dropout_rate(grade):
    *_, yours, expected = grade(edited("AlexNet", "Dropout()", "Dropout(0.2)"), "AlexNet").table
    assert yours[1].endswith("dropout 0.2")
    assert expected[1].endswith("dropout 0.5")


def test_a_shortcut_that_runs_first_is_not_the_difference(grade):
    source = edited(
        "ResidualBlock", "return self.relu(out)", "return out if not self.same else out.relu()"
    )
    *_, yours, expected = grade(source, "ResidualBlock").table
    assert (yours[1], expected[1]) == ("add", "add, ReLU")


@pytest.mark.parametrize("returned", ["torch.zeros(len(x), 10)", "x", "None"])
def test_a_network_that_does_nothing_scores_nothing(grade, returned):
    source = edited("LeNet5", "(self, x):", f"(self, x):\n        return {returned}")
    assert grade(source, "LeNet5").score == 0


def test_the_terminal_shows_the_table(lis640, tmp_path):
    source = edited("LeNet5", "F.relu(self.hidden(x))", "self.hidden(x)")
    (tmp_path / "net.py").write_text(f"import torch\nimport torch.nn.functional as F\n{source}")
    shown = lis640("grade", tmp_path / "net.py", "--seed", 1).stdout
    assert re.search(r"8 yours +linear 84 to 10 +10 +850 *\n *8 expected +ReLU +84", shown)
