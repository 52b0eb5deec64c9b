"""Does what honest code may do in a sandbox, and checks the state it starts in."""

import asyncio
import ctypes
import mmap
import os
import resource
import signal
import socket
import sys
import tempfile
import threading
from pathlib import Path

granted = Path(sys.argv[1])
assert (granted / "readable").read_text() == "canary"
assert (granted / "project/neighbour.py").read_text() == "canary"
assert "neighbour.py" in os.listdir(granted / "project")

assert os.getcwd() == os.environ["HOME"] == os.environ["TMPDIR"]
assert os.listdir() == []
assert os.environ["GIVEN"] == "a b=c"
# Python sets LC_CTYPE itself, and an image has a PATH.
names = set(os.environ) - {"LC_CTYPE", "PATH"}
assert names == {"GIVEN", "HOME", "TMPDIR", "MALLOC_ARENA_MAX"}, names

os.mkdir("folder")
Path("folder/old").write_text("text")
os.rename("folder/old", "folder/new")
Path("folder/new").write_text("shorter")
with tempfile.TemporaryFile() as file:
    file.write(b"text")
    file.truncate(1)

Path("/dev/null").write_text("text")
for device in ("/dev/zero", "/dev/urandom"):
    with open(device, "rb") as file:
        assert len(file.read(4)) == 4

barrier = threading.Barrier(33)
for _ in range(32):
    threading.Thread(target=lambda: (bytearray(4096), barrier.wait())).start()
barrier.wait()

left, right = socket.socketpair()
left.send(b"x")
assert right.recv(1) == b"x"
assert asyncio.run(asyncio.to_thread(abs, -1)) == 1

signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR1})
signal.raise_signal(signal.SIGUSR1)
signal.sigwait({signal.SIGUSR1})
signal.signal(signal.SIGALRM, lambda *_: None)
signal.setitimer(signal.ITIMER_REAL, 0.001)

capabilities = (ctypes.c_uint32 * 6)()
header = (ctypes.c_uint32 * 2)(0x20080522, 0)
assert ctypes.CDLL(None).capget(header, capabilities) == 0
assert not any(capabilities), list(capabilities)
assert resource.getrlimit(resource.RLIMIT_CORE)[1] <= 1

assert len(bytearray(16 << 20)) == len(mmap.mmap(-1, 16 << 20))
print("ok")
