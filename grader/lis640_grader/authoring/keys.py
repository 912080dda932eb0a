"""Builds an exercise's key for a seed, by running the reference, its variants and its mistakes."""

import functools
import hashlib
import itertools
import re
import traceback
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

from ..errors import AuthoringError
from ..judge.credit import is_effortless
from ..judge.measuring import by_rubric, measure_case
from ..judge.standard import Standard
from ..key import FLOOR, Key, KeyCase, KeyMistake, Measure
from ..listing import PUBLIC_SEED
from ..wire import Plan, Run, Value, leaves, pack, run_of, unpack
from ..worker.networks import run_network
from ..worker.running import Runner
from ..worker.surroundings import one_thread, random_state_kept, seed_everything, surroundings
from .arguments import plain_cases
from .caches import with_reference_cache
from .calling import Calling
from .cases import Case, Draw
from .credit import with_credit
from .declaration import Code, Exercise, Mistake
from .editing import EditError, place_of, reached, source_at
from .forms import FormLearner
from .gradients import Differentiator
from .replays import Replays
from .tiny_outputs import Arguments, floors_of
from .traits import traits_of

DRAWS = 4


class _Unlucky(Exception):
    """These cases will not do, but another draw may: one lies on a kink, or hides a mistake."""


def build_key(exercise: Exercise, seed: int, replays: Replays | None = None) -> Key:
    """`replays` saves finding the public outputs again for each of many seeds."""
    if replays and seed == PUBLIC_SEED:
        return replays.public
    keys = _usable_keys(exercise, seed)
    first = next(keys)
    # A rubric gives its own credit, and a backward pass gets a random upstream gradient.
    if seed == PUBLIC_SEED or exercise.rubric or exercise.backward_of:
        return first
    if not (replays := replays or replays_of(exercise)):
        return first
    for drawn in itertools.chain([first], keys):
        key, replay_passes = replays.noted_in(drawn)
        if not replay_passes:
            break
    return key


def replays_of(exercise: Exercise) -> Replays | None:
    """None if there is nothing to replay."""
    if exercise.driver is run_network:  # its weights are drawn, and its layers are observed
        return None
    try:
        public = build_key(exercise, PUBLIC_SEED)
    except AuthoringError:  # nobody has seen these outputs, and another seed may do
        return None
    if not any(unpack(call.args) for call in public.plan.calls):  # the output is the answer itself
        return None
    with random_state_kept(), one_thread():
        return Replays(public, run_in_place_of(exercise, public.plan, exercise.reference, seed=1))


def _usable_keys(exercise: Exercise, seed: int) -> Iterator[Key]:
    """One for each draw that will do, and at least one."""
    problems = []
    for attempt in range(DRAWS):
        try:
            with random_state_kept(), one_thread():
                # For cases that use np.random or torch.randn: every TA must get the same ones.
                seed_everything(Draw(seed, exercise.name, attempt, "shared").integer(0, 2**31))
                key = _build(exercise, Draw(seed, exercise.name, attempt))
            yield key
        except _Unlucky as error:
            problems.append(str(error))
        except AuthoringError:
            raise
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            where = _where(exercise, ((frame.filename, frame.lineno or 0) for frame in frames))
            raise exercise.fault(f"{type(error).__name__}{where}: {error}") from error
    if len(problems) == DRAWS:
        raise exercise.fault(problems[-1])


def run_in_place_of(exercise: Exercise, plan: Plan, answer: Code, seed: int = 0) -> Run:
    """Runs trusted code, such as a mistake or a mutant, as if it were a student's."""
    return Runner(replace(plan, banned=()), seed).run(lambda: [answer, *Calling(exercise).others])


