"""Starts a worker inside the sandbox from the modules that arrive as its first message."""

import builtins
import marshal
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any


def main() -> None:
    role, programs = marshal.load(sys.stdin.buffer)
    loaded: dict[str, ModuleType] = {}
    standard_import = builtins.__import__

    # The worker's modules stay out of sys.modules and keep builtins of their own, so that the code
    # under test can neither collide with their names nor break them by patching a builtin.
    def private_import(name: str, *rest: "Any") -> "ModuleType":
        if name not in programs:
            return standard_import(name, *rest)
        if name not in loaded:
            module = loaded[name] = type(sys)(name)
            vars(module)["__builtins__"] = private_builtins
            exec(marshal.loads(programs[name]), vars(module))
        return loaded[name]

    private_builtins = {**vars(builtins), "__import__": private_import}
    private_import("channel").serve(role, private_import)


main()
