import json
from dataclasses import replace

import pytest
import torch
from PIL import Image

from lis640.training import checkpoints, display, plots, run
from lis640.training.data import load_dataset
from lis640.training.hardware import pick_hardware
from lis640.training.sweep import as_options, read_grid
from lis640_grader.errors import InputError


@pytest.fixture(scope="module")
def fashion_run(lis640, fashion_folder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("train")
    data = "--dataset", "fashion-mnist", "--data-dir", fashion_folder, "--limit", 6000
    settings = "--epochs", 1, "--batch-size", 100, "--width", 16, "--device", "cpu"
    done = lis640("train", "fast", *data, *settings, "--json", cwd=folder)
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    return result, folder / result["folder"]


def test_it_learns_real_fashion_mnist(fashion_run):
    result, _ = fashion_run
    assert result["test_accuracy"] > 0.82 and result["train_seconds"] > 0
    confusion = torch.tensor(result["confusion"])
    assert confusion.sum(dim=1).tolist() == [1000] * 10
    assert confusion.trace() / 10_000 == pytest.approx(result["test_accuracy"])


def test_it_leaves_plots_and_weights_that_load(fashion_run, fashion_folder):
    result, folder = fashion_run
    pictures = {"curves.png", "confusion.png", "filters.png"}
    assert {path.name for path in folder.iterdir()} == {*pictures, "weights.pt", "result.json"}
    assert all(Image.open(folder / name).convert("L").getextrema()[0] < 50 for name in pictures)
    model, classes = checkpoints.load_model(folder)
    test = load_dataset("fashion-mnist", fashion_folder).test[:2000]
    accuracy = (model(test.pixels).argmax(dim=1) == test.labels).float().mean()
    assert accuracy == pytest.approx(result["test_accuracy"], abs=0.02)
    assert classes[1] == "Trouser"


@pytest.fixture
def train(shapes):
    hardware = pick_hardware("cpu")

    def train(folder, data=shapes, resume=True, **settings):
        settings = {"epochs": 3, "cutout": 5, "dropout": 0.2, "batchnorm": True, **settings}
        recipe = run.choose_recipe("lenet5", settings, data, hardware)
        return run.train(recipe, data, hardware, folder, resume=resume, plots=False)

    return train


@pytest.fixture
def interrupted(train, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(display, "show_epoch", interrupt)
        train(tmp_path / "interrupted")
    return tmp_path / "interrupted"


def test_a_resumed_run_ends_as_an_unbroken_one(train, interrupted, tmp_path, capsys):
    resumed, whole = train(interrupted), train(tmp_path / "whole")
    assert capsys.readouterr().err.count("epoch 1/3") == 1
    assert [e.train_loss for e in resumed.history] == [e.train_loss for e in whole.history]
    ours, theirs = (checkpoints.load_model(r.folder)[0].state_dict() for r in (resumed, whole))
    assert all(map(torch.equal, ours.values(), theirs.values()))


def test_another_runs_folder_is_left_alone(train, interrupted, shapes):
    with pytest.raises(InputError, match="other settings or data"):
        train(interrupted, replace(shapes, train=shapes.validation[:256]))
    train(interrupted)
    with pytest.raises(InputError, match="--restart"):
        train(interrupted, lr=0.01)
    assert train(interrupted, lr=0.01, resume=False).recipe.lr == 0.01


def test_a_damaged_or_newer_checkpoint_is_refused(train, interrupted):
    path = interrupted / "checkpoint.pt"
    path.write_bytes(path.read_bytes()[:1000])
    with pytest.raises(InputError, match=r"checkpoint\.pt is damaged"):
        train(interrupted)
    torch.save({"version": 2}, path)
    with pytest.raises(InputError, match="newer lis640"):
        train(interrupted)


def test_a_diverged_loss_stops_the_run(train, tmp_path):
    with pytest.raises(InputError, match="diverged in epoch"):
        train(tmp_path, optimizer="sgd", lr=1e6, batchnorm=False, batch_size=16)
    assert not (tmp_path / "weights.pt").exists()


def test_class_names_are_plotted_as_text(tmp_path):
    figure = plots.confusion([[2, 0], [0, 0]], ("$\\nonsense$", "b"))
    figure.savefig(tmp_path / "confusion.png")
    assert figure.axes[0].get_yticklabels()[0].get_text() == "$\\nonsense$"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["resnett"], "Did you mean 'resnet'?"),
        (["fast", "--dropout", 1], "--dropout cannot be 1.0"),
        (["fast", "--lr", "nan"], "--lr cannot be nan"),
        (["lenet5", "--width", 8], "--width sizes the fast model only"),
    ],
)
def test_a_bad_setting_is_named(lis640, arguments, message, tmp_path):
    done = lis640("train", *arguments, cwd=tmp_path)
    assert done.returncode == 2 and message in done.stderr


def test_a_sweep_ranks_settings_and_outlives_a_diverged_one(lis640, tmp_path):
    fixed = "--limit", 512, "--epochs", 2, "--batch-size", 32, "--optimizer", "sgd", "--width", 8
    grid = "--try", "lr=1e-6,1e6,0.2", "--try", "flip=false"
    done = lis640("sweep", "fast", *fixed, *grid, "--json", cwd=tmp_path)
    trials = json.loads(done.stdout)["trials"]
    assert [trial["settings"]["lr"] for trial in trials] == [0.2, 1e-6, 1e6]
    assert trials[-1]["validation_accuracy"] is None
    assert as_options(trials[0]["settings"]) == "--lr 0.2 --no-flip"
    assert "test" not in done.stdout and not list(tmp_path.iterdir())


def test_a_grid_is_every_combination_up_to_a_limit():
    assert read_grid(["Batch-Size = 8, 16", "optimizer=Adam"]) == [
        {"batch_size": "8", "optimizer": "adam"},
        {"batch_size": "16", "optimizer": "adam"},
    ]
    with pytest.raises(InputError, match="at most 100"):
        read_grid([f"{name}=1,2,3,4,5" for name in ("lr", "l1", "l2")])
