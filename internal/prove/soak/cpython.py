"""Parses and runs the soak's programs. Needs the worker's folder on its path.

Requests and replies are marshalled, each after its length in four bytes.
"""

import ast
import marshal
import resource
import signal
import sys
import types
from typing import Any

import failures
import syntax_export
import values

MAX_CPU_SECONDS = 5
MAX_MEMORY_BYTES = 1 << 30


class TooSlow(BaseException):
    """No program catches this, so it ends the call."""


def interrupt(*_: object) -> None:
    raise TooSlow


class Runner:
    def load(self, source: str, inputs: list[str]) -> Any:
        """Returns the module's tree and the value of each input."""
        tree = ast.parse(source)
        exported = syntax_export.export(tree)
        self.module = sys.modules["program"] = types.ModuleType("program")
        exec(compile(tree, "program.py", "exec"), vars(self.module))
        self.inputs = [eval(text, vars(self.module)) for text in inputs]
        return exported, [values.inert(args) for args in self.inputs]

    def run(self, entry: str, chosen: list[int]) -> Any:
        return [call(getattr(self.module, entry), self.inputs[index]) for index in chosen]


def call(function: Any, args: tuple[Any, ...]) -> Any:
    signal.setitimer(signal.ITIMER_VIRTUAL, MAX_CPU_SECONDS)
    try:
        try:
            ending, result = "returned", values.inert(function(*args))
        except MemoryError:
            raise
        except Exception as error:
            ending, result = "raised", failures.lineage(type(error))
        return ending, result, values.inert(args)
    except (TooSlow, MemoryError, values.TooLarge):
        return "gave up", None, ()
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def main() -> None:
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    signal.signal(signal.SIGVTALRM, interrupt)
    runner = Runner()
    while header := sys.stdin.buffer.read(4):
        method, *args = marshal.loads(sys.stdin.buffer.read(int.from_bytes(header, "little")))
        reply = marshal.dumps(getattr(runner, method)(*args), 2)
        sys.stdout.buffer.write(len(reply).to_bytes(4, "little") + reply)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
