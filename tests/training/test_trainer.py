import math
from dataclasses import replace
from typing import get_args

import pytest
import torch
from torch import nn
from torch.fx.experimental.proxy_tensor import make_fx

from lis640.training import hardware as devices
from lis640.training.data import load_dataset
from lis640.training.hardware import Hardware, pick_hardware
from lis640.training.models import build_model, layers_of
from lis640.training.recipe import RECIPES, Optimizer, Schedule, default_recipe, suited
from lis640.training.run import choose_recipe
from lis640.training.trainer import Trainer
from lis640.training.updates import Updater, learning_rates
from lis640_solutions.muon import orthogonalize
from lis640_solutions.small_networks import whitening_filters

CPU = Hardware(torch.device("cpu"), torch.float32)
EVERYTHING = {"flip": True, "translate": 2, "rotate": 10, "brightness": 0.2, "contrast": 0.2}
EVERYTHING |= {"cutout": 6, "dropout": 0.2, "dropblock": 0.1, "l1": 1e-3, "l2": 1e-2}
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")


def trainer_of(data, model="fast", hardware=CPU, **settings):
    small = {"width": 8} if model == "fast" else {}
    settings = {"epochs": 1, "batch_size": 32, **small, **settings}
    return Trainer(choose_recipe(model, settings, data, hardware), data, hardware)


def trained(trainer):
    return [trainer.run_epoch(number) for number in range(trainer.recipe.epochs)]


@pytest.mark.parametrize("model", RECIPES)
@pytest.mark.parametrize("shape", [(1, 28, 28), (3, 32, 32)])
@pytest.mark.parametrize("batchnorm", [True, False])
def test_every_model_takes_every_kind_of_image(model, shape, batchnorm):
    recipe = replace(RECIPES[model], batchnorm=batchnorm, dropout=0.1, dropblock=0.1)
    images = torch.rand(4, *shape)
    network = build_model(recipe, images, 7)
    assert network(images).shape == (4, 7)
    assert bool(layers_of(network, nn.BatchNorm2d)) == batchnorm
    assert layers_of(network, nn.Dropout)
    assert torch.equal(network.eval()(images), network(images))


@pytest.mark.parametrize("optimizer", get_args(Optimizer))
def test_every_optimizer_learns_at_its_default_rate(shapes, optimizer):
    first, *_, last = trained(trainer_of(shapes, optimizer=optimizer, epochs=5))
    assert last.train_loss < 0.85 * first.train_loss


@pytest.mark.parametrize(
    ("name", "theirs"),
    [
        ("sgd", lambda w: torch.optim.SGD(w, 0.1, weight_decay=0.5)),
        ("momentum", lambda w: torch.optim.SGD(w, 0.1, momentum=0.9, weight_decay=0.5)),
        ("adagrad", lambda w: torch.optim.Adagrad(w, 0.1, eps=1e-7, weight_decay=0.5)),
        ("rmsprop", lambda w: torch.optim.RMSprop(w, 0.1, eps=1e-7, weight_decay=0.5)),
        ("adam", lambda w: torch.optim.Adam(w, 0.1, eps=1e-7, weight_decay=0.5)),
    ],
)
def test_updates_agree_with_torch(name, theirs):
    torch.manual_seed(0)
    layer = nn.Linear(3, 2, bias=False)
    copy = layer.weight.detach().clone().requires_grad_()
    ours, oracle = (
        Updater(layer, replace(RECIPES["lenet5"], optimizer=name, l2=0.5)),
        theirs([copy]),
    )
    for t in 1, 2, 3:
        copy.grad = torch.randn(2, 3)
        ours.update([copy.grad], torch.tensor(t), torch.tensor(0.1))
        oracle.step()
    torch.testing.assert_close(layer.weight, copy, rtol=1e-4, atol=1e-4)


def test_every_setting_changes_the_run_and_the_seed_fixes_it(shapes):
    changes = [{name: value} for name, value in EVERYTHING.items()]
    changes += [{"batchnorm": False}, {"schedule": "constant"}, {"seed": 1}, {}]
    losses = [trained(trainer_of(shapes, **change))[0].train_loss for change in changes]
    assert len(set(losses)) == len(changes)
    once, again = (trainer_of(shapes, **EVERYTHING) for _ in range(2))
    trained(once), trained(again)
    assert all(map(torch.equal, once.state, again.state))


def test_only_training_images_shape_the_model(shapes):
    other = replace(shapes.validation, pixels=1 - shapes.validation.pixels)
    usual, odd = trainer_of(shapes), trainer_of(replace(shapes, validation=other, test=None))
    trained(usual), trained(odd)
    assert all(map(torch.equal, usual.state, odd.state))


