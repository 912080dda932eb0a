"""Lists the wrong answers whose mark depends on the seed, and exits 1 if there is one.

python benchmarks/marks.py                       # declared mistakes and slips, at 50 seeds
python benchmarks/marks.py knn adam_step --seeds 10 --only mistakes

Declared mistakes are judged in this process, without the search for an edit. Slips go through the
confined grader. A folder of slips has a file for each topic, read by sample_slips.py.
"""

import os
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import click
from sample_slips import slips_in

from lis640.course.exercises import Course
from lis640.student.sandbox import start_sandbox
from lis640_grader.authoring.keys import build_key, mistakes_of, replays_of, run_in_place_of
from lis640_grader.grading import Grader
from lis640_grader.judge.standard import Standard
from lis640_grader.judge.verdict import Context, judge
from lis640_grader.reading import submission_from_files

HERE = Path(__file__).parent
NUMPY_COURSE = HERE.parent / "examples/numpy_course/course.py"


def mistake_marks(exercise, seeds):
    """Yields each form of each declared mistake, and its share of the points, seed by seed."""
    replays = replays_of(exercise)
    answers, forms = {}, Counter()
    for mistake in mistakes_of(exercise):
        forms[mistake.id] += 1
        answers[f"{exercise.name}: {mistake.id}, form {forms[mistake.id]}"] = mistake.build()
    for seed in seeds:
        standard = Standard(key := build_key(exercise, seed, replays))
        stored = [known.run for known in key.mistakes if known.run]
        for number, (label, answer) in enumerate(answers.items()):

            def run(plan, answer=answer):
                return run_in_place_of(exercise, plan, answer, seed=1)

            # A key holds each mistake's run, but for the raw numbers and tables of some.
            own = run(key.plan) if key.is_one_result else stored[number]
            context = Context(probe=lambda key=key, run=run: run(key.gradient.probe))
            result = judge(standard, own, context)
            yield label, result.score / result.max_score


def slip_marks(course, path, names, seeds, sandbox):
    """The same for the slips of one file, as far as they are in these exercises."""
    slips = [slip for slip in slips_in(path, course.listings) if slip.exercise in names]
    text = path.read_text()
    defined = [name for name in course.listings if name.partition(".")[0] in text]
    for seed in seeds if slips else ():
        grader = Grader(course.keys(defined, seed, {}), hurry=True)  # which changes no mark
        sandbox.prepare(grader.plans())
        for slip in slips:
            submission = submission_from_files("slip", {path.name: slip.source.encode()})
            (result,) = grader.grade(submission, [slip.exercise], sandbox.lane()).exercises
            label = f"{slip.exercise}: line {min(slip.lines)}, {slip.wrong}"
            yield label, result.score / result.max_score


def varying(marks):
    """How many answers there are, and how often each mark came for those with several."""
    counts = defaultdict(Counter)
    for label, share in marks:
        counts[label][round(share, 2)] += 1
    return len(counts), {label: found for label, found in counts.items() if len(found) > 1}


def report(what, groups):
    total = unsteady = 0
    for marks in groups:
        count, found = varying(marks)
        total, unsteady = total + count, unsteady + len(found)
        for label, shares in found.items():
            seen = ", ".join(f"{share:g} at {n}" for share, n in shares.most_common())
            print(f"  {label}: {seen}", flush=True)
    print(f"{what}: the mark varies for {unsteady} of {total}", flush=True)
    return unsteady


@click.command(help=__doc__)
@click.argument("names", nargs=-1)
@click.option("--seeds", default=50, show_default=True)
@click.option("--first-seed", default=1, show_default=True)
@click.option("--slips", "folder", default=HERE / "slips", type=Path, help="A folder of slips.")
@click.option("--only", type=click.Choice(["mistakes", "slips"]))
def main(names, seeds, first_seed, folder, only):
    course, seeds, unsteady = Course([NUMPY_COURSE]), range(first_seed, first_seed + seeds), 0
    names = course.select(names or course.topics)
    if only != "slips":
        marks = (mistake_marks(course.declarations[name], seeds) for name in names)
        unsteady += report("Declared mistakes", marks)
    if only != "mistakes":
        with start_sandbox(trust=False) as sandbox:
            paths = sorted(folder.glob("*.py"))
            unsteady += report(
                "Slips", (slip_marks(course, p, names, seeds, sandbox) for p in paths)
            )
    sys.exit(1 if unsteady else 0)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["LIS640_HOME"] = home
        main()
