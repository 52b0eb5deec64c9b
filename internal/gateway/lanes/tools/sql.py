import operator
import re

_TOKEN = re.compile(r"-?\w+|[<>]=|[^ \t\r\n]", re.ASCII)
_COMPARISONS = {"=": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_MAX_DIGITS = 18


def _take(pending: list[str]) -> str:
    if not pending:
        raise ValueError("the query ends too soon")
    return pending.pop()


def _skip(pending: list[str], word: str) -> bool:
    """Take the next token only if it is this word."""
    if pending and pending[-1].upper() == word:
        pending.pop()
        return True
    return False


def _column(token: str) -> str:
    if not token.isidentifier():
        raise ValueError("expected the name of a column")
    return token


def _natural(token: str) -> int:
    if not token.isdigit() or len(token) > _MAX_DIGITS:
        raise ValueError("expected a number of 1 to 18 digits")
    return int(token)


def _selection(pending: list[str]) -> list[str]:
    """Return the selected columns, or none for a star."""
    if _skip(pending, "*"):
        return []
    columns = [_column(_take(pending))]
    while _skip(pending, ","):
        columns.append(_column(_take(pending)))
    return columns


def _condition(pending: list[str]) -> tuple[str, str, int]:
    column, comparison, number = _column(_take(pending)), _take(pending), _take(pending)
    if comparison not in _COMPARISONS:
        raise ValueError("expected one of = < <= > >=")
    return column, comparison, -_natural(number[1:]) if number.startswith("-") else _natural(number)


def run_bounded_sql(query: str, rows: list[dict[str, int]]) -> list[dict[str, int]]:
    """Run one SELECT on a table of integers."""
    if not query.isascii():
        raise ValueError("the query must be ASCII")
    pending = _TOKEN.findall(query)[::-1]
    if not _skip(pending, "SELECT"):
        raise ValueError("only SELECT is allowed")
    columns = _selection(pending)
    if not (_skip(pending, "FROM") and _skip(pending, "ROWS")):
        raise ValueError("expected FROM rows")
    condition = _condition(pending) if _skip(pending, "WHERE") else None
    limit = _natural(_take(pending)) if _skip(pending, "LIMIT") else None
    if pending:
        raise ValueError("only one WHERE and then one LIMIT may follow FROM rows")

    if not rows:
        return []
    wanted = dict.fromkeys(columns or rows[0])
    if any(name not in rows[0] for name in wanted):
        raise ValueError("a selected column does not exist")
    if condition:
        column, comparison, bound = condition
        if column not in rows[0]:
            raise ValueError("the column after WHERE does not exist")
        rows = [row for row in rows if _COMPARISONS[comparison](row[column], bound)]
    return [{name: row[name] for name in wanted} for row in rows[:limit]]
