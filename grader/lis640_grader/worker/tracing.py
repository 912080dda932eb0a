"""Follows the data through a network, whether its layers are modules or functional calls."""

import math
import zlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode
from torch.utils.weak import WeakIdKeyDictionary

from ..wire import leaves, map_leaves
from .trails import HEADER, Layer, Row, Trail, merged, shape_of
from .weights import Weights, owner

_SIGNATURES = {
    "conv2d": ("input", "weight", "bias", "stride", "padding", "dilation", "groups"),
    "linear": ("input", "weight", "bias"),
    "batch_norm": ("input", "running_mean", "running_var", "weight", "bias"),
}
_GET_DATA = vars(torch._C.TensorBase)["data"].__get__
# Only for the table's words: layers are compared by their values.
_STEPS = {
    "relu": "ReLU",
    "leaky_relu": "Leaky ReLU",
    "max_pool2d": "max-pool",
    "avg_pool2d": "average pool",
    "adaptive_avg_pool2d": "average pool",
    "adaptive_max_pool2d": "max-pool",
    "dropout2d": "channel dropout",
    **{name: name for name in ("add", "mean", "sum", "clamp", "pad", "dropout", "tanh", "sigmoid")},
    **{name: name for name in ("softmax", "log_softmax", "gelu", "local_response_norm")},
}


class Tracer(TorchFunctionMode):
    """Gives each layer its generated weights as data reaches it, and notes what it did.

    `undropped` holds each layer's input in a pass without dropout. Where this pass's input is a
    fair dropout of that one, the rate is noted and the dropout undone, so the output is repeatable.
    """

    def __init__(self, weights: Weights, undropped: Mapping[int, Tensor] | None = None) -> None:
        super().__init__()
        self.weights = weights
        self.undropped = undropped or {}
        self.inputs: dict[int, Tensor] = {}
        self._trails = WeakIdKeyDictionary()
        self._latest = Trail()

    def start(self, x: Tensor) -> Tensor:
        self._trails[x] = Trail()
        return x

    def trail_of(self, out: Any) -> Trail:
        trail: Trail = self._trails.get(out, Trail()) if isinstance(out, Tensor) else Trail()
        return trail

    def table(self, out: Any = None) -> tuple[Row, ...]:
        """The way to `out`, or else as far as the data got."""
        finished = isinstance(out, Tensor)
        trail = self.trail_of(out) if finished else self._latest
        rows = [row for layer in trail.layers for row in layer.rows]
        rows += trail.step_rows(out) if finished else ()
        return HEADER, *[*dict.fromkeys(rows)][:400]

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        tensors = [leaf for leaf in leaves((args, kwargs)) if isinstance(leaf, Tensor)]
        data = [tensor for tensor in tensors if tensor in self._trails]
        if not data:
            return func(*args, **kwargs)
        name = getattr(func, "__name__", "").strip("_")
        trail = merged([self._trails[tensor] for tensor in data])
        own = [t for t in tensors if isinstance(owner(t), nn.Parameter)]
        if name in _SIGNATURES:
            given = dict(zip(_SIGNATURES[name], args, strict=False)) | kwargs
            out, trail = self._standard_layer(func, name, given, trail)
        elif own and name != "to" and not name.endswith("_as"):
            out, trail = self._written_layer(func, (args, kwargs), data[0], own, trail)
        else:
            out = func(*args, **kwargs)
            if name in _STEPS and kwargs.get("training", True):
                trail = replace(trail, steps=(*trail.steps, _STEPS[name]))
            elif name in ("flatten", "view", "reshape") and out.ndim <= 2 < data[0].ndim:
                trail = replace(trail, steps=(*trail.steps, f"flatten {shape_of(data[0])}"))
            elif name in ("detach", "tensor") or func == _GET_DATA:
                trail = replace(trail, detached=True)
        for result in leaves(args[0] if name == "setitem" else out):
            if isinstance(result, Tensor):
                self._trails[result] = self._latest = trail
        return out

    def _standard_layer(
        self, func: Any, name: str, given: dict[str, Any], trail: Trail
    ) -> tuple[Tensor, Trail]:
        own = [given[role] for role in ("weight", "bias") if given.get(role) is not None]
        shape = () if name == "batch_norm" else own[0].shape
        layer, x = self._enter(trail, given["input"], shape, own, _settings(name, given))
        given |= {"input": x}
        if name != "batch_norm" and given.get("groups", 1) == 1:
            out = self.weights.apply(func, given, layer.place, -3 if name == "conv2d" else -1)
        else:
            for role in ("weight", "bias", "running_mean", "running_var"):
                if given.get(role) is not None:
                    self.weights.fill(given[role], role, layer.place)
            out = func(**given)
        return out, trail.then(layer.giving(out))

    def _written_layer(
        self, func: Any, call: tuple[Any, Any], x: Tensor, own: list[Tensor], trail: Trail
    ) -> tuple[Any, Trail]:
        """Any other use of parameters, such as `x @ w`, or the `+ b` that completes it."""
        matrices = [_rows_first(p, x) for p in own if owner(p).squeeze().ndim > 1]
        vectors = [owner(p).view(-1) for p in own if owner(p).squeeze().ndim <= 1]
        if matrices or trail.steps or not trail.layers:
            shape = (matrices or vectors)[0].shape
            layer, undone = self._enter(trail, x, shape, own)
            call = map_leaves(lambda tensor: undone if tensor is x else tensor, call)
        else:
            layer, trail = trail.layers[-1], replace(trail, layers=trail.layers[:-1])
            layer = replace(layer, parameters=(*layer.parameters, *map(owner, own)))
        for matrix in matrices:
            self.weights.fill(matrix, "weight", layer.place)
        for vector in vectors:
            self.weights.fill(vector, "bias", layer.place)
        out = func(*call[0], **call[1])
        return out, trail.then(layer.giving(out) if isinstance(out, Tensor) else layer)

    def _enter(
        self, trail: Trail, x: Tensor, shape: tuple[int, ...], own: list[Tensor], settings: str = ""
    ) -> tuple[Layer, Tensor]:
        """The layer whose weight has this shape, and its input with any dropout undone."""
        kind = str(tuple(shape))
        place = zlib.crc32(repr([*trail.kinds, kind]).encode())
        rate = dropout_rate(x.detach(), self.undropped[place]) if place in self.undropped else 0
        if rate:
            x = x + (self.undropped[place] - x).detach()
        self.inputs[place] = x.detach().clone()
        parameters = tuple(map(owner, own))
        words = _words(shape) + settings
        layer = Layer(kind, words, place, parameters, trail.step_rows(x, rate), rate)
        self._latest = trail.then(layer)  # for the table, should the layer raise
        return layer, x


