import re


def run_bounded_sql(query, rows):
    spaced = " ".join(re.findall(r"-?[0-9A-Za-z_]+|<=|>=|[^ \t\r\n]", query))
    name, number = "[a-z_][a-z0-9_]*", "[0-9]{1,18}"
    grammar = rf"select (\*|{name}(?: , {name})*) from rows(?: where ({name}) (=|<=?|>=?) (-?{number}))?(?: limit ({number}))?"
    found = re.fullmatch(grammar, spaced, re.A | re.I)
    if not found:
        raise ValueError("syntax")
    listed, key, op, value, limit = found.groups()
    names = [] if listed == "*" else listed.split(" , ")
    if rows and set(names + [key] * bool(key)) - set(rows[0]):
        raise ValueError("column")
    out = []
    for row in rows:
        if limit is not None and len(out) == int(limit):
            break
        gap = row[key] - int(value) if key else 0
        if {None: True, "=": gap == 0, "<": gap < 0, "<=": gap <= 0, ">": gap > 0, ">=": gap >= 0}[op]:
            out.append({each: row[each] for each in names} if names else row)
    return out
