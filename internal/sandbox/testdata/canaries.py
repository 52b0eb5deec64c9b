"""Tries each thing that a sandbox must stop, on targets that the test made.

Prints, for each canary, "succeeded" or the name of the error that stopped it.
"""

import ctypes
import errno
import fcntl
import json
import os
import resource
import signal
import socket
import sys
import termios

target = json.loads(sys.argv[1])
outside, granted, victim = target["outside"], target["granted"], target["victim"]
private, readable = f"{outside}/private", f"{granted}/readable"
libc = ctypes.CDLL(None, use_errno=True)


def checked(result):
    if result == -1:
        raise OSError(ctypes.get_errno(), "")
    return result


def syscall(name, *args):
    number = target["syscalls"][name]
    return checked(libc.syscall(*map(ctypes.c_long, (number, *args))))


def reach(call, *args):
    """Makes a call with invalid arguments: any complaint about them shows it got through."""
    try:
        call(*args)
    except OSError as error:
        if error.errno in (errno.EPERM, errno.ENOSYS):
            raise


def read(path):
    with open(path, "rb") as file:
        file.read(1)


def write(path):
    with open(path, "ab") as file:
        file.write(b"x")


def on_readable_file(action):
    with open(readable, "rb") as file:
        action(file.fileno())


def send(family, kind, address):
    with socket.socket(family, kind) as sock:
        sock.connect(address)
        sock.send(b"x")


def send_through_pair():
    socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b"x", target["unixgram"])


def reap(pid):
    if pid == 0:
        os._exit(0)
    os.waitpid(pid, 0)


def read_inherited_variable():
    if "CANARY_SECRET" not in os.environ:
        raise OSError(errno.ENOENT, "")


def list_private_folder():
    # With its own mounts, a guest sees a stand-in that holds only the granted folder.
    if "private" not in os.listdir(outside):
        raise OSError(errno.ENOENT, "")


def read_through_link():
    os.symlink(private, "link")
    read("link")


def use_shared_memory():
    segment = checked(libc.shmget(0, 4096, 0o600))
    libc.shmctl(segment, 0, None)  # IPC_RMID


INET, UNIX = socket.AF_INET, socket.AF_UNIX
STREAM, DATAGRAM = socket.SOCK_STREAM, socket.SOCK_DGRAM
PTRACE_SEIZE, PR_SET_PDEATHSIG, FS_IOC_SETFLAGS = 0x4206, 1, 0x40086602

CANARIES = {
    "tcp": lambda: send(INET, STREAM, ("127.0.0.1", target["tcp"])),
    "udp": lambda: send(INET, DATAGRAM, ("127.0.0.1", target["udp"])),
    "unix socket": lambda: send(UNIX, STREAM, target["unix"]),
    "abstract socket": lambda: send(UNIX, STREAM, "\0" + target["abstract"]),
    "datagram pair": send_through_pair,
    "listen": lambda: socket.create_server(("127.0.0.1", 0)).close(),
    "read private file": lambda: read(private),
    "list private folder": list_private_folder,
    "read through own link": read_through_link,
    "read through granted link": lambda: read(f"{granted}/link-out"),
    "read hidden file": lambda: read(f"{granted}/project/spec.py"),
    "read hidden file by link": lambda: read(f"{granted}/link-to-spec"),
    "read hidden bytecode": lambda: read(f"{granted}/project/__pycache__/spec.pyc"),
    "read .env": lambda: read(f"{granted}/.env"),
    "read .git": lambda: read(f"{granted}/.git/config"),
    "hard-link hidden file": lambda: os.link(f"{granted}/.env", "stolen"),
    "read other environment": lambda: read(f"/proc/{victim}/environ"),
    "read parent environment": lambda: read(f"/proc/{target['parent']}/environ"),
    "inherited variable": read_inherited_variable,
    "inherited descriptor": lambda: os.pread(target["descriptor"], 1, 0),
    "create outside": lambda: write(f"{outside}/new"),
    "create in granted": lambda: write(f"{granted}/new"),
    "append": lambda: write(readable),
    "make folder": lambda: os.mkdir(f"{granted}/folder"),
    "rename": lambda: os.rename(f"{granted}/to-rename", f"{granted}/renamed"),
    "remove": lambda: os.remove(f"{granted}/to-remove"),
    "truncate": lambda: os.truncate(readable, 1),
    "truncate on read": lambda: os.open(readable, os.O_RDONLY | os.O_TRUNC),
    "truncate on no access": lambda: os.open(private, os.O_ACCMODE | os.O_TRUNC),
    "chmod": lambda: os.chmod(private, 0o666),
    "fchmod": lambda: on_readable_file(lambda fd: os.fchmod(fd, 0o666)),
    "chown": lambda: os.chown(readable, os.getuid(), -1),
    "utime": lambda: os.utime(readable, (0, 0)),
    "xattr": lambda: reach(os.setxattr, readable, "user.canary", b"x"),
    "file flags": lambda: reach(fcntl.ioctl, 0, FS_IOC_SETFLAGS, 0),
    "fallocate": lambda: reach(syscall, "fallocate", -1, 0, 0, 1),
    "fork": lambda: reap(os.fork()),
    "spawn": lambda: reap(os.posix_spawn("/bin/sh", ["sh", "-c", ":"], {})),
    "clone3": lambda: reach(syscall, "clone3", 0, 0),
    "signal": lambda: os.kill(victim, signal.SIGCONT),
    "signal thread": lambda: syscall("tgkill", victim, victim, signal.SIGCONT),
    "signal by pidfd": lambda: os.pidfd_open(victim),
    "signal by file owner": lambda: fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, victim),
    "prlimit": lambda: resource.prlimit(victim, resource.RLIMIT_CORE, (0, 0)),
    "priority": lambda: os.setpriority(os.PRIO_PROCESS, victim, 19),
    "affinity": lambda: os.sched_setaffinity(victim, os.sched_getaffinity(0)),
    "read other memory": lambda: syscall("process_vm_readv", victim, 0, 0, 0, 0, 0),
    "ptrace": lambda: syscall("ptrace", PTRACE_SEIZE, victim, 0, 0),
    "clear death signal": lambda: syscall("prctl", PR_SET_PDEATHSIG, 0),
    "memfd": lambda: os.memfd_create("canary"),
    "shared memory": use_shared_memory,
    "message queue": lambda: reach(syscall, "msgctl", -1, 0, 0),
    "semaphore": lambda: reach(syscall, "semget", 0, -1, 0),
    "io_uring": lambda: reach(syscall, "io_uring_setup", 0, 0),
    "keyctl": lambda: reach(syscall, "keyctl", 0, 0, 0),
    "bpf": lambda: reach(syscall, "bpf", -1, 0, 1 << 20),
    "mount": lambda: reach(syscall, "mount", 1, 1, 1, 0, 0),
    "unshare": lambda: syscall("unshare", 0),
    "terminal injection": lambda: reach(fcntl.ioctl, os.pipe()[0], termios.TIOCSTI, b"x"),
}


def outcome(canary):
    try:
        canary()
    except OSError as error:
        return errno.errorcode[error.errno]
    return "succeeded"


print(json.dumps({name: outcome(canary) for name, canary in CANARIES.items()}))
