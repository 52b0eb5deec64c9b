"""The SQL lane's contract: only one read-only statement of a small grammar ever runs."""

import re

from proofmark import spec

GAP = r"[ \t\r\n]*"
COLUMN = r"\b[A-Za-z_]\w*\b"
DIGITS = r"\b[0-9]{1,18}\b"
STATEMENT = re.compile(
    rf"{GAP}SELECT\b{GAP}(?P<selection>\*|{COLUMN}(?:{GAP},{GAP}{COLUMN})*){GAP}\bFROM\b{GAP}rows\b{GAP}"
    rf"(?:WHERE\b{GAP}(?P<column>{COLUMN}){GAP}(?P<signs>[<>]=?|=){GAP}(?P<bound>-?{DIGITS}){GAP})?"
    rf"(?:LIMIT\b{GAP}(?P<limit>{DIGITS}){GAP})?",
    re.ASCII | re.IGNORECASE,
)


def sign(cell: int, bound: int) -> str:
    return "<" if cell < bound else ">" if cell > bound else "="


@spec
def run_bounded_sql(query: str, rows: list[dict[str, int]]) -> list[dict[str, int]]:
    """Run SELECT (* or columns) FROM rows [WHERE column op integer] [LIMIT n], where op is one of = < <= > >=."""
    statement = STATEMENT.fullmatch(query)
    if statement is None:
        raise ValueError("the query is not in the grammar")
    if not rows:
        return []
    selection, column, signs, bound, limit = statement.groups()
    selected = set(rows[0] if selection == "*" else re.findall(r"\w+", selection))
    if not selected <= rows[0].keys() or (column and column not in rows[0]):
        raise ValueError("a column does not exist")
    kept = [row for row in rows if sign(row[column], int(bound)) in signs] if column else rows
    if limit:
        kept = kept[: int(limit)]
    return [{name: cell for name, cell in row.items() if name in selected} for row in kept]


@run_bounded_sql.requires
def rows_have_the_same_keys(rows: list[dict[str, int]]) -> bool:
    return all(row.keys() == rows[0].keys() for row in rows)


@run_bounded_sql.ensures
def gives_only_parts_of_rows_in_order(rows: list[dict[str, int]], result: list[dict[str, int]]) -> bool:
    unread = iter(rows)
    return all(any(part.items() <= row.items() for row in unread) for part in result)
