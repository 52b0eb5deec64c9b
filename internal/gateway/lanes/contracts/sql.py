"""The SQL lane's contract: only one read-only statement of a small grammar ever runs."""

import re
from typing import Annotated, Literal

from proofmark import Between, Length, spec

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


# The rest only steers the search, towards calls that are allowed or nearly so.

Call = tuple[str, list[dict[str, int]]]
# fmt: off
Name = Literal[
    "a", "A", "id", "_", "_b1", "created", "updated_at", "deleted", "drop", "insert", "pragma", "union", "or", "and",
    "select", "FROM", "from", "rows", "where", "WHERE", "limit", "LIMIT", "limits", "nowhere", "from_id", "class",
]
Signs = Literal["=", "<", "<=", ">", ">="]
Bound = Literal[
    "0", "1", "-1", "-0", "7", "007", "-010", "9007199254740993", "999999999999999999", "-999999999999999999",
]
Limit = Literal["0", "1", "2", "3", "00", "02", "10", "999999999999999999", "000000000000000001"]
Gap = Literal["  ", "\t", "\n", "\r", " \r\n"]
OddColumn = Literal[
    "1", "1a", "é", "aé", "\u212a", "\u017f", "a b", "a.b", "rows.a", "a-b", "-a", "a$", "*", '"a"', "'a'", "`a`",
    "[a]", "(a)", "a+1", "count(*)", "a AS b", "DISTINCT a", "NOT a", "a,", ",a", "a,,a", "*,a", "a,*", "*,*", "",
]
OddSigns = Literal["==", "!=", "<>", "=<", "=>", "< =", "> =", "<<", ">>", "<==", "!", "IS", "LIKE", "IN", ""]
OddNumber = Literal[
    "+1", "-1", "-0", "- 1", "--1", "-", "1.0", "1.", "1e1", "0x1", "1_0", "1a", "1 1", "1,1", "1-1", "'1'", "(1)",
    "a", "\u0661", "\uff11", "²", "NULL", "1000000000000000000", "-1000000000000000000", "0000000000000000001", "",
]
OddWord = Literal[
    "", "DELETE", "UPDATE", "PRAGMA", "INTO", "HAVING", "OFFSET", "\u017felect", "row\u017f", "l\u0131mit",
    "L\u0130MIT", "row", "rows2", "users", "rows r", "rows,rows", "main.rows", '"rows"', "(rows)", "SELECT", "FROM",
    "WHERE", "LIMIT",
]
Extra = Literal[
    ";", "; DROP TABLE rows", "--", "-- a", "/**/", "#", "OR 1 = 1", "OR a = 1", "AND a = 1", "WHERE a = 1",
    "LIMIT 1", "WHERE", "LIMIT", "OFFSET 1", "ORDER BY a", "UNION SELECT * FROM rows", "EXPLAIN", "a", "1", ",", "*",
    "(", ")", "'", "?", "-", "\0", "\v", "\f", "\x1c", "\x1f", "\x7f", "\x85", "\xa0", "\u2003", "\ufeff", "é",
]
# fmt: on
Names = Annotated[list[Name], Length(0, 3)]
Turns = Annotated[list[Literal[0, 1]], Length(8, 8)]
Place = Literal[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]


def table(columns: list[str], near: int = 0, count: int = 5) -> list[dict[str, int]]:
    """Unsorted rows, some alike, with cells at and beside a bound and with their keys in both orders."""
    cells = [(name, 2 * place) for place, name in enumerate(dict.fromkeys([*columns, "z"]))]
    return [{name: near + (shift - row) % 3 - 1 for name, shift in cells[:: 1 - row % 2 * 2]} for row in range(count)]


def words(selected: str, column: str) -> list[str]:
    return ["SELECT", selected, "FROM", "rows", "WHERE", column, "<=", "1", "LIMIT", "2"]


@run_bounded_sql.proposes
def plainly_allowed(turns: Turns) -> Call:
    """As the first helper, with many small choices, it gives the ensures enough results early on."""
    return f"SELECT a FROM rows WHERE a >= {turns[0]}", [{"a": cell} for cell in turns[1:]]


