"""What crosses between the grader and a worker: plans one way, runs the other. No pickle."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

Array = NDArray[Any]
Library = Literal["torch", "numpy"]
# An author's driver may work on either kind of array, or only on the stub's.
Arrays = Literal["as in the stub", "swapped", "swapped past the driver"]
Text = Annotated[str, Meta(max_length=5000)]
Shape = Annotated[tuple[Annotated[int, Meta(ge=0, le=2**31)], ...], Meta(max_length=32)]
Table = Annotated[tuple[tuple[Text, ...], ...], Meta(max_length=500)]
Spot = tuple[Text, int]  # a file, as compiled code names it, and a line
Sort = Literal["int", "float", "bool", "array", "arrays", "layer", "optimizer", "other"]
VARIABLE = r"^[^\W\d]\w{0,80}(\.[^\W\d]\w{0,80}|\['\w{1,80}'\]){0,2}\Z"
Variable = Annotated[str, Meta(pattern=VARIABLE)]
MAX_HELD = 200

# A returned value: float64 numbers, or words for anything else ("None", "a dict", "'text'").
Value = Array | str
ABSENT = "a key that the dict lacks"

# A form says how results nest, and nothing of their shapes: a list or a dict of forms, or one of:
VALUE, SKIP, FIRST = "value", "skip", "first"

_compiled = lru_cache(maxsize=32)(compile)


class StoredFunction(Struct, frozen=True):
    """An author's function as source `text`, or else a built-in driver by its `name`."""

    name: str
    text: str = ""
    settings: dict[str, Any] = {}  # keyword arguments for a built-in driver

    @property
    def built_in(self) -> str:
        return self.name.rpartition(":")[2]  # keys of format 1 have a module before it

    def compiled(self, **names: Any) -> Callable[..., Any]:
        """The function that `text` defines, with `names` as its globals."""
        exec(_compiled(self.text, f"<{self.name}>", "exec"), names)
        function: Callable[..., Any] = names[self.name]
        return function


class Call(Struct, frozen=True, dict=True):
    args: bytes
    form: Any

    @cached_property
    def values(self) -> int:
        return sum(part != SKIP for part in leaves(self.form))


class Plan(Struct, frozen=True):
    """How to call a student's code. It holds no answers."""

    needs: tuple[str, ...]  # the student's objects, the one under test first
    calls: tuple[Call, ...]
    driver: StoredFunction | None
    arrays: Library
    float32: bool = False
    banned: tuple[str, ...] = ()
    preload: tuple[str, ...] = ()
    # For an object with keyword-only parameters: how many come before them, and their names.
    keywords: dict[str, tuple[int, tuple[str, ...]]] = {}
    id: str = ""


class Failure(Struct, frozen=True):
    kind: Text
    text: Text
    frames: Annotated[tuple[tuple[Text, int], ...], Meta(max_length=100)] = ()


class Run(Struct, frozen=True):
    """What a plan's calls returned: each value's shape or words, and all numbers in one buffer."""

    layouts: Annotated[tuple[tuple[Shape | Text, ...], ...], Meta(max_length=10_000)] = ()
    numbers: bytes = b""
    failures: dict[int, Failure] = {}
    misfits: dict[int, Text] = {}  # what came back, where it did not nest as the form says
    tables: dict[int, Table] = {}
    float32: bool = False
    printed: Text = ""
    forbidden: Text = ""

    def values(self) -> list[list[Value]]:
        """Each call's values. Raises ValueError if the layouts do not fit the numbers."""
        numbers, end = np.frombuffer(self.numbers), 0
        calls: list[list[Value]] = []
        for layout in self.layouts:
            calls.append([])
            for shape in layout:
                if isinstance(shape, str):
                    calls[-1].append(shape)
                else:
                    start, end = end, end + math.prod(shape)
                    calls[-1].append(numbers[start:end].reshape(shape))
        return calls


def run_of(calls: list[list[Value]], **rest: Any) -> Run:
    layouts = tuple(tuple(v if isinstance(v, str) else v.shape for v in call) for call in calls)
    numbers = b"".join(v.tobytes() for call in calls for v in call if not isinstance(v, str))
    return Run(layouts, numbers, **rest)


