"""Tries an exercise's key on its solution, stub, variants, mistakes and mutants."""

import time
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

from ..authoring.declaration import Code, Exercise
from ..authoring.editing import place_of, rebuilt
from ..authoring.keys import build_key, mistakes_of, replays_of, run_in_place_of
from ..authoring.stubs import listing_of
from ..errors import AuthoringError
from ..judge.standard import Standard
from ..judge.verdict import judge
from ..listing import PUBLIC_SEED
from ..result import ExerciseResult
from ..sandbox import Limits, Stopped
from ..worker.timer import cpu_limit
from .mutants import Mutant, mutants_of
from .report import Audit

MAX_REPLAY_SHARE = 0.1
REPLAY_EARNS = (
    "Code that ignores its arguments and repeats the public outputs in order earns marks on the "
    "private cases. Make the right answers change with the seed: take the inputs from `draw`, "
    "sizes and settings too. If only a few answers are possible, draw the order of the cases."
)


def audit(
    exercise: Exercise, seeds: Sequence[int], mutate: bool = True, others: Collection[str] = ()
) -> Audit:
    """`others` names the exercises that have audits of their own."""
    problems: dict[str, list[int]] = {}
    replay_earns = False
    try:
        replays = replays_of(exercise)
        for seed in seeds:
            standard = Standard(build_key(exercise, seed, replays))
            if replays and seed != PUBLIC_SEED:
                replayed = judge(standard, replays.in_order(standard.key.plan))
                replay_earns |= replayed.score > MAX_REPLAY_SHARE * replayed.max_score
            for problem in _problems(exercise, standard):
                problems.setdefault(problem, []).append(seed)
    except AuthoringError as error:
        return Audit(exercise.name, problems=(str(error),))
    found = Audit(
        exercise.name,
        cases=len(standard.key.cases),
        mistakes=len({mistake.id for mistake in standard.key.mistakes}),
        seeds=len(seeds),
        problems=tuple(
            problem if len(hit) == len(seeds) else f"At {len(hit)} of {len(seeds)} seeds: {problem}"
            for problem, hit in problems.items()
        ),
    )
    if replay_earns:
        found = replace(found, problems=(*found.problems, REPLAY_EARNS))
    if not mutate or exercise.open_ended:
        return found
    mutants = list(mutants_of(exercise, others))
    started = time.process_time()
    _passes(exercise, standard, lambda: exercise.reference)
    patience = Limits(cpu_seconds=1 + 20 * (time.process_time() - started))
    survivors = [
        (mutant.before, mutant.after)
        for mutant in mutants
        if _survives(exercise, standard, mutant, patience)
    ]
    return replace(found, mutants=len(mutants), survivors=tuple(survivors))


def _problems(exercise: Exercise, standard: Standard) -> Iterator[str]:
    def graded(answer: Code) -> ExerciseResult:
        # Not with the random numbers that went into the key.
        return judge(standard, run_in_place_of(exercise, standard.key.plan, answer, seed=1))

    for number, right in enumerate([exercise.reference, *exercise.variants]):
        if graded(right).status != "passed":
            what = f"Variant {number}" if number else "The solution"
            yield f"{what} does not pass. If it is random, give it a `measure` with wider margins."
    stub = {place_of(exercise.reference): listing_of(exercise).stub}
    if graded(rebuilt(exercise.reference, stub)).score:
        yield "The stub earns marks. Add cases that need the student's code."
    for mistake in mistakes_of(exercise):
        named = graded(mistake.build()).mistake
        if named != mistake.id:
            yield (
                f"The mistake {mistake.id!r} is diagnosed as {named or 'nothing'}. Add a case that "
                "tells it from the other mistakes, or give those that behave alike one id."
            )


def _passes(exercise: Exercise, standard: Standard, build: Callable[[], Code]) -> bool:
    try:
        answer = build()
    except Exception:  # a mutant need not even compile
        return False
    run = run_in_place_of(exercise, standard.key.plan, answer)
    return standard.accepts(standard.comparable(run))


def _survives(exercise: Exercise, standard: Standard, mutant: Mutant, limits: Limits) -> bool:
    try:
        with cpu_limit(limits):
            return _passes(exercise, standard, mutant.build)
    except Stopped:
        return False
