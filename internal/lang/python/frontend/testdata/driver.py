"""Serves the tests: `parse` exports each source, and `run` calls each function on its cases in CPython."""

import ast
import copy
import marshal
import sys

sys.dont_write_bytecode = True
sys.path.insert(0, "../worker")
import syntax_export


def parse(source):
    compile(source, "test.py", "exec")
    return syntax_export.export(ast.parse(source))


def outcome(function, arguments):
    left = copy.deepcopy(arguments)
    try:
        return arguments, function(*left), None, left
    except Exception as error:
        names = [("builtins." if c.__module__ == "builtins" else "") + c.__name__ for c in type(error).__mro__[:-1]]
        return arguments, None, names, left


def run(source):
    """A function's docstring is an expression that gives its tuples of arguments."""
    module = sys.modules["subject"] = type(sys)("subject")
    exec(source, vars(module))
    import inputs

    return [
        (node.name, [outcome(getattr(module, node.name), tuple(case)) for case in eval(cases, vars(inputs))])
        for node in ast.parse(source).body
        if isinstance(node, ast.FunctionDef) and (cases := ast.get_docstring(node))
    ]


work = {"parse": parse, "run": run}[sys.argv[1]]
sys.stdout.buffer.write(marshal.dumps([work(source) for source in marshal.load(sys.stdin.buffer)], 2))
