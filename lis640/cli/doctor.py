import click


@click.command()
def command() -> None:
    """Test how submitted code is confined on this machine."""
    from lis640_grader.sandbox import protection
    from lis640_grader.sandbox.self_test import try_confinement

    available, stopped = protection(), try_confinement()
    if available.confined:
        user = ", a user id other than root" if available.drops_root else ""
        click.echo(f"In force: Landlock (ABI {available.landlock_abi}), seccomp, rlimits{user}.")
    else:
        click.echo(f"In force: a separate process and a time limit, because {available.shortfall}.")
    click.echo("\nA trial worker tried to:")
    for action, held in stopped.items():
        verdict = click.style("blocked", "green") if held else click.style("POSSIBLE", "red")
        click.echo(f"  {action:<34}{verdict}")
    if not available.confined:
        click.echo("\nSubmitted code is NOT confined here. Grading asks first, or needs --trust.")
    elif all(stopped.values()):
        click.echo("\nSubmitted code is confined.")
    else:
        raise click.ClickException("Confinement does not hold. Do not grade untrusted code here.")
