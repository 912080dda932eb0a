"""The grader's messages: orders to the warm process, and a worker's requests and replies."""

import os
import socket
import struct
import tempfile
import traceback
from collections.abc import Callable
from enum import IntEnum

from .contract import MB, Limits, crashed, ended, too_large

# On the control socket, which all lanes share. Each order is one packet with descriptors.
PREPARE, HIDE, SPAWN = b"prepare", b"hide", b"spawn"

# On a worker's own line. Both end the worker; EXPLAIN is answered with an ENDING.
END, EXPLAIN = b".", b"?"
ENDING = struct.Struct("<i?")  # exit code, and whether it was stopped for writing too much

# To and from a worker: a fixed header, then the payload.
MAX_REPLY = 64 * MB
REQUEST = struct.Struct("<QQQ")  # serial number, payload size, ceiling on the data segment
REPLY = struct.Struct("<QQB")  # the request's serial number, payload size, and a ReplyKind


class ReplyKind(IntEnum):
    REPLIED = 0
    OUT_OF_MEMORY = 1
    EXITED = 2
    RAISED = 3


def send_enclosed(control: socket.socket, order: bytes, content: bytes) -> None:
    """The content travels as a file without a name, so the sender never waits for the reader."""
    with tempfile.TemporaryFile() as file:  # conda's Python has no os.memfd_create
        file.write(content)
        file.seek(0)
        socket.send_fds(control, [order], [file.fileno()])


def enclosure(descriptor: int) -> bytes:
    with os.fdopen(descriptor, "rb") as file:
        return file.read()


def reply_to(serial: int, request: bytes, handle: Callable[[bytes], bytes]) -> bytes:
    """In the worker: the whole message that answers a request."""
    try:
        return pack_reply(serial, ReplyKind.REPLIED, handle(request))
    except MemoryError:
        return pack_reply(serial, ReplyKind.OUT_OF_MEMORY)
    except SystemExit:
        return pack_reply(serial, ReplyKind.EXITED)
    except BaseException:
        return pack_reply(serial, ReplyKind.RAISED, traceback.format_exc().encode(errors="replace"))


def pack_reply(serial: int, kind: ReplyKind, payload: bytes = b"") -> bytes:
    header = REPLY.pack(serial, len(payload), kind)
    return header if len(payload) > MAX_REPLY else header + payload


def read_reply(serial: int, read: Callable[[int], bytes], limits: Limits) -> bytes:
    """In the grader: the payload of a reply. `read` gives exactly so many bytes, or raises."""
    answered, size, kind = REPLY.unpack(read(REPLY.size))
    if answered != serial or kind > max(ReplyKind):
        raise crashed("wrote into the grader's own connection, so its result could not be read")
    if size > MAX_REPLY:
        raise crashed(f"returned more than {MAX_REPLY // MB} MB, far more than the answer needs")
    payload = read(size)
    if kind == ReplyKind.OUT_OF_MEMORY:
        raise too_large(limits)
    if kind == ReplyKind.EXITED:
        raise ended(0)
    if kind == ReplyKind.RAISED:
        trace = payload[-4000:].decode(errors="replace")
        raise crashed("broke the process that was running it", trace)
    return payload
