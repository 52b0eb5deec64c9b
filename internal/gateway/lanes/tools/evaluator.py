import ast
import operator
import re

_MAX_CHARACTERS = 200
_TEXT = re.compile(r"[-+*/() \w]*", re.ASCII)
_NUMBER = re.compile(r"\b[0-9]\w*")
_LITERAL = re.compile(r"0|[1-9][0-9]{0,17}")
_OPERATIONS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.FloorDiv: operator.floordiv}


def _value(node: ast.expr, variables: dict[str, int]) -> int:
    if isinstance(node, ast.Constant) and type(node.value) is int:
        return node.value
    if isinstance(node, ast.Name):
        if node.id not in variables:
            raise ValueError("a name is not among the variables")
        return variables[node.id]
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        return -_value(node.operand, variables)
    if isinstance(node, ast.BinOp) and type(node.op) in _OPERATIONS:
        left, right = _value(node.left, variables), _value(node.right, variables)
        if isinstance(node.op, ast.FloorDiv) and right == 0:
            raise ValueError("division by zero")
        return int(_OPERATIONS[type(node.op)](left, right))
    raise ValueError("only integers, names, parentheses, unary minus and + - * // are allowed")


def bounded_evaluate(expression: str, variables: dict[str, int], max_nodes: int = 32) -> int:
    """Evaluate an integer expression within a budget of syntax nodes."""
    if len(expression) > _MAX_CHARACTERS:
        raise ValueError("the expression is longer than 200 characters")
    if not _TEXT.fullmatch(expression):
        raise ValueError("the expression holds a character that is not allowed")
    if not all(_LITERAL.fullmatch(number) for number in _NUMBER.findall(expression)):
        raise ValueError("a literal must be 1 to 18 decimal digits, with no leading zero")
    try:
        tree = ast.parse(expression.lstrip(), mode="eval")
    except (SyntaxError, MemoryError):  # the parser's stack overflows as a MemoryError
        raise ValueError("the expression is malformed") from None
    if len(list(ast.walk(tree))) > max_nodes:
        raise ValueError("the expression has too many nodes")
    return _value(tree.body, variables)
