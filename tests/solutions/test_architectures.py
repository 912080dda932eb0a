import pytest
import torch
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

from lis640_solutions.architectures import AlexNet, LeNet5, ResidualBlock, ResNet
from lis640_solutions.layer_tables import ALEXNET, LENET5


@pytest.mark.parametrize(
    ("network", "table", "published"), [(LeNet5, LENET5, 61_706), (AlexNet, ALEXNET, 61_100_840)]
)
def test_the_layer_table_is_what_torch_measures(network, table, published):
    with torch.device("meta"):
        model, x = network(), torch.empty(1, *table[0].input_shape)
    measured = []

    def measure(layer, inputs, out):
        parameters = sum(p.numel() for p in layer.parameters())
        measured.append((out.shape[1:], parameters, out.nbytes))

    for layer in model.modules():
        if isinstance(layer, nn.Conv2d | nn.MaxPool2d | nn.Linear):
            layer.register_forward_hook(measure)
    with FlopCounterMode(display=False) as counter:
        model(x)
    assert measured == [(layer.shape, layer.parameters, layer.memory) for layer in table]
    assert counter.get_total_flops() == 2 * sum(layer.multiply_adds for layer in table)
    assert sum(layer.parameters for layer in table) == published


def test_a_block_whose_branch_is_silent_passes_its_input_on():
    block, x = ResidualBlock(3, 3), torch.randn(2, 3, 5, 4)
    nn.init.zeros_(block.branch[-1].weight)
    assert block(x).equal(x.relu())


@pytest.mark.parametrize(
    ("settings", "shape"), [((3, 5), (5, 7, 4)), ((3, 3, 2), (3, 4, 2)), ((3, 6, 2), (6, 4, 2))]
)
def test_a_block_projects_its_shortcut_when_the_shape_changes(settings, shape):
    assert ResidualBlock(*settings)(torch.randn(2, 3, 7, 4)).shape[1:] == shape


def test_resnet_takes_any_size_and_every_parameter_learns():
    torch.manual_seed(0)
    model = ResNet(1, 7).double()
    scores = model(torch.randn(2, 1, 9, 12, dtype=torch.float64))
    scores.square().sum().backward()
    assert scores.shape == (2, 7)
    assert all(p.grad.any() for p in model.parameters())
