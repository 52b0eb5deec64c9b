"""Messages to and from proofmark: four bytes of length, then a value in marshal's version 2."""

from __future__ import annotations

import sys
from marshal import dumps, loads
from posix import O_RDWR, _exit, dup, dup2, read, write
from posix import open as open_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any

# What follows a reply: more of it, nothing, or proofmark's answer to it.
MORE, DONE, ASK = range(3)

_incoming, _outgoing = dup(0), dup(1)


def _read_exactly(size: int) -> bytes:
    parts = []
    while size:
        part = read(_incoming, size)
        if not part:
            _exit(0)
        parts.append(part)
        size -= len(part)
    return b"".join(parts)


def receive() -> Any:
    return loads(_read_exactly(int.from_bytes(_read_exactly(4), "little")))


def send(state: int, records: list[Any]) -> None:
    body = dumps((state, records), 2)
    unsent = memoryview(len(body).to_bytes(4, "little") + body)
    while unsent:
        unsent = unsent[write(_outgoing, unsent) :]


def discard_output() -> None:
    """Output is not behaviour. Until now, stderr has been there to explain a worker that cannot start."""
    null = open_file("/dev/null", O_RDWR)
    for descriptor in range(3):
        dup2(null, descriptor)


def serve(first_role: str, load_role: Callable[[str], ModuleType]) -> None:
    """Answers each request with the function of that name in its role."""
    role = load_role(first_role)
    discard_output()
    sys.argv[:] = ["proofmark"]
    send(DONE, [])
    while True:
        request = receive()
        try:
            if "role" in request:
                role = load_role(request["role"])
            records = role.OPERATIONS[request["op"]](request)
        except Exception as error:
            records = [{"broken": f"{type(error).__name__}: {error}"[:300]}]
        send(DONE, records)
