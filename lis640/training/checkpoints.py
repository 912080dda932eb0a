"""A run's folder: the checkpoint that it resumes from, and the weights that it ends with."""

import hashlib
import io
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import torch
from torch import Tensor, nn

from lis640.storage.files import write_atomically
from lis640.training.data.formats import reading
from lis640.training.models import build_model
from lis640.training.recipe import Recipe
from lis640.training.trainer import Epoch
from lis640_grader.errors import InputError, refuse_newer

VERSION = 1
CHECKPOINT, WEIGHTS = "checkpoint.pt", "weights.pt"


@dataclass(frozen=True)
class RunIdentity:
    """What makes two runs the same run."""

    recipe: Recipe
    dataset: str
    fingerprint: int
    classes: tuple[str, ...]
    image_shape: tuple[int, ...]

    @property
    def default_folder(self) -> Path:
        digest = hashlib.sha256(msgspec.json.encode(self)).hexdigest()[:6]
        return Path("runs", f"{self.recipe.model}-{self.dataset}-{digest}")


def save(path: Path, identity: RunIdentity, history: list[Epoch], state: Any) -> None:
    about = msgspec.to_builtins({"identity": identity, "history": history})
    content = io.BytesIO()
    torch.save({"version": VERSION, **about, "state": state}, content)
    write_atomically(path, content.getvalue())


def resume(folder: Path, identity: RunIdentity, state: list[Tensor]) -> list[Epoch]:
    """Copies an interrupted run's tensors into state, and returns the epochs that it finished."""
    for name in CHECKPOINT, WEIGHTS:
        if not (folder / name).exists():
            continue
        found, history, saved = _load(folder / name)
        if found != identity:
            raise InputError(
                f"{folder} holds a run with other settings or data. "
                "Choose another --out, or add --restart to replace it."
            )
        if name == CHECKPOINT:
            for tensor, value in zip(state, saved, strict=True):
                tensor.copy_(value)
            return history
    return []


def load_model(folder: Path | str) -> tuple[nn.Module, tuple[str, ...]]:
    """A finished run's model, on the CPU and in test mode, and the names of its classes."""
    identity, _, weights = _load(Path(folder, WEIGHTS))
    model = build_model(
        identity.recipe, torch.rand(2, *identity.image_shape), len(identity.classes)
    )
    model.load_state_dict(weights)
    return model.eval(), identity.classes


def _load(path: Path) -> tuple[RunIdentity, list[Epoch], Any]:
    with reading(path, RuntimeError, cure="Delete it, or add --restart."):
        saved = torch.load(path, map_location="cpu", weights_only=True)
        refuse_newer(path, saved["version"], VERSION)
        identity = msgspec.convert(saved["identity"], RunIdentity)
        return identity, msgspec.convert(saved["history"], list[Epoch]), saved["state"]
