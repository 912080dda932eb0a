from pathlib import Path
from typing import Any

import click

from lis640.cli._training import given_settings, training_arguments


@click.command()
@training_arguments
@click.option(
    "--out", "-o", type=Path, metavar="DIR", help="Where results go. Default: under runs/."
)
@click.option("--resume/--restart", default=True, help="An interrupted run resumes by default.")
@click.option("--plots/--no-plots", default=True, help="Curves, confusion matrix and filters.")
def command(
    model: str,
    dataset: str,
    data_dir: Path | None,
    limit: int | None,
    device: str,
    precision: str,
    as_json: bool,
    out: Path | None,
    resume: bool,
    plots: bool,
    **options: Any,
) -> None:
    """Train a CNN, then test it once.

    MODEL is lenet5, alexnet, resnet or fast. Each has its own default settings.
    """
    settings = given_settings(model, options)

    import msgspec

    from lis640.training.data import load_dataset
    from lis640.training.hardware import pick_hardware
    from lis640.training.run import choose_recipe, train

    hardware = pick_hardware(device, precision)
    data = load_dataset(dataset, data_dir, limit)
    recipe = choose_recipe(model, settings, data, hardware)
    result = train(recipe, data, hardware, out, resume=resume, plots=plots)
    click.echo(msgspec.json.encode(result) if as_json else result.summary)
