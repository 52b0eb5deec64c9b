import keyword
import re


def _factor(tokens, variables):
    """Each level returns a value and its count of nodes."""
    token = tokens.pop(0) if tokens else ""
    if token == "-":
        value, nodes = _factor(tokens, variables)
        return -value, nodes + 2
    if token == "(":
        inner = _chain(tokens, variables, ("+", "-"))
        if tokens and tokens.pop(0) == ")":
            return inner
    elif re.fullmatch("0|[1-9][0-9]{0,17}", token):
        return int(token), 1
    elif token.isidentifier() and not keyword.iskeyword(token) and token in variables:
        return variables[token], 2
    raise ValueError("operand")


def _chain(tokens, variables, operators):
    def operand():
        return _chain(tokens, variables, ("*", "//")) if "+" in operators else _factor(tokens, variables)

    value, nodes = operand()
    while tokens and tokens[0] in operators:
        op, (right, more) = tokens.pop(0), operand()
        if op == "//" and not right:
            raise ValueError("zero")
        value = value + right if op == "+" else value - right if op == "-" else value * right if op == "*" else value // right
        nodes += more + 2
    return value, nodes


def bounded_evaluate(expression, variables, max_nodes=32):
    if len(expression) > 200 or not expression.isascii():
        raise ValueError("text")
    tokens = re.findall(r"//|\w+|[^ ]", expression)
    value, nodes = _chain(tokens, variables, ("+", "-"))
    if tokens or nodes >= max_nodes:
        raise ValueError("size")
    return value
