"""Run rapid (Go) and fast-check (JavaScript) beside proofmark on files of tasks, and count the bugs that each finds.

Both tools compare a task's buggy solution with its canonical one, where that returns, and get the same
time to search. Compiling, reading types and starting up are outside that time for both, and inside the CPU
that is reported. The rivals spend half of it on small numbers and ASCII, and half on their whole ranges.
They run the tasks' code with no sandbox, so give this only tasks that you trust.
"""

import argparse
import ast
import gzip
import itertools
import json
import os
import re
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from contest import adopt_orphans, children_cpu, print_table, wait_for_orphans

HERE = Path(__file__).resolve().parent
RIVALS = {"go": "rapid", "js": "fast-check"}
GO_MEMORY = 4 << 30
JS_TYPES = {"int": "number", "float": "number", "str": "string", "bool": "boolean", "None": "null"}

Type = list[Any]  # a form, then its parts
Command = Sequence[str | Path]


@dataclass(frozen=True)
class Task:
    language: str
    name: str
    function: str
    canonical: str
    buggy: str
    types: list[Type]  # only for JavaScript


@dataclass(frozen=True)
class Run:
    found: bool
    cpu: float


def read_lines(path: Path) -> list[dict[str, Any]]:
    content = path.read_bytes()
    lines = (gzip.decompress(content) if path.suffix == ".gz" else content).splitlines()
    return [json.loads(line) for line in lines if line.strip()]


def type_of(node: ast.expr | None) -> Type:
    if isinstance(node, ast.BinOp):
        return ["union", type_of(node.left), type_of(node.right)]
    if isinstance(node, ast.Subscript) and ast.unparse(node.value) == "list":
        return ["list", type_of(node.slice)]
    if node is None or ast.unparse(node) not in JS_TYPES:
        sys.exit(f"a signature may have only lists and unions of {', '.join(JS_TYPES)}")
    return [ast.unparse(node)]


def read_tasks(language: str, path: Path, signatures: Path | None) -> list[Task]:
    headers = {task["id"]: task["signature"] for task in read_lines(signatures)} if signatures else {}
    # No cache may hold this code from an earlier run. A comment would not change what Go compiles it to.
    novelty = f"\nvar unused{time.time_ns()} = 0\n"
    tasks = []
    for task in read_lines(path):
        types = []
        if language == "js":
            header = task.get("signature") or headers.get(task["id"]) or sys.exit("name Python tasks with --signatures")
            nodes = ast.walk(ast.parse(header.rstrip(": ") + ": ..."))
            types = [type_of(node.annotation) for node in nodes if isinstance(node, ast.arg)]
        function = task["entry_point"]
        canonical, buggy = task["canonical"] + novelty, task["buggy"] + novelty
        tasks.append(Task(language, f"{task['id']}_{function}", function, canonical, buggy, types))
    return tasks


def jsdoc(form: str, *parts: Type) -> str:
    inner = [jsdoc(*part) for part in parts]
    return f"{inner[0]}[]" if form == "list" else f"({' | '.join(inner)})" if parts else JS_TYPES[form]


def js_test(form: str, *parts: Type) -> str:
    """Return an expression that is false of v if a number in it should be whole, and is not."""
    inner = [js_test(*part) for part in parts]
    if parts:
        return f"Array.isArray(v) && v.every((v) => {inner[0]})" if form == "list" else " || ".join(inner)
    special = {"int": "Number.isSafeInteger(v) && !Object.is(v, -0)", "None": "v === null"}
    return special.get(form, f'typeof v === "{JS_TYPES[form]}"')


def typed_wrapper(task: Task) -> str:
    """Return the reference that `proofmark bench` makes of a JavaScript task."""
    named = {f"p{number}": each for number, each in enumerate(task.types, 1)}
    lines = ['const canonical = require("./canonical.js");', "/**"]
    lines += [f" * @param {{{jsdoc(*each)}}} {name}" for name, each in named.items()]
    lines += [" */", f"function {task.function}({', '.join(named)}) {{"]
    lines += [
        f'  if (!((v) => {js_test(*each)})({name})) throw new RangeError("outside the domain");'
        for name, each in named.items()
        if "'int'" in repr(each)
    ]
    lines += [f"  return canonical.{task.function}({', '.join(named)});", "}"]
    return "\n".join([*lines, f"module.exports = {{ {task.function} }};", ""])


