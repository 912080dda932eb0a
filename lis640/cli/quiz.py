from pathlib import Path

import click

own_questions = click.option(
    "--file",
    "files",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A Python file with question templates of your own.",
)


@click.command()
@click.argument("topics", nargs=-1)
@click.option(
    "-n", "--count", type=click.IntRange(min=1), help="How many questions.  [default: 10]"
)
@click.option("--seed", type=int, help="Ask the same questions every time.")
@click.option("--solutions", is_flag=True, help="Show the questions solved instead of asking them.")
@own_questions
def command(
    topics: tuple[str, ...],
    count: int | None,
    seed: int | None,
    solutions: bool,
    files: tuple[Path, ...],
) -> None:
    """Practise with questions that have new numbers every time.

    TOPICS are topics or single questions. With none, it reviews what is due.
    """
    from lis640.practice.start import quiz

    quiz(*topics, count=count, seed=seed, files=files, solutions=solutions)
