"""Run Hypothesis beside proofmark on the same functions, and compare the CPU that each spends.

Both tools get the same candidate and spec files and the same interpreter, and each run is a fresh
process. CPU is user plus system time of that process and all of its descendants.
"""

import argparse
import json
import os
import platform
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from contest import adopt_orphans, children_cpu, print_table, wait_for_orphans

HERE = Path(__file__).resolve().parent
CORPUS = HERE.parent / "internal" / "bench" / "corpus"

THROUGHPUT_CASES = {
    "list[int]: count the evens": CORPUS / "aggregate_count_evens_right.txtar",
    "str: reverse": HERE / "reverse_text.txtar",
    "str: count the vowels": CORPUS / "string_count_vowels_right.txtar",
}
THROUGHPUT_BUDGET = "3s"
THROUGHPUT_EXAMPLES = 5000  # enough that Hypothesis's start-up is a small part of its time
REPEATS = 3


@dataclass(frozen=True)
class Run:
    refuted: bool
    inputs: int  # distinct ones, for both tools
    call: str
    cpu: float


def measure(command: Sequence[str | Path], folder: Path) -> tuple[str, float]:
    """Return a command's output and its CPU seconds. It must exit 0 for accepted or 1 for refuted."""
    before = children_cpu()
    done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    wait_for_orphans()
    if done.returncode not in (0, 1) or not done.stdout:
        sys.exit(f"{command[0]} gave no verdict on {folder.name} (exit {done.returncode}):\n{done.stdout}{done.stderr}")
    return done.stdout, children_cpu() - before


@dataclass(frozen=True)
class Contest:
    binary: Path
    workspace: Path

    def lay_out(self, archive: Path) -> Path:
        """Write the files of a txtar case into a folder, and return it."""
        folder = self.workspace / archive.stem
        folder.mkdir(exist_ok=True)
        _, *parts = re.split(r"^-- (\S+) --\n", archive.read_text(encoding="utf-8"), flags=re.MULTILINE)
        for name, text in zip(parts[::2], parts[1::2], strict=True):
            (folder / name).write_text(text, encoding="utf-8")
        return folder

    def proofmark(self, folder: Path, seed: int, *flags: str) -> Run:
        # A container's processes are not our descendants, so only the native sandboxes can be measured.
        check = ["check", "candidate.py", "--spec", "spec.py", "--json", "--no-ledger", "--python", sys.executable]
        output, cpu = measure([self.binary, *check, "--seed", str(seed), *flags], folder)
        report = json.loads(output)
        if re.search("podman|docker", report["sandbox"]):
            sys.exit(f"the CPU of the {report['sandbox']} sandbox cannot be counted; run this on Linux")
        oracle = next(claim for claim in report["claims"] if claim["kind"] == "oracle")
        calls = [claim["counterexample"]["call"] for claim in report["claims"] if "counterexample" in claim]
        return Run(report["status"] == "FAILED", oracle["inputs_checked"], calls[0] if calls else "", cpu)

    def hypothesis(self, folder: Path, seed: int, *flags: str) -> Run:
        output, cpu = measure([sys.executable, HERE / "hypothesis_check.py", "--seed", str(seed), *flags], folder)
        result = json.loads(output)
        return Run(bool(result["call"]), result["inputs"], result["call"], cpu)


def typical(runs: Sequence[Run]) -> Run:
    """Return the run of median CPU."""
    return sorted(runs, key=lambda run: run.cpu)[len(runs) // 2]


def accepted(runs: Sequence[Run]) -> Run:
    for run in runs:
        if run.refuted:
            sys.exit(f"a right function was refuted by {run.call}")
    return typical(runs)


def compare_throughput(contest: Contest) -> None:
    rows = [["domain", "proofmark", "Hypothesis", "ratio"]]
    for domain, case in THROUGHPUT_CASES.items():
        folder = contest.lay_out(case)
        ours = accepted([contest.proofmark(folder, 0, "--no-proofs", "--thorough", "--budget", THROUGHPUT_BUDGET)])
        theirs = accepted([contest.hypothesis(folder, 0, "--examples", str(THROUGHPUT_EXAMPLES))])
        cells = [f"{run.inputs / run.cpu:,.0f} ({run.inputs:,} in {run.cpu:.2f} s)" for run in (ours, theirs)]
        rows.append([domain, *cells, f"{(ours.inputs / ours.cpu) / (theirs.inputs / theirs.cpu):.0f}x"])
    print_table("Distinct inputs checked per CPU second, start-up included", rows)


def compare_refutation(contest: Contest) -> None:
    rows = [["bug", "proofmark", "Hypothesis", "proofmark's call", "Hypothesis's call"]]
    pairs = []
    for archive in sorted(CORPUS.glob("*_buggy.txtar")):
        folder = contest.lay_out(archive)
        ours = typical([contest.proofmark(folder, seed) for seed in range(REPEATS)])
        theirs = typical([contest.hypothesis(folder, seed) for seed in range(REPEATS)])
        times = [f"{run.cpu * 1000:.0f} ms" for run in (ours, theirs)]
        rows.append([archive.stem.removesuffix("_buggy"), *times, ours.call or "missed", theirs.call or "missed"])
        if ours.refuted and theirs.refuted:
            pairs.append((ours.cpu, theirs.cpu))
    print_table(f"CPU from process start to a shrunk counterexample, median of {REPEATS} seeds", rows)
    if not pairs:
        sys.exit("no bug was refuted by both tools")
    our_median, their_median = (statistics.median(column) for column in zip(*pairs, strict=True))
    print(
        f"\n  median of the {len(pairs)} that both refute: proofmark {our_median * 1000:.0f} ms,"
        f" Hypothesis {their_median * 1000:.0f} ms, ratio {our_median / their_median:.2f}"
    )


def compare_acceptance(contest: Contest) -> None:
    folder = contest.lay_out(HERE / "ten_lines.txtar")
    rows = [["tool", "CPU", "distinct inputs"]]
    for name, tool, flags in (
        ("proofmark", contest.proofmark, []),
        ("proofmark --no-proofs", contest.proofmark, ["--no-proofs"]),
        ("Hypothesis", contest.hypothesis, []),
    ):
        run = accepted([tool(folder, seed, *flags) for seed in range(REPEATS)])
        rows.append([name, f"{run.cpu:.2f} s", f"{run.inputs:,}"])
    print_table(f"Accepting a right ten-line function at default settings, median of {REPEATS} seeds", rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the proofmark executable")
    binary = parser.parse_args().binary.resolve()
    adopt_orphans()
    print(subprocess.check_output([binary, "version"], text=True).strip())
    print(f"Hypothesis {version('hypothesis')}, Python {platform.python_version()}, {os.cpu_count()} cores")
    with tempfile.TemporaryDirectory() as workspace:
        # Hypothesis builds Unicode tables on first use. A user pays for that once, so it is not counted.
        os.environ["HYPOTHESIS_STORAGE_DIRECTORY"] = str(Path(workspace, "hypothesis"))
        contest = Contest(binary, Path(workspace))
        warm_up = contest.lay_out(CORPUS / "string_count_vowels_buggy.txtar")
        contest.hypothesis(warm_up, 0)
        contest.proofmark(warm_up, 0)

        compare_throughput(contest)
        compare_refutation(contest)
        compare_acceptance(contest)


if __name__ == "__main__":
    main()