class Setting(Struct, frozen=True):
    """One honest way to call code."""

    float32: bool = False
    gpu: bool = False
    arrays: Arrays = "as in the stub"


class Attempt(Struct, frozen=True):
    """A run in one setting, with what it takes to choose between settings."""

    run: Run
    # How far each case got before it raised: the instruction reached in each nested call.
    progress: dict[int, Annotated[tuple[int, ...], Meta(max_length=100)]] = {}
    written_for: Library | None = None


class RunRequest(Struct, frozen=True, tag=True):
    plan: str
    program: bytes
    setting: Setting
    cases: tuple[int, ...] | None  # None for all


class Trial(Struct, frozen=True):
    """Runs edited versions of the code. Each is a marshalled tuple of its functions' new code."""

    setting: Setting
    cases: tuple[int, ...]
    versions: tuple[bytes, ...]
    max_lines: int = 0  # that a version may run, if an edit could make a loop endless
    observe: bool = False


class TrialRequest(Struct, frozen=True, tag=True):
    plan: str
    program: bytes
    trial: Trial


class Held(Struct, frozen=True):
    sort: Sort
    axes: int = 0


class LayerUse(Struct, frozen=True):
    parameters: int
    made: Spot | None
    called: Spot | None


class Observation(Struct, frozen=True):
    """What the student's code did in one case."""

    lines: Annotated[dict[Spot, int], Meta(max_length=10_000)] = {}  # how often each one ran
    # What each function's variables held at its end, by the function's first line.
    held: dict[Spot, Annotated[dict[Variable, Held], Meta(max_length=MAX_HELD)]] = {}
    layers: Annotated[tuple[LayerUse, ...], Meta(max_length=10_000)] = ()
    elements: Annotated[int, Meta(ge=0)] = 0  # of the arrays that it worked on


class Tried(Struct, frozen=True):
    runs: tuple[Run, ...]  # one for each version, or else:
    observations: tuple[Observation, ...] = ()  # one for each case


def map_leaves(change: Callable[[Any], Any], tree: Any) -> Any:
    """A copy of nested tuples, lists and dicts with `change` applied to everything else."""
    if isinstance(tree, dict):
        return {name: map_leaves(change, part) for name, part in tree.items()}
    if isinstance(tree, tuple):
        return tuple([map_leaves(change, part) for part in tree])
    if isinstance(tree, list):
        return [map_leaves(change, part) for part in tree]
    return change(tree)


def leaves(tree: Any) -> Iterator[Any]:
    if isinstance(tree, dict | tuple | list):
        for part in tree.values() if isinstance(tree, dict) else tree:
            yield from leaves(part)
    else:
        yield tree


_ARRAY, _TUPLE, _DTYPE = 1, 2, 3


def pack(tree: Any) -> bytes:
    """Arguments as bytes, keeping arrays, and tuples apart from lists."""
    return msgspec.msgpack.encode(_tagged(tree))


def unpack(packed: bytes) -> Any:
    return _decoder.decode(packed)


def _tagged(tree: Any) -> Any:
    if isinstance(tree, np.ndarray):
        return msgspec.msgpack.Ext(_ARRAY, pack([tree.dtype.str, [*tree.shape], tree.tobytes()]))
    if isinstance(tree, np.dtype):
        return msgspec.msgpack.Ext(_DTYPE, pack(tree.name))
    if isinstance(tree, tuple):
        return msgspec.msgpack.Ext(_TUPLE, pack(list(tree)))
    if isinstance(tree, list):
        return [_tagged(part) for part in tree]
    if isinstance(tree, dict):
        return {name: _tagged(part) for name, part in tree.items()}
    return tree


def _untagged(code: int, data: memoryview) -> Any:
    parts = _decoder.decode(data)
    if code == _TUPLE:
        return tuple(parts)
    if code == _DTYPE:
        return np.dtype(parts)
    dtype, shape, buffer = parts
    return np.frombuffer(buffer, dtype).reshape(shape)


_decoder = msgspec.msgpack.Decoder(ext_hook=_untagged)
