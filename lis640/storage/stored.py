"""Stored data: its format version, its checksum, and digests that tell whether it has changed."""

import hashlib
from pathlib import Path
from typing import TypeVar

import msgspec

from lis640.storage.files import write_atomically
from lis640_grader.checksums import ChecksumError, verified, with_checksum
from lis640_grader.errors import InputError, refuse_newer

T = TypeVar("T")
FORMAT = 2
_FIRST_WITH_CHECKSUM = 2


class _Header(msgspec.Struct):
    format: int = 1


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def digest_of(*values: object) -> str:
    """A short one, of anything that JSON can hold."""
    return digest(msgspec.json.encode(values))[:16]


def json_format(content: bytes, what: object, newest: int) -> int:
    """The `format` that a JSON object states. One newer than `newest` is refused."""
    format = msgspec.json.decode(content, type=_Header).format
    refuse_newer(what, format, newest)
    return format


def write_cached(path: Path, content: bytes) -> None:
    write_atomically(path, with_checksum(content))


def read_cached(path: Path) -> bytes | None:
    """What `write_cached` wrote, or None if it is missing or damaged and must be made again."""
    try:
        return verified(path.read_bytes())
    except (OSError, ChecksumError):
        return None


def encode_stored(value: object) -> bytes:
    """For kits and bundles, which hold keys: the versions of both go in front."""
    return msgspec.msgpack.encode((_format(), with_checksum(msgspec.msgpack.encode(value))))


def decode_stored(data: bytes, shape: type[T], what: str) -> T:
    """`what` names the data at the start of a sentence."""
    try:
        format, value = msgspec.msgpack.decode(data, type=tuple[tuple[int, int], msgspec.Raw])
        for theirs, ours in zip(format, _format(), strict=True):
            refuse_newer(what, theirs, ours)
        if format[0] < _FIRST_WITH_CHECKSUM:
            return msgspec.msgpack.decode(value, type=shape)
        content = verified(msgspec.msgpack.decode(value, type=bytes))
        return msgspec.msgpack.decode(content, type=shape)
    except (msgspec.DecodeError, UnicodeDecodeError, ChecksumError) as error:
        raise InputError(f"{what} is damaged: {error}. Replace it with a fresh copy.") from error


def _format() -> tuple[int, int]:
    from lis640_grader import key

    return FORMAT, key.FORMAT