@pytest.mark.parametrize("schedule", get_args(Schedule))
def test_schedules_reach_the_rate_and_then_fall(schedule):
    recipe = replace(RECIPES["fast"], schedule=schedule, lr=2.0)
    rates = learning_rates(recipe, 100)
    assert max(rates) == pytest.approx(2.0) and min(rates) > 0
    assert rates[-1] == 2.0 if schedule == "constant" else rates[-1] < 0.05
    assert learning_rates(recipe, 1) == [2.0]


def test_defaults_suit_the_data_and_settings_overrule_them():
    lenet = default_recipe("LeNet-5")
    small = suited(lenet, {}, 40, mirrorable=False)
    assert not small.flip and small.epochs * (40 // small.batch_size) >= 150
    chosen = suited(lenet, {"epochs": 2, "batch_size": 999, "flip": True}, 40, mirrorable=False)
    assert (chosen.epochs, chosen.batch_size, chosen.flip) == (2, 40, True)


def test_whitened_responses_are_uncorrelated(shapes):
    images = shapes.train.pixels.double()
    responses = torch.conv2d(images, whitening_filters(images, 4, eps=0), stride=2)
    rows = responses.movedim(1, -1).flatten(0, 2)
    torch.testing.assert_close(rows.T @ rows / len(rows), torch.eye(16).double())


def test_orthogonalize_evens_out_the_singular_values():
    values = torch.linalg.svdvals(orthogonalize(torch.tensor([[20.0, 0], [0, 1], [0, 0]])))
    assert 0.65 < values.min() <= values.max() < 1.25


@pytest.mark.parametrize(("capability", "dtype"), [((7, 5), "float16"), ((9, 0), "bfloat16")])
def test_cuda_comes_first_and_a_t4_gets_float16(monkeypatch, capability, dtype):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.mps, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: capability)
    assert (pick_hardware().device.type, pick_hardware().precision) == ("cuda", dtype)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert pick_hardware() == Hardware(torch.device("mps"), torch.float32)


def test_a_cpu_without_the_instructions_gets_float32(monkeypatch):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)
    assert pick_hardware("cpu") == CPU


def test_float16_follows_float32(shapes):
    tiny = replace(shapes, train=shapes.train[:64], validation=shapes.validation[:8])
    half, full = (
        trained(trainer_of(tiny, hardware=hardware, optimizer="sgd", batch_size=16))[0]
        for hardware in (replace(CPU, dtype=torch.float16), CPU)
    )
    assert half.train_loss == pytest.approx(full.train_loss, rel=0.02)


@pytest.mark.parametrize("optimizer", ["muon", "rmsprop"])
def test_a_step_reads_nothing_back_from_its_device(shapes, optimizer):
    """The meta device holds no values, so whatever would wait for a GPU raises on it."""
    meta = Hardware(torch.device("meta"), torch.float32)
    trainer = trainer_of(shapes, hardware=meta, optimizer=optimizer, **EVERYTHING)
    trainer.step()
    assert all(tensor.is_meta for tensor in trainer.state)


def test_a_recorded_step_replays_to_the_same_weights(shapes):
    """Like a CUDA graph, a trace keeps the tensor operations and forgets Python's state."""
    eager, replayed = trainer_of(shapes), trainer_of(shapes)
    before = [tensor.clone() for tensor in replayed.state]
    replayed._take_step = torch.no_grad()(make_fx(lambda: replayed.step())())
    for tensor, value in zip(replayed.state, before, strict=True):
        tensor.copy_(value)
    assert trained(replayed)[0].train_loss == pytest.approx(trained(eager)[0].train_loss, rel=1e-3)
    assert replayed.state[-1] == eager.state[-1] == 8


@needs_cuda
@pytest.mark.parametrize("precision", ["auto", "float16"])
@pytest.mark.parametrize("model", RECIPES)
def test_every_model_learns_on_cuda(model, precision):
    data, hardware = load_dataset("shapes"), pick_hardware("cuda", precision)
    history = trained(Trainer(choose_recipe(model, {}, data, hardware), data, hardware))
    assert history[-1].validation_accuracy > 0.5
    assert history[0].warmup_seconds > 0 == history[1].warmup_seconds


@needs_cuda
def test_the_cuda_graph_trains_as_plain_steps_do(shapes, monkeypatch):
    hardware = pick_hardware("cuda", "float32")
    settings = {"optimizer": "adam", "flip": False, "translate": 0, "cutout": 0, "epochs": 2}
    graphed = trained(trainer_of(shapes, hardware=hardware, **settings))
    monkeypatch.setattr(devices, "WARM_UP_STEPS", math.inf)
    plain = trained(trainer_of(shapes, hardware=hardware, **settings))
    assert graphed[-1].train_loss == pytest.approx(plain[-1].train_loss, rel=0.03)


@needs_cuda
def test_a_step_on_cuda_never_synchronises(shapes):
    trainer = trainer_of(shapes, hardware=pick_hardware("cuda"), **EVERYTHING)
    trainer.step()
    torch.cuda.set_sync_debug_mode("error")
    try:
        trainer.step()
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert trainer.state[-1] == 2
