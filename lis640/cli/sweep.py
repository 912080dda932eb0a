from pathlib import Path
from typing import Any

import click

from lis640.cli._training import given_settings, training_arguments


@click.command()
@click.option(
    "--try",
    "tries",
    multiple=True,
    required=True,
    metavar="SETTING=A,B",
    help="Values of a setting, as in lr=0.1,0.01. Give several to try every combination.",
)
@training_arguments
def command(
    tries: tuple[str, ...],
    model: str,
    dataset: str,
    data_dir: Path | None,
    limit: int | None,
    device: str,
    precision: str,
    as_json: bool,
    **options: Any,
) -> None:
    """Compare training settings on validation data.

    MODEL is lenet5, alexnet, resnet or fast. The test images are not used.
    """
    settings = given_settings(model, options)

    import msgspec
    import rich

    from lis640.training.data import load_dataset
    from lis640.training.hardware import pick_hardware
    from lis640.training.sweep import as_options, read_grid, sweep, table

    grid, hardware = read_grid(tries), pick_hardware(device, precision)
    trials = sweep(model, settings, grid, load_dataset(dataset, data_dir, limit), hardware)
    if as_json:
        click.echo(msgspec.json.encode({"trials": trials}))
        return
    rich.print(table(trials))
    if trials[0].validation_accuracy is not None:
        click.echo(f"Best: {as_options(trials[0].settings)}. `lis640 train` tests it.")
