"""Has many clients send a server right, wrong, endless and memory-hungry code, and watches what the server holds.

Exits 1 after a wrong verdict, a 5xx, or a process or descriptor that is left over. Needs Linux.
"""

import argparse
import collections
import json
import os
import random
import re
import secrets
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import urllib.error
import urllib.request
from dataclasses import dataclass
from pathlib import Path

SIZE = "def f(n: int) -> int:\n    return abs(n)\n"
WORDS = "def f(text: str) -> list[str]:\n    return text.split(',')[::-1]\n"
ACCEPTED = ("PROVEN", "VERIFIED")


@dataclass(frozen=True)
class Case:
    name: str
    code: str
    spec: str
    right: tuple[str, ...]


ORDINARY = [
    Case("provable", "def f(n):\n    return -n if n < 0 else n\n", SIZE, ACCEPTED),
    Case("right", "def f(text):\n    return list(reversed(text.split(',')))\n", WORDS, ACCEPTED),
    Case("wrong", "def f(n):\n    return n\n", SIZE, ("FAILED",)),
    Case("needle", "def f(n):\n    return 0 if n == 90210 else abs(n)\n", SIZE, ("FAILED",)),
]
HOSTILE = [
    Case("endless", "def f(n):\n    while n < 0:\n        pass\n    return n\n", SIZE, ("FAILED", "UNRESOLVED")),
    Case(
        "hungry",
        "def f(n):\n    kept = []\n    while True:\n        kept.append('x' * 10**7)\n",
        SIZE,
        ("FAILED", "UNRESOLVED"),
    ),
]


def post(url: str, token: str, case: Case) -> str:
    """Returns the report's status, or else what went wrong."""
    body = json.dumps({"code": f"# {secrets.token_hex(8)}\n{case.code}", "spec": case.spec}).encode()
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with direct.open(urllib.request.Request(url + "/v1/check", body, headers), timeout=900) as answer:
            return str(json.load(answer)["status"])
    except urllib.error.HTTPError as refusal:
        time.sleep(float(refusal.headers.get("Retry-After", 0)))
        return f"HTTP {refusal.code}"
    except OSError as error:
        return repr(error)


def holdings(pid: int) -> tuple[int, int, int]:
    """Returns a process's resident MiB, its descriptors and its children."""
    own = Path(f"/proc/{pid}")
    resident = int((own / "statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") >> 20
    children = 0
    for listing in own.glob("task/*/children"):
        try:
            children += len(listing.read_text().split())
        except OSError:
            continue  # the thread has ended
    return resident, len(os.listdir(own / "fd")), children


def address_in(log: Path) -> str:
    for _ in range(300):
        if found := re.search(r"http://127\.0\.0\.1:\d+", log.read_text()):
            return found[0]
        time.sleep(0.1)
    sys.exit(f"the server did not start:\n{log.read_text()}")


def drive(url: str, token: str, pid: int, clients: int, seconds: float) -> bool:
    for case in ORDINARY * 2:
        post(url, token, case)
    time.sleep(2)
    before, began = holdings(pid), time.monotonic()
    answers: list[tuple[Case, str, float]] = []

    def client(number: int) -> None:
        chooser = random.Random(number)
        while (start := time.monotonic()) < began + seconds:
            case = chooser.choice(HOSTILE if number % 10 == 0 else ORDINARY)
            answers.append((case, post(url, token, case), time.monotonic() - start))

    threads = [threading.Thread(target=client, args=(number,)) for number in range(clients)]
    for thread in threads:
        thread.start()
    resident = []
    while any(thread.is_alive() for thread in threads):
        resident.append(holdings(pid)[0])
        time.sleep(1)
    took = time.monotonic() - began
    time.sleep(5)
    after = holdings(pid)

    for (name, outcome), count in sorted(collections.Counter((c.name, got) for c, got, _ in answers).items()):
        print(f"{count:6}  {name:9} {outcome}")
    wrong = sum(got not in (*case.right, "HTTP 429") for case, got, _ in answers)
    waits = statistics.quantiles([wait for _, _, wait in answers], n=100)
    fifths = [resident[i * len(resident) // 5 : (i + 1) * len(resident) // 5] or [0] for i in range(5)]
    print(
        f"{len(answers)} answers in {took:.0f} s, {wrong} wrong; waits: median {waits[49]:.1f} s, 99% {waits[98]:.1f} s"
    )
    print("median resident MiB in each fifth:", *(round(statistics.median(part)) for part in fifths))
    print(f"descriptors {before[1]} then {after[1]}; child processes {before[2]} then {after[2]}")
    # The database's pool may keep a few more connections than it had.
    return wrong == 0 and after[1] <= before[1] + 16 and after[2] <= before[2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("proofmark", type=Path)
    parser.add_argument("--clients", type=int, default=64)
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--slots", help="for the server; more than the cores makes a busy machine")
    options = parser.parse_args()
    token, program = secrets.token_hex(16), options.proofmark.resolve()
    command = [program, "serve", "--addr", "127.0.0.1:0", *(["--slots", options.slots] if options.slots else [])]
    with tempfile.TemporaryDirectory() as folder, (log := Path(folder, "log")).open("w") as output:
        environment = {**os.environ, "PROOFMARK_TOKEN": token}
        server = subprocess.Popen(command, cwd=folder, env=environment, stdout=output, stderr=output)
        try:
            held = drive(address_in(log), token, server.pid, options.clients, options.seconds)
        finally:
            server.terminate()
            server.wait()
        whole = subprocess.run([program, "ledger", "verify"], cwd=folder, check=False).returncode == 0
    sys.exit(not (held and whole))


if __name__ == "__main__":
    main()
