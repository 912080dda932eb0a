"""The messages between the grader and a worker: a fixed header, then the payload."""

import struct
import traceback
from collections.abc import Callable
from enum import IntEnum

from .contract import MB, Limits, crashed, ended, too_large

MAX_REPLY = 64 * MB
REQUEST = struct.Struct("<QQQ")  # serial number, payload size, ceiling on the data segment
REPLY = struct.Struct("<QQB")  # the request's serial number, payload size, outcome


class Outcome(IntEnum):
    REPLIED = 0
    OUT_OF_MEMORY = 1
    EXITED = 2
    RAISED = 3


def reply_to(serial: int, request: bytes, handle: Callable[[bytes], bytes]) -> bytes:
    """In the worker: the whole message that answers a request."""
    try:
        return pack_reply(serial, Outcome.REPLIED, handle(request))
    except MemoryError:
        return pack_reply(serial, Outcome.OUT_OF_MEMORY)
    except SystemExit:
        return pack_reply(serial, Outcome.EXITED)
    except BaseException:
        return pack_reply(serial, Outcome.RAISED, traceback.format_exc().encode(errors="replace"))


def pack_reply(serial: int, outcome: Outcome, payload: bytes = b"") -> bytes:
    header = REPLY.pack(serial, len(payload), outcome)
    return header if len(payload) > MAX_REPLY else header + payload


def read_reply(serial: int, read: Callable[[int], bytes], limits: Limits) -> bytes:
    """In the grader: the payload of a reply. `read` gives exactly so many bytes, or raises."""
    answered, size, outcome = REPLY.unpack(read(REPLY.size))
    if answered != serial or outcome > max(Outcome):
        raise crashed("wrote into the grader's own connection, so its result could not be read")
    if size > MAX_REPLY:
        raise crashed(f"returned more than {MAX_REPLY // MB} MB, far more than the answer needs")
    payload = read(size)
    if outcome == Outcome.OUT_OF_MEMORY:
        raise too_large(limits)
    if outcome == Outcome.EXITED:
        raise ended(0)
    if outcome == Outcome.RAISED:
        trace = payload[-4000:].decode(errors="replace")
        raise crashed("broke the process that was running it", trace)
    return payload
