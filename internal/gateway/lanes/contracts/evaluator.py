"""The evaluator's contract: only integer arithmetic is evaluated, and only within a budget of nodes."""

import keyword
import re
from typing import Annotated, Literal

from proofmark import Between, Length, spec

MAX_CHARACTERS = 200
TOKEN = re.compile(r"\w+|//|[^ ]", re.ASCII)
LITERAL = re.compile(r"0|[1-9][0-9]{0,17}")
NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
NEGATE = "unary -"
BINDING = {"+": 1, "-": 1, "*": 2, "//": 2, NEGATE: 3}


def postfix(tokens: list[str]) -> list[str]:
    """The operands and operators in the order of their evaluation."""
    ordered: list[str] = []
    waiting: list[str] = []
    wants_operand = True
    for token in tokens:
        if wants_operand and token in ("(", "-"):
            waiting.append(NEGATE if token == "-" else token)
        elif wants_operand and (LITERAL.fullmatch(token) or (NAME.fullmatch(token) and not keyword.iskeyword(token))):
            ordered.append(token)
            wants_operand = False
        elif not wants_operand and token in BINDING:
            while waiting and BINDING.get(waiting[-1], 0) >= BINDING[token]:
                ordered.append(waiting.pop())
            waiting.append(token)
            wants_operand = True
        elif not wants_operand and token == ")" and "(" in waiting:
            while (operator := waiting.pop()) != "(":
                ordered.append(operator)
        else:
            raise ValueError("the expression is not in the grammar")
    if wants_operand or "(" in waiting:
        raise ValueError("the expression is unfinished")
    return ordered + waiting[::-1]


def nodes(expression: str) -> int:
    """The size of Python's tree: a root, one node for a literal, and two for a name or an operation."""
    return 1 + len(re.findall(r"\w+|//|[-+*]", expression)) * 2 - len(re.findall(r"\b[0-9]", expression))


def applied(operator: str, left: int, right: int) -> int:
    if operator == "//":
        if right == 0:
            raise ValueError("division by zero")
        return left // right
    return left * right if operator == "*" else left + right if operator == "+" else left - right


@spec
def bounded_evaluate(expression: str, variables: dict[str, int], max_nodes: int = 32) -> int:
    """Evaluate an integer expression of at most 200 characters, with variables, parentheses and + - * //."""
    if len(expression) > MAX_CHARACTERS or nodes(expression) > max_nodes:
        raise ValueError("the expression is too large")
    stack: list[int] = []
    for token in postfix(TOKEN.findall(expression)):
        if token == NEGATE:
            stack[-1] = -stack[-1]
        elif token in BINDING:
            stack[-2:] = [applied(token, *stack[-2:])]
        elif token.isdigit():
            stack.append(int(token))
        elif token in variables:
            stack.append(variables[token])
        else:
            raise ValueError("a name is unknown")
    return stack[0]


@bounded_evaluate.ensures
def is_an_integer_within_the_budget(expression: str, max_nodes: int, result: int) -> bool:
    return type(result) is int and nodes(expression) <= max_nodes


# The rest only steers the search, towards calls that are allowed or nearly so.

Call = tuple[str, dict[str, int], int] | tuple[str, dict[str, int]]
AMPLE = 1000
# fmt: off
Name = Literal[
    "x", "y", "X", "_", "_1", "x_00", "e1", "abs", "match", "type", "true", "iffy", "__debug__",
    "x1234567890123456789",
]
Number = Literal["0", "1", "2", "3", "7", "10", "100", "9007199254740993", "999999999999999999"]
OddOperand = Literal[
    "True", "False", "None", "if", "not", "lambda", "await", "00", "01", "0x1", "0b1", "0o1", "1_0", "0_0", "1.0",
    "1.", ".5", "1e1", "1j", "1x", "1000000000000000000", "\u0661", "\uff11", "²", "é", "xé", "\uff58", "'1'", '""',
    "...", "+1", "+x", "~1", "not x", "*x", "await x", "(yield)", "abs(1)", "x()", "2(3)", "(x)(y)", "x.real",
    "x[0]", "[1]", "{1}", "()", "(1,)", "(x:=1)", "(1", "1)", "1 1", "x y", "1 if x else 2", "(x for x in y)",
    "0*(1//0)", "0//0", "0*unknown", "unknown", "",
]
OddOperator = Literal[
    "/", "%", "**", "* *", "/ /", "///", "@", "<<", ">>", "&", "|", "^", "<", "==", "=", "+=", ",", ";", " and ",
    " or ", " is ", " in ", "++", "-+", "*+", "\u2212", " ", "",
]
Stray = Literal["\t", "\n", "\r", "\f", "\v", "\x1c", "\xa0", "\0", "\\\n", "#", " # a", ";", ",", "\ufeff"]
# fmt: on
Operator = Literal["+", "-", "*", "//"]
Term = tuple[Literal["", "-", "(", "-(", "--"], Name | Number, Literal["", ")"]]
Turns = Annotated[list[Literal[0, 1]], Length(8, 8)]
Slack = Literal[0, -1, 1, 1000]


