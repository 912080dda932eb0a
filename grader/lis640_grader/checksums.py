"""Checksums for stored bytes: damaged numbers still decode, and would give wrong marks."""

import hashlib

_SIZE = hashlib.sha256().digest_size


class ChecksumError(ValueError):
    pass


def with_checksum(content: bytes) -> bytes:
    return hashlib.sha256(content).digest() + content


def verified(stored: bytes) -> bytes:
    """The content that `with_checksum` was given."""
    checksum, content = stored[:_SIZE], stored[_SIZE:]
    if hashlib.sha256(content).digest() != checksum:
        raise ChecksumError("its checksum does not match")
    return content
