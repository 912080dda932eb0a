import click


@click.command()
@click.argument("targets", metavar="[FILE] [NAME...]", nargs=-1)
@click.option(
    "--seeds", type=click.IntRange(1), default=3, show_default=True, help="How many seeds to try."
)
@click.option("--mutants/--no-mutants", default=True, help="Mutate the reference too.")
@click.pass_context
def command(context: click.Context, targets: tuple[str, ...], seeds: int, mutants: bool) -> None:
    """Prove that exercises and questions catch mistakes.

    It audits all of them, the topics, exercises and questions named, or those of a .py or .toml
    FILE. It exits with status 1 if something is wrong.
    """
    from lis640.marking import audits
    from lis640.render.terminal import open_console

    console, chosen, verdicts = open_console(), audits.audited(targets), []
    if names := chosen.exercises:
        found = audits.audits(chosen.course, names, range(seeds), mutants)
        verdicts.append(audits.show_audits(console, chosen.course, names, found))
    if asked := [audits.question_audit(template, range(seeds)) for template in chosen.templates]:
        verdicts.append(audits.show_question_audits(console, asked))
    if not all(verdicts):
        context.exit(1)
