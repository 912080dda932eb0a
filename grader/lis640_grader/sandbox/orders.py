"""What the grader tells the warm process."""

import os
import socket
import struct
import tempfile

# On the control socket, which all lanes share. Each order is one packet with descriptors.
PREPARE, HIDE, SPAWN = b"prepare", b"hide", b"spawn"

# On a worker's own line. Both end the worker; EXPLAIN is answered with an ENDING.
END, EXPLAIN = b".", b"?"
ENDING = struct.Struct("<i?")  # exit code, and whether it was stopped for writing too much


def send_enclosed(control: socket.socket, order: bytes, content: bytes) -> None:
    """The content travels as a file without a name, so the sender never waits for the reader."""
    with tempfile.TemporaryFile() as file:  # conda's Python has no os.memfd_create
        file.write(content)
        file.seek(0)
        socket.send_fds(control, [order], [file.fileno()])


def enclosure(descriptor: int) -> bytes:
    with os.fdopen(descriptor, "rb") as file:
        return file.read()
