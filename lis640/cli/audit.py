import click


@click.command()
@click.argument("targets", metavar="[FILE] [NAME...]", nargs=-1)
@click.option(
    "--seeds", type=click.IntRange(1), default=3, show_default=True, help="How many seeds to try."
)
@click.option("--mutants/--no-mutants", default=True, help="Mutate the reference too.")
@click.pass_context
def command(context: click.Context, targets: tuple[str, ...], seeds: int, mutants: bool) -> None:
    """Prove that exercises catch bugs.

    It audits all of them, the topics and exercises named, or those of a .py or .toml FILE.
    It exits with status 1 if something is wrong.
    """
    from lis640.marking.audits import audited_names, audits, show_audits
    from lis640.render.terminal import open_console

    course, names = audited_names(targets)
    if not show_audits(open_console(), course, names, audits(course, names, range(seeds), mutants)):
        context.exit(1)