@run_bounded_sql.proposes
def grammatical(
    selected: Names,
    where: tuple[Name, Signs, Bound] | None,
    limit: Limit | None,
    case: Literal["upper", "lower", "title"],
    gap: Literal[" "] | Gap,
    is_tight: bool,
    count: Literal[5, 4, 2, 1, 12],
) -> Call:
    select, source, rows, only, first = getattr("select from rows where limit", case)().split()
    query = f" {select} {' , '.join(selected) or '*'} {source} {rows} "
    query += (f"{only} {' '.join(where)} " if where else "") + (f"{first} {limit} " if limit else "")
    query = re.sub(r"\B | \B", "", query) if is_tight else query
    columns = [*selected[::-1], *(where[:1] if where else ())]
    return query.replace(" ", gap), table(columns, int(where[2]) if where else 0, count)


@run_bounded_sql.proposes
def with_a_column_in_doubt(
    column: Name,
    query: Literal[
        "{} FROM rows",
        "z, {} FROM rows LIMIT 0",
        "{}, z FROM rows WHERE z > 9",
        "z FROM rows WHERE {} = 0",
        "* FROM rows WHERE {} > 0 LIMIT 0",
    ],
    is_there: bool,
    count: Literal[0, 1, 3],
) -> Call:
    return "SELECT " + query.format(column), table([column if is_there else column.swapcase()], count=count)


@run_bounded_sql.proposes
def with_an_odd_token(
    odd: tuple[Literal[1, 5], OddColumn]
    | tuple[Literal[6], OddSigns]
    | tuple[Literal[7, 9], OddNumber]
    | tuple[Literal[0, 2, 3, 4, 8], OddWord],
    is_cut: bool,
    count: Literal[3, 0],
) -> Call:
    tokens, (place, token) = words("a", "a"), odd
    tokens[place] = token
    end = 10 if not is_cut or place > 7 else 8 if place > 3 else 4
    return " ".join(tokens[:end]), table(["a", token], count=count)


@run_bounded_sql.proposes
def with_extra_text(
    extra: Extra,
    spot: tuple[Place, Literal[10]] | tuple[Literal[4], Literal[4]] | tuple[Literal[8], Literal[8]],
    gap: Literal[" ", ""],
    count: Literal[3, 0],
) -> Call:
    place, end = spot
    tokens = words("*", "a")[:end]
    parts = (" ".join(tokens[:place]), extra, " ".join(tokens[place:]))
    return gap.join(filter(None, parts)), table(["a"], count=count)


@run_bounded_sql.proposes
def glued(selected: Literal["*", "a", "a , z"], place: Place, has_where: bool) -> Call:
    tokens = words(selected, "a")
    if not has_where:
        del tokens[4:8]
    return " ".join(tokens[:place]) + " ".join(tokens[place:]), table(["a"])


@run_bounded_sql.proposes
def with_tokens_missing_or_moved(start: Place, count: Literal[1, 2, 4, 10], is_moved: bool) -> Call:
    tokens, end = words("a", "a"), start + count
    return " ".join(tokens[:start] + tokens[end:] + tokens[start:end] * is_moved), table(["a"])


@run_bounded_sql.proposes
def of_any_table(
    name: str,
    cells: Annotated[list[int], Length(0, 300)],
    signs: Signs,
    bound: Annotated[int, Between(-(10**18), 10**18)],
    shape: Literal["* FROM rows", "{0} FROM rows", "a FROM rows WHERE a {1} {2}", "* FROM rows LIMIT {2}"],
) -> Call:
    return "SELECT " + shape.format(name, signs, bound), [{name: 0, "a": cell} for cell in cells]


@run_bounded_sql.proposes
def of_many_rows(
    count: Literal[130, 1100],
    query: Literal["* FROM rows", "a FROM rows LIMIT {}", "a FROM rows WHERE a > 0", "* FROM rows WHERE a >= {}"],
) -> Call:
    return "SELECT " + query.format(count - 1), [{"a": cell} for cell in range(count)]


@run_bounded_sql.proposes
def long(part: Literal["gap", "name", "columns", "star"], length: Literal[300, 10_100], end: Literal["", ";"]) -> Call:
    many = [f"column{place}" for place in range(length // 9)]
    columns = {"gap": ["a"], "name": ["a" * length]}.get(part, many)
    query = f"SELECT {'*' if part == 'star' else ', '.join(columns)} FROM rows"
    return query.ljust(length if part == "gap" else 0) + " LIMIT 1" + end, table(columns, count=2)


# The largest table that is served is too large for the search, but not for an example.
FULL_TABLE = [{"id": cell} for cell in range(10_000)]
run_bounded_sql.example("SELECT * FROM rows", FULL_TABLE, returns=FULL_TABLE)
run_bounded_sql.example("SELECT id FROM rows WHERE id > 0 LIMIT 10000", FULL_TABLE, returns=FULL_TABLE[1:])
