"""What code gets right on private cases by repeating the outputs of the public ones."""

from collections.abc import Callable, Hashable, Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from ..judge.credit import sound_checks
from ..judge.standard import Standard
from ..key import Key
from ..wire import Call, Plan, Run, leaves, run_of, unpack

Choice = tuple[int | None, ...]  # for each private case, the public one whose output it gets


class Replays:
    def __init__(self, public: Key, outputs: Run) -> None:
        self.public, self._calls, self._values = public, public.plan.calls, outputs.values()

    def in_order(self, private: Plan) -> Run:
        return self._run(private, [n % len(self._calls) for n in range(len(private.calls))])

    def noted_in(self, key: Key) -> tuple[Key, bool]:
        """The key with what each replay gets right, and whether any of them passes."""
        standard = Standard(key)
        replays = [self.in_order(key.plan), *self._looked_up(key.plan)]
        runs = [standard.comparable(run) for run in replays]
        if standard.accepts(runs[0]):
            return key, True  # all that could be taken away is honest partial credit
        failing = [run for run in runs if not standard.accepts(run)]
        rights = (sound_checks(key, standard.checks(run)) for run in failing)
        places = {tuple(sorted((c.case, c.position) for c in right)) for right in rights if right}
        return replace(key, replayed=tuple(sorted(places))), len(failing) < len(runs)

    def _looked_up(self, private: Plan) -> list[Run]:
        """By the arguments, and by their shapes."""
        choices = [
            *self._lookups(private, lambda call: call.args),
            *self._lookups(private, _shapes),
        ]
        return [self._run(private, choice) for choice in dict.fromkeys(choices)]

    def _lookups(self, private: Plan, by: Callable[[Call], Hashable]) -> Iterator[Choice]:
        """Of several public cases that fit, the last, and then the first."""
        public = [(by(call), index) for index, call in enumerate(self._calls)]
        for table in dict(public), dict(reversed(public)):
            yield tuple(table.get(by(call)) for call in private.calls)

    def _run(self, private: Plan, choice: Sequence[int | None]) -> Run:
        values = [
            self._values[n] if n is not None and self._calls[n].form == call.form else []
            for call, n in zip(private.calls, choice, strict=True)
        ]
        return run_of(values)


def _shapes(call: Call) -> Hashable:
    return tuple(np.shape(leaf) for leaf in leaves(unpack(call.args)))
