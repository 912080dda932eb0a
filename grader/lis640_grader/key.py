"""A key: everything needed to judge one exercise at one seed, as plain data."""

import hashlib

import msgspec
from msgspec import Struct

from .checksums import ChecksumError, verified, with_checksum
from .errors import InputError, refuse_newer
from .sandbox import Limits
from .wire import Plan, Run, Shape, StoredFunction

FORMAT = 4
_FIRST_WITH_CHECKSUM = 3
FLOOR = 0.02


class KeyCase(Struct, frozen=True):
    label: str
    outputs: tuple[str, ...]  # the names of its judged values
    effortless: tuple[bool, ...]  # which of them zeros, or an input handed back, get right
    size: int
    hidden: bytes = b""
    edge: bool = False


class KeyMistake(Struct, frozen=True):
    """A declared mistake, known by its `run`, or else by failing only on the cases of a `trait`."""

    id: str
    hint: str
    run: Run | None = None
    trait: str = ""


class GradientCheck(Struct, frozen=True):
    """Tells whether gradients fit the student's own forward pass.

    For each case and gradient, `probe` calls the forward a step each way along a direction.
    """

    forward: str
    probe: Plan
    step: float
    upstreams: tuple[bytes, ...]
    directions: tuple[bytes, ...]


class Measure(Struct, frozen=True):
    function: StoredFunction
    margins: dict[str, float]
    shapes: tuple[Shape | str, ...]  # of each case's first value, before measuring


class Key(Struct, frozen=True):
    name: str
    points: float
    plan: Plan
    parameters: tuple[str, ...]
    calling: str  # how the code is called, with {} for the arguments
    cases: tuple[KeyCase, ...]
    accepted: tuple[Run, ...]  # the reference's, then each variant's
    tolerance: float
    mistakes: tuple[KeyMistake, ...] = ()
    traits: dict[str, tuple[int, ...]] = {}
    gradient: GradientCheck | None = None
    measure: Measure | None = None
    rubric: StoredFunction | None = None
    limits: Limits | None = None
    floors: dict[str, float] = {}  # of the outputs that never reach FLOOR
    # For each way to replay the public outputs, the (case, position) of what it gets right.
    replayed: tuple[tuple[tuple[int, int], ...], ...] = ()
    weights: dict[str, float] = {}  # of returned values
    prices: dict[str, float] = {}  # what a value earns that has this mistake
    alone: Plan | None = None  # calls a backward pass with the reference's cache
    format: int = FORMAT

    @property
    def plans(self) -> list[Plan]:
        probe = self.gradient.probe if self.gradient else None
        return [plan for plan in (self.plan, self.alone, probe) if plan]

    @property
    def is_one_result(self) -> bool:
        """Whether its values are properties of one thing: of random numbers, or of a network."""
        return bool(self.measure or self.accepted[0].tables)

    def floor(self, output: str) -> float:
        """The size below which its numbers are all allowed the same error."""
        return self.floors.get(output, FLOOR)

    @property
    def version(self) -> str:
        """Changes whenever a verdict or its feedback could."""
        return hashlib.sha256(msgspec.msgpack.encode(self)).hexdigest()[:16]


class _Stored(Struct):
    format: int
    content: bytes = b""


def encode_key(key: Key) -> bytes:
    return msgspec.msgpack.encode(_Stored(FORMAT, with_checksum(msgspec.msgpack.encode(key))))


def decode_key(encoded: bytes) -> Key:
    try:
        stored = msgspec.msgpack.decode(encoded, type=_Stored)
        refuse_newer("This key", stored.format, FORMAT)
        content = verified(stored.content) if stored.format >= _FIRST_WITH_CHECKSUM else encoded
        return msgspec.msgpack.decode(content, type=Key)
    except (msgspec.DecodeError, UnicodeDecodeError, ChecksumError) as error:
        raise InputError(
            f"An exercise's key is damaged: {error}. Restore the file that holds it, such as an "
            "exam's instructor/exam.json, from a copy."
        ) from error