def dropout_rate(x: Tensor, undropped: Tensor) -> float:
    """The rate p, if x is `undropped` after inverted dropout by any source of randomness, or 0."""
    if x.shape != undropped.shape or torch.equal(x, undropped):
        return 0
    kept = x != 0
    scale = float(x.abs().sum() / undropped[kept].abs().sum())
    if not (scale > 1.001 and torch.allclose(x[kept], scale * undropped[kept], 1e-3, 1e-3)):
        return 0
    p, dropped = 1 - 1 / scale, ~kept[undropped.abs() > 1e-3]
    # The share dropped, and the share of neighbours dropped together, which exposes whole channels.
    # Each may stray 6.5 standard deviations, which fair dropout does once in 10^10 times.
    for events, chance, overlap in ((dropped, p, 1), (dropped[1:] & dropped[:-1], p * p, 3)):
        deviation = math.sqrt(overlap * chance * (1 - chance) / max(len(events), 1))
        if abs(events.float().mean() - chance) > 6.5 * deviation:
            return 0
    return round(p, 3)


def _rows_first(weight: Tensor, x: Tensor) -> Tensor:
    """A weight with a row per output, as torch's own layers keep theirs."""
    if owner(weight).ndim > 2 or weight.ndim != 2:
        return owner(weight)
    return weight.T if len(weight) == x.shape[-1] else weight


def _words(shape: tuple[int, ...]) -> str:
    match tuple(shape):
        case ():
            return "batchnorm"
        case (outputs, inputs):
            return f"linear {inputs} to {outputs}"
        case (outputs, inputs, *kernel):
            return f"conv {inputs} to {outputs}@{_size(kernel)}"
    return f"{shape[0]} parameters"


def _settings(name: str, given: dict[str, Any]) -> str:
    usual = {"stride": "1", "padding": "0", "dilation": "1", "groups": "1"}
    sizes = {setting: _size(given[setting]) for setting in usual if setting in given}
    notes = [f"{setting} {size}" for setting, size in sizes.items() if size != usual[setting]]
    notes += ["no bias"] if name != "batch_norm" and given.get("bias") is None else []
    return "".join(f", {note}" for note in notes)


def _size(size: Any) -> str:
    return "x".join(dict.fromkeys(map(str, leaves(size))))