def write(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True, parents=True)
        (folder / name).write_text(text, encoding="utf-8")


def execute(command: Command, folder: Path, **options: Any) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
        **options,
    )


def has_found(done: subprocess.CompletedProcess[str]) -> bool:
    """A rival that did not even start must not pass for one that found nothing."""
    if "searching" not in done.stdout:
        sys.exit(f"{done.args[0]} did not begin its search:\n{done.stdout}{done.stderr}")
    return "found: " in done.stdout


def limit_memory() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (GO_MEMORY, GO_MEMORY))


@dataclass(frozen=True)
class Contest:
    binary: Path
    fast_check: Path
    seconds: float
    seed: int

    def proofmark(self, task: Task, folder: Path) -> bool:
        candidate, spec = f"candidate.{task.language}", f"spec.{task.language}"
        write(folder, {candidate: task.buggy, spec: task.canonical})
        if task.language == "js":
            write(folder, {spec: typed_wrapper(task), "canonical.js": task.canonical})
        comparison = ["--partial", "--ignore-mutation", "--abs-tol", "1e-6"]
        limits = ["--budget", f"{self.seconds}s", "--thorough", "--seed", str(self.seed)]
        done = execute(
            [self.binary, "check", candidate, "--spec", spec, "--json", "--no-ledger", *comparison, *limits], folder
        )
        report = json.loads(done.stdout)
        if "error" in report:
            sys.exit(f"proofmark gave no verdict on {task.name}: {report['error']}")
        return any(claim["subject"] == task.function and claim["status"] == "FAILED" for claim in report["claims"])

    def search(self, attempt: Callable[[bool, int, float], bool]) -> bool:
        """Give each half of the time to one range of inputs. A process that ends early is followed by another seed."""
        seeds = itertools.count(1000 * self.seed + 1)
        for small in (True, False):
            deadline = time.monotonic() + self.seconds / 2
            while (left := deadline - time.monotonic()) > 0:
                if attempt(small, next(seeds), left):
                    return True
        return False

    def rapid(self, task: Task, folder: Path) -> bool:
        test = (HERE / "rapid_check.go.tmpl").read_text(encoding="utf-8").replace("FUNCTION", task.function)
        module = re.sub(r"^module .*", "module task", (HERE.parent / "go.mod").read_text(encoding="utf-8"))
        write(folder, {"go.mod": module, "task_test.go": test})
        write(folder, {"candidate/code.go": task.buggy, "reference/code.go": task.canonical})
        shutil.copy(HERE.parent / "go.sum", folder)
        built = execute(["go", "test", "-c", "-vet=off", "-trimpath", "-ldflags=-s -w", "-o", "test"], folder)
        if built.returncode != 0 and "candidate/code.go:" not in built.stderr:
            sys.exit(f"the test of {task.name} does not compile:\n{built.stderr}")

        def attempt(small: bool, seed: int, left: float) -> bool:
            flags = [f"-small={small}", f"-for={left:.3f}s", f"-rapid.seed={seed << 32}", "-rapid.checks=100000000"]
            flags += ["-rapid.nofailfile", "-rapid.shrinktime=1s"]
            done = execute([folder / "test", *flags], folder, preexec_fn=limit_memory)
            # No function recovers from a full stack or heap, and only the trace says whose it was.
            return has_found(done) or ("fatal error" in done.stderr and "task/candidate." in done.stderr)

        return built.returncode != 0 or self.search(attempt)

    def fast_check_js(self, task: Task, folder: Path) -> bool:
        write(folder, {"candidate.js": task.buggy, "canonical.js": task.canonical})
        environment = {"PATH": os.environ["PATH"], "NODE_PATH": str(self.fast_check / "node_modules")}

        def attempt(small: bool, seed: int, left: float) -> bool:
            options = {"name": task.function, "types": task.types, "small": small, "seed": seed, "seconds": left}
            done = execute(["node", HERE / "fast_check.cjs", json.dumps(options)], folder, env=environment)
            if "searching" not in done.stdout and "Cannot find module" in done.stderr:
                return False  # a package that the task needs
            return ("SyntaxError" in done.stderr and "candidate.js" in done.stderr) or has_found(done)

        return self.search(attempt)

    def play(self, task: Task) -> tuple[Run, Run]:
        adopt_orphans()
        runs = []
        for tool in (self.proofmark, self.rapid if task.language == "go" else self.fast_check_js):
            with tempfile.TemporaryDirectory() as folder:
                before = children_cpu()
                found = tool(task, Path(folder))
                wait_for_orphans()
                runs.append(Run(found, children_cpu() - before))
        return runs[0], runs[1]


