"""Opens a tar, gzipped or not, so that its members can be read in any order and by any thread."""

import gzip
import io
import tarfile
import tempfile
import threading
import weakref
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

GZIP = b"\x1f\x8b"
CHUNK = 2**20
MAX_HEADER = 2**16  # of one entry. tarfile reads as much as a header claims to have.


@dataclass
class Allowance:
    """How many more bytes may be unpacked. A gzip must be unpacked whole, even to list it."""

    left: int


class Overdrawn(Exception):
    pass


def is_tar(start: bytes) -> bool:
    return start.startswith(GZIP) or start[257:262] == b"ustar"


class Tar:
    """Takes over the file. A gzipped one is unpacked into a temporary file that has no name."""

    def __init__(self, file: IO[bytes], allowance: Allowance) -> None:
        self._lock, self._file = threading.Lock(), file
        is_packed = file.read(2) == GZIP
        file.seek(0)
        if is_packed:
            self._file = tempfile.SpooledTemporaryFile(CHUNK)  # noqa: SIM115 (closed with self)
        weakref.finalize(self, self._file.close)
        if is_packed:
            with file, gzip.open(file) as stream:
                while allowance.left >= 0 and (chunk := stream.read(CHUNK)):
                    allowance.left -= self._file.write(chunk)
            if allowance.left < 0:
                raise Overdrawn

    def entries(self) -> Iterator[tarfile.TarInfo]:
        self._file.seek(0)
        headers = _Headers(self._file)
        with tarfile.TarFile(fileobj=headers, errors="backslashreplace") as archive:
            for entry in archive:
                headers.left = MAX_HEADER
                entry.pax_headers = archive.pax_headers = {}  # or each would keep a copy of all
                yield entry

    def read(self, entry: tarfile.TarInfo) -> bytes:
        with self._lock:
            self._file.seek(entry.offset_data)
            return self._file.read(max(entry.size, 0))


class _Headers(io.RawIOBase):
    """The file as tarfile sees it, which only ever needs to read headers."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self.left = file, MAX_HEADER

    def read(self, size: int = -1) -> bytes:
        self.left -= size
        if size < 0 or self.left < 0:
            raise tarfile.ReadError("a header is too long")
        return self._file.read(size)

    def seek(self, offset: int, whence: int = 0) -> int:
        return self._file.seek(offset, whence)
