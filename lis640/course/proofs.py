"""The symbolic proofs behind the activation exercises."""

from collections.abc import Iterable


def proofs(exercises: Iterable[str]) -> dict[str, list[str]]:
    """The steps for each activation among these exercises."""
    from lis640_solutions.formulas import ACTIVATIONS, prove

    stems = {name.rpartition("_")[0] for name in exercises}
    return {found.title: prove(name) for name, found in ACTIVATIONS.items() if name in stems}