def compare(contest: Contest, tasks: list[Task], jobs: int) -> None:
    contest.play(tasks[0])  # a user fills the caches once, so that is not counted
    with ProcessPoolExecutor(jobs) as pool:
        ours, theirs = zip(*pool.map(contest.play, tasks), strict=True)
    both = [a.found and b.found for a, b in zip(ours, theirs, strict=True)]
    rows = [["tool", "bugs found", "CPU in all", "median CPU where both find it", "missed"]]
    for name, runs in (("proofmark", ours), (RIVALS[tasks[0].language], theirs)):
        missed = [task.name for task, run in zip(tasks, runs, strict=True) if not run.found]
        median = statistics.median([run.cpu for run in itertools.compress(runs, both)] or [float("nan")])
        found = f"{len(tasks) - len(missed)} of {len(tasks)}"
        rows.append([name, found, f"{sum(run.cpu for run in runs):.0f} s", f"{median:.2f} s", " ".join(missed)])
    print_table(f"{contest.seconds:g} s of search for each task; CPU includes compiling, starting and shrinking", rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the proofmark executable")
    parser.add_argument("--go", type=Path, help="a file of Go tasks, as for `proofmark bench --tasks`")
    parser.add_argument("--js", type=Path, help="a file of JavaScript tasks")
    parser.add_argument("--signatures", type=Path, help="Python tasks whose signatures are the domains of those")
    parser.add_argument("--fast-check", type=Path, default=HERE.parent / ".tools" / "fast-check", help="npm's --prefix")
    parser.add_argument("--seconds", type=float, default=4, help="of search, for each tool and task")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--every", type=int, default=1, help="take only every Nth task")
    options = parser.parse_args()
    if not options.go and not options.js:
        parser.error("name a file of tasks with --go or --js")
    contest = Contest(options.binary.resolve(), options.fast_check.resolve(), options.seconds, options.seed)
    manifest = contest.fast_check / "node_modules" / "fast-check" / "package.json"
    if options.js and not manifest.exists():
        parser.error(f"fast-check is not in {contest.fast_check}; `make bench-languages` installs it")
    print(subprocess.check_output([contest.binary, "version"], text=True).strip() + f", {options.jobs} jobs")
    if options.go:
        version = execute(["go", "list", "-m", "pgregory.net/rapid"], HERE.parent).stdout.strip()
        print(f"\n{version}, {execute(['go', 'env', 'GOVERSION'], HERE).stdout.strip()}", flush=True)
        compare(contest, read_tasks("go", options.go, None)[:: options.every], options.jobs)
    if options.js:
        version = json.loads(manifest.read_text(encoding="utf-8"))["version"]
        print(f"\nfast-check {version}, Node {execute(['node', '--version'], HERE).stdout.strip()}", flush=True)
        compare(contest, read_tasks("js", options.js, options.signatures)[:: options.every], options.jobs)


if __name__ == "__main__":
    main()
