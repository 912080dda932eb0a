"""Three convolutional networks: LeNet-5 (1998), AlexNet (2012) and ResNet (2015).

Published variants differ, so each docstring gives the course's own table. "conv 6@5" is a
convolution with 6 filters of 5 x 5. Shapes leave out the batch axis.
"""

from torch import Tensor, nn


class LeNet5(nn.Module):
    """LeNet-5: (N, 1, 32, 32) images to (N, 10) scores, with no softmax.

    layer                       output
    conv 6@5, ReLU              6 x 28 x 28
    max-pool 2, stride 2        6 x 14 x 14
    conv 16@5, ReLU             16 x 10 x 10
    max-pool 2, stride 2        16 x 5 x 5
    flatten                     400
    linear 120, ReLU            120
    linear 84, ReLU             84
    linear 10                   10

    "conv 6@5" has 6 filters of 5 x 5, with stride 1 and no padding. Every convolution and
    linear layer has a bias. The table is for the default arguments, which are the ones graded.
    """

    def __init__(self, in_channels: int = 1, num_classes: int = 10) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Conv2d(in_channels, 6, 5),
            nn.ReLU(),
            nn.MaxPool2d(2),
            nn.Conv2d(6, 16, 5),
            nn.ReLU(),
            nn.MaxPool2d(2),
            nn.Flatten(),
            nn.Linear(16 * 5 * 5, 120),
            nn.ReLU(),
            nn.Linear(120, 84),
            nn.ReLU(),
            nn.Linear(84, num_classes),
        )

    def forward(self, x: Tensor) -> Tensor:
        scores: Tensor = self.layers(x)
        return scores


class AlexNet(nn.Module):
    """AlexNet: (N, 3, 227, 227) images to (N, 1000) scores, with no softmax.

    layer                                   output
    conv 64@11, stride 4, padding 2, ReLU   64 x 56 x 56
    max-pool 3, stride 2                    64 x 27 x 27
    conv 192@5, padding 2, ReLU             192 x 27 x 27
    max-pool 3, stride 2                    192 x 13 x 13
    conv 384@3, padding 1, ReLU             384 x 13 x 13
    conv 256@3, padding 1, ReLU             256 x 13 x 13
    conv 256@3, padding 1, ReLU             256 x 13 x 13
    max-pool 3, stride 2                    256 x 6 x 6
    flatten                                 9216
    dropout 0.5, linear 4096, ReLU          4096
    dropout 0.5, linear 4096, ReLU          4096
    linear 1000                             1000

    "conv 64@11" has 64 filters of 11 x 11, with stride 1 unless stated. Every convolution and
    linear layer has a bias. Dropout acts in training mode only. The table is for the default
    arguments, which are the ones graded.
    """

    def __init__(self, in_channels: int = 3, num_classes: int = 1000) -> None:
        super().__init__()
        self.features = nn.Sequential(
            nn.Conv2d(in_channels, 64, 11, stride=4, padding=2),
            nn.ReLU(),
            nn.MaxPool2d(3, stride=2),
            nn.Conv2d(64, 192, 5, padding=2),
            nn.ReLU(),
            nn.MaxPool2d(3, stride=2),
            nn.Conv2d(192, 384, 3, padding=1),
            nn.ReLU(),
            nn.Conv2d(384, 256, 3, padding=1),
            nn.ReLU(),
            nn.Conv2d(256, 256, 3, padding=1),
            nn.ReLU(),
            nn.MaxPool2d(3, stride=2),
        )
        self.classifier = nn.Sequential(
            nn.Dropout(0.5),
            nn.Linear(256 * 6 * 6, 4096),
            nn.ReLU(),
            nn.Dropout(0.5),
            nn.Linear(4096, 4096),
            nn.ReLU(),
            nn.Linear(4096, num_classes),
        )

    def forward(self, x: Tensor) -> Tensor:
        scores: Tensor = self.classifier(self.features(x).flatten(1))
        return scores


class ResidualBlock(nn.Module):
    """A residual block: out = ReLU(branch(x) + shortcut(x)).

    branch      conv out_channels@3 with the given stride, batchnorm, ReLU,
                conv out_channels@3 with stride 1, batchnorm
    shortcut    x itself when stride is 1 and in_channels equals out_channels; otherwise
                conv out_channels@1 with the given stride, batchnorm

    "conv 16@3" has 16 filters of 3 x 3. The 3 x 3 convolutions have padding 1, and the 1 x 1
    has none. No convolution has a bias, since batchnorm's shift does that job. Each batchnorm
    is its own nn.BatchNorm2d with the default settings.

    x is (N, in_channels, H, W). The result is (N, out_channels, H / stride, W / stride), with
    the sizes rounded up.
    """

    def __init__(self, in_channels: int, out_channels: int, stride: int = 1) -> None:
        super().__init__()
        self.branch = nn.Sequential(
            nn.Conv2d(in_channels, out_channels, 3, stride=stride, padding=1, bias=False),
            nn.BatchNorm2d(out_channels),
            nn.ReLU(),
            nn.Conv2d(out_channels, out_channels, 3, padding=1, bias=False),
            nn.BatchNorm2d(out_channels),
        )
        self.shortcut: nn.Module = nn.Identity()
        if stride != 1 or in_channels != out_channels:
            self.shortcut = nn.Sequential(
                nn.Conv2d(in_channels, out_channels, 1, stride=stride, bias=False),
                nn.BatchNorm2d(out_channels),
            )

    def forward(self, x: Tensor) -> Tensor:
        total: Tensor = self.branch(x) + self.shortcut(x)
        return total.relu()


class ResNet(nn.Module):
    """A small ResNet: (N, in_channels, H, W) images to (N, num_classes) scores, no softmax.

    layer                                             output for 32 x 32 images
    conv 16@3, padding 1, no bias, batchnorm, ReLU    16 x 32 x 32
    ResidualBlock(16, 16)                             16 x 32 x 32
    ResidualBlock(16, 32, stride=2)                   32 x 16 x 16
    ResidualBlock(32, 64, stride=2)                   64 x 8 x 8
    mean of each channel over all positions           64
    linear num_classes, with a bias                   num_classes

    "conv 16@3" has 16 filters of 3 x 3, with stride 1. Thanks to the mean (global average
    pooling), the network takes images of any height and width.
    """

    def __init__(self, in_channels: int = 3, num_classes: int = 10) -> None:
        super().__init__()
        self.features = nn.Sequential(
            nn.Conv2d(in_channels, 16, 3, padding=1, bias=False),
            nn.BatchNorm2d(16),
            nn.ReLU(),
            ResidualBlock(16, 16),
            ResidualBlock(16, 32, stride=2),
            ResidualBlock(32, 64, stride=2),
        )
        self.classifier = nn.Linear(64, num_classes)

    def forward(self, x: Tensor) -> Tensor:
        scores: Tensor = self.classifier(self.features(x).mean(dim=(2, 3)))
        return scores