def _build(exercise: Exercise, draw: Draw) -> Key:
    calling = Calling(exercise)
    differentiator = Differentiator(calling, draw) if exercise.gradient_of else None
    with surroundings(exercise.float32):
        cases = plain_cases(calling, draw)
        arguments = [differentiator.add(c.args) if differentiator else c.args for c in cases]
    learner = FormLearner(calling.plan(arguments, [None] * len(cases)), exercise)
    reference = learner.run(lambda: [exercise.reference, *calling.others])
    _require_success(exercise, "the reference", reference, cases)
    values, forms, names = reference.values(), [*learner.forms.values()], [*learner.names.values()]

    def rerun(nudged: Arguments) -> Run:
        return run_in_place_of(exercise, calling.plan(nudged, forms), exercise.reference)

    floors = {} if exercise.measure else floors_of(reference, names, arguments, rerun)
    key = Key(
        name=exercise.name,
        points=exercise.points,
        plan=_identified(calling.plan(arguments, forms)),
        parameters=calling.parameters,
        calling=calling.description,
        cases=tuple(map(functools.partial(_key_case, floors), cases, arguments, names, values)),
        accepted=(reference,),
        tolerance=exercise.tolerance,
        traits=traits_of(calling, cases),
        limits=exercise.limits,
        floors=floors,
    )
    key = with_credit(key, calling, cases)
    if not exercise.measure and not differentiator:
        _require_repeatable(exercise, key)
    if differentiator:
        key = _with_numerical_gradients(key, differentiator)
    if alone := with_reference_cache(calling, arguments, forms):
        key = replace(key, alone=_identified(alone))
    if exercise.measure:
        key = _with_measure(key, calling, exercise.measure)
    if exercise.rubric:
        return _with_rubric(key, calling, exercise.rubric)
    return _with_mistakes(_with_variants(key, exercise, cases), calling)


def _key_case(
    floors: dict[str, float], case: Case, args: Any, names: list[str], values: list[Value]
) -> KeyCase:
    effortless = tuple(
        is_effortless(value, args, floors.get(name, FLOOR))
        for name, value in zip(names, values, strict=True)
    )
    size = sum(np.size(leaf) for leaf in leaves(args))
    return KeyCase(case.label, tuple(names), effortless, size, pack(case.hidden))


def _require_success(exercise: Exercise, what: str, run: Run, cases: Sequence[Case]) -> None:
    if run.forbidden:
        raise exercise.fault(f"{what} uses {run.forbidden}, which is banned. Change one of them.")
    for index, failure in run.failures.items():
        raise exercise.fault(
            f"{what} fails on the case {cases[index].label!r}, given {Calling(exercise).arrays} "
            f"arrays: {failure.kind}{_where(exercise, failure.frames)}: {failure.text}"
        )
    for index, misfit in run.misfits.items():
        raise exercise.fault(f"{what} returns {misfit}, in the case {cases[index].label!r}.")
    if not exercise.measure and _overflows(exercise, run, cases):
        raise _Unlucky(f"{what} returns NaN or infinity. Keep the cases within its range.")
    if not all(run.layouts) or ({*run.layouts} == {("None",)} and not exercise.measure):
        raise exercise.fault(f"{what} returns nothing to judge. Return a value, or add a driver.")


def _where(exercise: Exercise, frames: Iterable[tuple[str, int]]) -> str:
    """The last line of the author's own on the way to an exception."""
    folder = exercise.file.parent
    own = [(Path(file), line) for file, line in frames if Path(file).is_relative_to(folder)]
    places = [f" at {f.name}, line {line}" for f, line in own if "site-packages" not in f.parts]
    return "".join(places[-1:])


def _overflows(exercise: Exercise, run: Run, cases: Sequence[Case]) -> bool:
    """An infinity is meant, as in a mask, only if the reference or a case holds one."""
    numbers = np.frombuffer(run.numbers)
    if np.isnan(numbers).any() or not np.isinf(numbers).any():
        return bool(np.isnan(numbers).any())
    code = "".join(map(source_at, reached(place_of(exercise.reference))))
    given = [leaf for case in cases for leaf in leaves(case.args)]
    floats = [leaf for leaf in given if np.asarray(leaf).dtype.kind == "f"]
    return not re.search(r"""[.'"-]inf\b""", code) and not any(np.isinf(f).any() for f in floats)


def _require_repeatable(exercise: Exercise, key: Key) -> None:
    if not Standard(key).accepts(run_in_place_of(exercise, key.plan, exercise.reference, seed=1)):
        raise exercise.fault("its results are random. Judge them by a `measure` with `margins`.")


