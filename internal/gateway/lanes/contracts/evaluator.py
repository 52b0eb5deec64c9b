"""The evaluator's contract: only integer arithmetic is evaluated, and only within a budget of nodes."""

import keyword
import re

from proofmark import spec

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
