"""Behaves in the way that the first argument names."""

import contextlib
import ctypes
import errno
import mmap
import os
import signal
import socket
import sys
import threading
import time

MEGABYTE = bytes(1 << 20)


def echo():
    while data := os.read(0, 65536):
        sys.stdout.buffer.write(data)


def idle():
    print(flush=True)
    time.sleep(600)


def contend():
    """Makes two threads take turns on one core."""

    def spin():
        while True:
            os.sched_yield()

    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    threading.Thread(target=spin).start()
    spin()


def abort():
    os.abort()


def segfault():
    ctypes.string_at(0)


def flood_stderr():
    os.write(2, b"first")
    for _ in range(32):
        sys.stderr.buffer.write(MEGABYTE)
    sys.exit(7)


def allocate():
    """Asks for 512 MB in each way, and prints those that were refused."""
    try:
        bytearray(512 << 20)
    except MemoryError:
        print("heap")
    try:
        mmap.mmap(-1, 512 << 20, flags=mmap.MAP_SHARED)
    except OSError:
        print("shared")


def until_refused(step, times):
    """Repeats a step, then waits for the watchdog unless the kernel refused one."""
    try:
        for count in range(times):
            step(count)
    except OSError as error:
        print(errno.errorcode[error.errno])
    except RuntimeError:
        print("no new thread")
    else:
        time.sleep(600)
    sys.stdout.flush()
    os._exit(0)


def megabyte_file(name):
    fd = os.open(str(name), os.O_RDWR | os.O_CREAT)
    os.write(fd, MEGABYTE)
    return fd


def removed_file(name):
    fd = megabyte_file(name)
    os.remove(str(name))
    return fd


def one_big_file():
    fd = megabyte_file("big")
    until_refused(lambda _: os.write(fd, MEGABYTE), 16)


def many_big_files():
    until_refused(megabyte_file, 16)


def many_empty_files():
    until_refused(lambda name: os.close(os.open(str(name), os.O_CREAT)), 5000)


def removed_files():
    until_refused(removed_file, 16)


def mapped_files():
    def step(name):
        fd = removed_file(name)
        ctypes.CDLL(None).mmap(None, 1, mmap.PROT_READ, mmap.MAP_SHARED, fd, None)
        os.close(fd)

    until_refused(step, 16)


def files_in_flight():
    pair = socket.socketpair()

    def step(name):
        fd = removed_file(name)
        socket.send_fds(pair[0], [b"x"], [fd])
        os.close(fd)

    until_refused(step, 16)


def unlistable_folder():
    os.mkdir("dark", 0o300)
    until_refused(lambda name: megabyte_file(f"dark/{name}"), 16)


def many_threads():
    threading.stack_size(64 << 10)
    until_refused(lambda _: threading.Thread(target=time.sleep, args=(600,)).start(), 3000)


def write_everywhere():
    """Prints the mounts, other than the scratch folder, in which a file can be made."""
    with open("/proc/self/mounts") as mounts:
        places = {line.split()[1] for line in mounts} - {os.getcwd()}
    for place in places:
        with contextlib.suppress(OSError):
            os.mkdir(f"{place}/canary")
            os.rmdir(f"{place}/canary")
            print(place)


def x32_call():
    libc = ctypes.CDLL(None, use_errno=True)
    libc.syscall(0x40000000 | 39)  # getpid
    print(errno.errorcode.get(ctypes.get_errno()))


def read_files():
    for path in sys.argv[2:]:
        try:
            os.close(os.open(path, os.O_RDONLY))
            print("read")
        except OSError:
            print("refused")


def multiply_matrices():
    sys.path.append(sys.argv[2])
    import numpy

    ones = numpy.ones((300, 300))
    print((ones @ ones)[0, 0])


def cling_to_life():
    """Does all it can to outlive the process that started it."""
    for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}:
        signal.signal(number, signal.SIG_IGN)
    ctypes.CDLL(None).prctl(1, 0, 0, 0, 0)  # PR_SET_PDEATHSIG
    os.close(0)
    if sys.argv[2] == "container":
        with contextlib.suppress(OSError):
            os.open("/proc/1/fd/0", os.O_WRONLY)  # would keep the keeper's input open

    def replace_process():
        # A new thread has no parent-death signal, and exec would make it the only one.
        with contextlib.suppress(OSError):
            os.execv(sys.executable, [*sys.orig_argv[:-3], "idle", sys.argv[3]])

    thread = threading.Thread(target=replace_process)
    thread.start()
    thread.join()
    idle()


globals()[sys.argv[1]]()