def _with_numerical_gradients(key: Key, differentiator: Differentiator) -> Key:
    (analytic,) = key.accepted
    numerical = [
        [*values[: -len(gradients)], *gradients]
        for values, gradients in zip(analytic.values(), differentiator.gradients, strict=True)
    ]
    check = differentiator.check()
    check = replace(check, probe=_identified(check.probe))
    key = replace(key, accepted=(run_of(numerical),), gradient=check)
    # Stricter than for students, so that no case sits where a right answer could be marked wrong.
    for found in Standard(replace(key, tolerance=key.tolerance / 10)).checks(analytic):
        if not found.right:
            raise _Unlucky(
                f"the reference's {found.name} is not the numerical gradient in the case "
                f"{key.cases[found.case].label!r}. Correct it, list `gradient_of` in the order "
                "returned, or move the case off a kink."
            )
    return key


def _with_measure(key: Key, calling: Calling, function: Code) -> Key:
    (raw,) = key.accepted
    shapes = tuple(layout[0] for layout in raw.layouts)
    measure = Measure(calling.source_of(function, "np"), dict(calling.exercise.margins), shapes)
    key = replace(key, measure=measure)
    measured = [measure_case(key, index, values) for index, values in enumerate(raw.values())]
    for name in measure.margins.keys() - {name for found in measured for name in found}:
        raise calling.exercise.fault(f"`margins` has {name!r}, which `measure` never returns.")
    cases = tuple(
        replace(case, outputs=tuple(found), effortless=case.effortless[:1] * len(found))
        for case, found in zip(key.cases, measured, strict=True)
    )
    run = run_of([list(found.values()) for found in measured], tables=raw.tables)
    return replace(key, cases=cases, accepted=(run,))


def _with_rubric(key: Key, calling: Calling, rubric: Code) -> Key:
    """The rubric names the mistakes, so only an audit needs to run them."""
    if not key.measure:
        raise calling.exercise.fault("a rubric judges measurements. Add a `measure`.")
    hints = {mistake.id: mistake.hint for mistake in calling.exercise.mistakes}
    mistakes = tuple(KeyMistake(id, hint) for id, hint in hints.items())
    key = replace(key, rubric=calling.source_of(rubric), mistakes=mistakes)
    if (mark := by_rubric(key, key.accepted[0])).least < 1:
        raise _Unlucky(f"the reference falls short of the rubric: {mark.remark}")
    return key


def _with_variants(key: Key, exercise: Exercise, cases: Sequence[Case]) -> Key:
    runs = [run_in_place_of(exercise, key.plan, variant) for variant in exercise.variants]
    for run in runs:
        _require_success(exercise, "a variant", run, cases)
    return replace(key, accepted=(*key.accepted, *map(Standard(key).comparable, runs)))


def _with_mistakes(key: Key, calling: Calling) -> Key:
    exercise, standard = calling.exercise, Standard(key)
    mistakes = [KeyMistake(s.id, s.hint, trait=s.trait) for s in exercise.symptoms]
    for mistake in mistakes_of(exercise):
        try:
            run = standard.comparable(run_in_place_of(exercise, key.plan, mistake.build()))
        except (EditError, SyntaxError) as error:
            raise exercise.fault(f"in the mistake {mistake.id!r}, {error}") from error
        if standard.accepts(run):
            raise _Unlucky(f"the mistake {mistake.id!r} passes. Add a case that exposes it.")
        # Frames name the author's files, which a key handed to students must not.
        failures = {index: replace(failure, frames=()) for index, failure in run.failures.items()}
        tables = {index: table for index, table in run.tables.items() if index in failures}
        run = replace(run, failures=failures, tables=tables, printed="")
        mistakes.append(KeyMistake(mistake.id, mistake.hint, run))
    return replace(key, mistakes=tuple(mistakes))


def mistakes_of(exercise: Exercise) -> Iterator[Mistake]:
    """The declared mistakes, and the one that every backward pass invites."""
    yield from exercise.mistakes
    if exercise.backward_of:
        yield Mistake(
            "ignores-upstream-gradient",
            "The upstream gradient is left out. By the chain rule, a backward pass combines its "
            "own derivative with the gradient that arrives from the layer above.",
            lambda: functools.partial(_without_upstream, exercise.reference),
        )


def _without_upstream(backward: Code, upstream: Any, *args: Any) -> Any:
    return backward(upstream * 0 + 1, *args)


def _identified(plan: Plan) -> Plan:
    return replace(plan, id=hashlib.sha256(msgspec.msgpack.encode(plan)).hexdigest()[:16])
