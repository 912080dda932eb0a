"""Data that travels to students and to grading machines, with its version in front."""

from typing import TypeVar

import msgspec

from lis640_grader.errors import InputError, refuse_newer

T = TypeVar("T")
FORMAT = 1


def encode_stored(value: object) -> bytes:
    return msgspec.msgpack.encode((_format(), value))


def decode_stored(data: bytes, shape: type[T], what: str) -> T:
    """`what` names the data at the start of a sentence."""
    try:
        format, value = msgspec.msgpack.decode(data, type=tuple[tuple[int, int], msgspec.Raw])
        for theirs, ours in zip(format, _format(), strict=True):
            refuse_newer(what, theirs, ours)
        return msgspec.msgpack.decode(value, type=shape)
    except msgspec.DecodeError as error:
        raise InputError(f"{what} is damaged: {error}.") from error


def _format() -> tuple[int, int]:
    from lis640_grader import key

    return FORMAT, key.FORMAT