def bound(text: str, *values: int) -> dict[str, int]:
    """Variables for every word of a text, so that none is refused merely for being unknown."""
    names = dict.fromkeys(re.findall(r"\w+", text))
    return {name: values[place % len(values)] for place, name in enumerate(names) if name != "unknown"}


@bounded_evaluate.proposes
def plainly_allowed(turns: Turns) -> Call:
    """As the first helper, with many small choices, it gives the ensures enough results early on."""
    return "".join("x" + "-*"[turn] for turn in turns) + "2", {"x": 3}, AMPLE


@bounded_evaluate.proposes
def near_the_budget(
    first: Term,
    rest: Annotated[list[tuple[Operator, Term]], Length(0, 4)],
    gap: Literal["", " ", "  "],
    values: tuple[int, int],
    slack: Slack,
) -> Call:
    tokens = [*first, *(token for operator, term in rest for token in (operator, *term))]
    text = gap.join(["", *filter(None, tokens), ""])
    text = "(" * text.count(")") + text + ")" * text.count("(") if ")" in text or "(" in text else text
    return text, bound(text, *values), nodes(text) + slack


@bounded_evaluate.proposes
def of_any_values(
    left: int, right: int, first: Operator, second: Operator, sign: Literal["", "-"], last: Number
) -> Call:
    return f"{sign}x {first} y {second} {last}", {"x": left, "y": right}


@bounded_evaluate.proposes
def with_an_odd_operand(odd: OddOperand, where: Literal["{}", "1 + {}", "({}) * 2", "-{}"], is_bound: bool) -> Call:
    return where.format(odd), {"x": 3, "y": 2} | (bound(odd, 5) if is_bound else {}), AMPLE


@bounded_evaluate.proposes
def with_an_odd_character(
    text: tuple[Literal["6{}2", "x {} y"], OddOperator]
    | tuple[Literal["{}1", "1{}", "1{}+ x", "(1 +{}x)", "{}"], Stray]
    | tuple[Literal["{}", "{} + 1"], Name],
) -> Call:
    return text[0].format(text[1]), {"x": 6, "y": 2, "TRUE": 1}


@bounded_evaluate.proposes
def long_or_deep(
    shape: Literal["(", "-", "-(", "1+", "x*", " ", "trailing", "name"],
    length: Literal[200, 201, 199, 202, 100, 40],
    slack: Slack,
) -> Call:
    times = (length - 1) // (len(shape) + shape.count("("))
    text = {"trailing": "1", "name": "x" * length}.get(shape, shape * times + "1" + ")" * times * shape.count("("))
    return text.ljust(length), bound(text, 3), nodes(text) + slack


@bounded_evaluate.proposes
def near_the_default_budget(last: Literal["1", "x"], minuses: Annotated[int, Between(13, 17)], operand: Number) -> Call:
    return "-" * minuses + f"{operand}+{last}", {"x": 2}


@bounded_evaluate.proposes
def any_name(name: str, value: int, max_nodes: int) -> Call:
    return name, {name: value}, max_nodes


@bounded_evaluate.proposes
def with_much_to_spare(count: Literal[130, 1100], max_nodes: Literal[10_000, 1_000_000]) -> Call:
    return "-" * 190 + f"x{count - 1}", {f"x{number}": number for number in range(count)}, max_nodes
