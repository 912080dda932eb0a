"""Runs an nn.Module with generated weights, so that only its behaviour is judged."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from .outputs import WithTable
from .tracing import Tracer
from .weights import Weights, generator

RETURNS = "output parameter_count dropout_rates untrainable"


def run_network(
    network: type[nn.Module],
    arguments: tuple[Any, ...],
    input_shape: tuple[int, ...],
    training: bool,
    seed: int,
) -> WithTable:
    """Returns the output, the number of parameters behind it, a (layer, rate) pair for each
    dropout, and whether any layer would be left out of training."""
    with _NoInitialisation():
        model = network(*arguments)
    trainable = [p for p in model.parameters() if p.requires_grad]
    x = torch.randn(input_shape, generator=generator(seed)).requires_grad_(training)
    tracer = Tracer(Weights(seed))
    try:
        with torch.no_grad():
            out = _traced(_without_dropout(model, training), x, tracer, seed)
        if training:
            tracer = Tracer(tracer.weights, undropped=tracer.inputs)
            out = _traced(model.train(), x, tracer, seed)
        cut_off = training and isinstance(out, Tensor) and not _reaches(out, x)
    except Exception as error:
        return WithTable(None, tracer.table(), error)
    trail = tracer.trail_of(out)
    layers = trail.layers
    used = {id(p): p for layer in layers for p in layer.parameters}
    rates = [(n, layer.dropout) for n, layer in enumerate(layers, start=1) if layer.dropout]
    untrainable = cut_off or trail.detached or not used.keys() <= {id(p) for p in trainable}
    count = sum(p.numel() for p in used.values())
    dropout = torch.tensor(rates).reshape(-1, 2)
    return WithTable((out, count, dropout, untrainable), tracer.table(out))


def _without_dropout(model: nn.Module, training: bool) -> nn.Module:
    """Test mode, except that batchnorm stays in the mode asked for."""
    model.eval()
    for module in model.modules():
        if isinstance(module, nn.modules.batchnorm._BatchNorm):
            module.train(training)
    return model


def _traced(model: nn.Module, x: Tensor, tracer: Tracer, seed: int) -> Any:
    # So that dropout in a wrong place drops the same values as in the named mistake.
    torch.default_generator.manual_seed(seed)
    x = tracer.start(x.clone())
    with tracer:
        return model(x)


def _reaches(out: Tensor, x: Tensor) -> bool:
    """Whether backpropagation gets from the output to the input."""
    if not out.requires_grad:
        return False
    return torch.autograd.grad(out.sum(), x, allow_unused=True)[0] is not None


class _NoInitialisation(TorchFunctionMode):
    """Skips the layers' default initialisation, which takes AlexNet 0.3 s and 244 MB."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is nn.init.kaiming_uniform_:
            return kwargs["tensor"]
        return func(*args, **kwargs or {})
