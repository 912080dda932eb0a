from pathlib import Path

import click

from ._options import assignment_option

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
@assignment_option
@own_questions
def command(
    topics: tuple[str, ...],
    count: int | None,
    seed: int | None,
    solutions: bool,
    assignment: Path | None,
    files: tuple[Path, ...],
) -> None:
    """Practise with questions that have new numbers every time.

    TOPICS are topics or single questions. With none, it asks about the topics of --assignment,
    or else reviews what is due.
    """
    from lis640.live.start import open_assignment
    from lis640.student.quiz.start import offered_questions, start_quiz

    if assignment:
        source = open_assignment(assignment)
        files = tuple(dict.fromkeys([*source.course.files, *map(Path.resolve, files)]))
        offered = {question.topic for question in offered_questions(files)}
        if not (topics := topics or tuple(sorted(source.topics & offered))):
            raise click.UsageError(f"The topics of {assignment} have no questions.")
    start_quiz(topics, count, seed, files, solutions)
