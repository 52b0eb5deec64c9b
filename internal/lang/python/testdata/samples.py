"""Draws values from a fixed seed, and judges what Go makes of them."""

import base64
import dataclasses
import enum
import itertools
import json
import marshal
import random
import struct
import sys
from collections import deque, namedtuple
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "worker"))
import revival
import values

sys.set_int_max_str_digits(0)
draw = random.Random(1)
Pair = namedtuple("Pair", "left right")
Light = enum.Enum("Light", ["RED", "class", "two words"])
Level = enum.IntEnum("Level", ["LOW"])
Access = enum.Flag("Access", ["READ", "WRITE"])
Point = dataclasses.make_dataclass("Point", ["x", "y"], frozen=True)
CLASSES = {kind.__name__: kind for kind in (Pair, Light, Level, Access, Point)}
INF, NAN, EAST = float("inf"), float("nan"), timezone(timedelta(hours=1))

# Each row is equal within itself, and the rows are near misses of each other.
EQUALS = [
    [0, False, 0.0, -0.0, 0j, Decimal("-0"), Decimal("0E+5"), Fraction(0)],
    [1, True, 1.0, 1 + 0j, Decimal("1.00"), Fraction(1), Level.LOW],
    [0.5, Decimal("5E-1"), Fraction(1, 2)],
    [0.1, Decimal(0.1), Fraction(0.1)],
    [Decimal("0.1"), Fraction(1, 10)],
    [2**53, 2.0**53],
    [2**53 + 1, Decimal(2**53 + 1)],
    [-(2**63), -(2.0**63)],
    [10**400, Decimal("1E+400")],
    [INF, Decimal("Infinity"), complex(INF, 0)],
    [-INF, Decimal("-Infinity")],
    [datetime(2000, 1, 1, 1, tzinfo=EAST), datetime(2000, 1, 1, tzinfo=timezone.utc)],
    [range(0), range(5, 2)],
    [(1, 2), Pair(1, 2.0)],
    [frozenset({1, 2}), frozenset({2.0, True})],
    *([alone] for alone in [None, "", b"", "1", b"1", (), 1j, 1 + 1j, range(2), Point(1, 2), Point(2, 1), *Light, Access(3)]),
    *([alone] for alone in [date(2000, 1, 1), datetime(2000, 1, 1), time(1), timedelta(0), timedelta(microseconds=1)]),
]
AWKWARD = [
    *[NAN, [NAN] * 12, [[]] * 12, [0] * 10 + [False] * 10 + [0.0] * 10 + [-0.0] * 10, [-1] * 10, ["a" * 40] * 10],
    *["'\"\\", "\ud800", "\udc00\ud800x", "\ud83d\ude00", "é" * 40 + "\0", b"\xff" * 40 + b"'", "\x7f\x80\xa0\u2028"],
    *[10**5000, -(10**5000), 5e-324, 1e16, 1e-5, 1e22, Decimal("NaN"), Decimal("-sNaN12"), complex(-0.0, NAN), deque([1])],
    *[date.min, datetime.max, timedelta.min, timedelta.max, datetime(1, 1, 1, 0, 0, 0, 1, timezone(-timedelta(seconds=1)))],
]


def scalar():
    match draw.randrange(6):
        case 0:
            return draw.choice([1, -1]) * (2 ** draw.randrange(130) + draw.randint(-1, 1))
        case 1:
            return next(x for x in iter(lambda: struct.unpack("d", draw.randbytes(8))[0], None) if x == x)
        case 2:
            return "".join(chr(draw.randrange(draw.choice([128, 256, 0x110000]))) for _ in range(draw.randrange(5)))
        case 3:
            return draw.randbytes(draw.randrange(5))
        case 4:
            return timedelta(microseconds=draw.randint(-(10**12), 10**12))
        case _:
            return Fraction(draw.randint(-(10**20), 10**20), draw.randint(1, 99))


def twins(depth, hashable=False):
    """Two values of one shape that are often equal, though written differently."""
    if depth == 0 or draw.random() < 0.2:
        row = draw.choice(EQUALS) if draw.random() < 0.6 else [scalar()]
        return draw.choice(row), draw.choice(row if draw.random() < 0.95 else draw.choice(EQUALS))
    kinds = [tuple, frozenset] if hashable else [tuple, frozenset, list, set, dict]
    kind = draw.choice(kinds)
    items = [twins(depth - 1, hashable or kind not in (list, tuple)) for _ in range(draw.randrange(4))]
    if kind is dict:
        items = [tuple(zip(keys, twins(depth - 1))) for keys in items]
    left, right = [a for a, _ in items], [b for _, b in items]
    if kind not in (list, tuple) or draw.random() < 0.1:
        draw.shuffle(right)
    other = {list: tuple, set: frozenset}.get(kind, kind) if draw.random() < 0.2 else kind
    return kind(left), other(right)


def sample(value):
    return {"Repr": ascii(value), "Encoded": base64.b64encode(values.encode(value)).decode()}


def exactly(data):
    """A text for inert data that tells apart 1, 1.0 and True, but not two orders of a set."""
    if isinstance(data, tuple) and data[:2] in ((..., "set"), (..., "frozenset")):
        return f"{data[1]}{sorted(map(exactly, data[3:]))}"
    if isinstance(data, tuple) and data[:2] == (..., "dict"):
        return f"dict{list(map(exactly, data[3:]))}"
    if isinstance(data, dict):
        return exactly((..., "dict", "", *itertools.chain(*data.items())))
    if isinstance(data, (set, frozenset)):
        return exactly((..., type(data).__name__, "", *data))
    return f"{type(data).__name__}({', '.join(map(exactly, data))})" if isinstance(data, (list, tuple)) else ascii(data)


def complaints(value, echo):
    want = exactly(values.inert(value))
    if exactly(values.inert(revival.Reviver(constructs=True).revive(marshal.loads(base64.b64decode(echo["Encoded"]))))) != want:
        yield f"{value!a:.200} comes back from Go as another value"
    for spelling in echo["Spellings"]:
        names = {"identity": lambda x: x, **CLASSES}
        exec("\n".join(spelling["Setup"] or []), names)
        if exactly(values.inert(eval(spelling["Call"], names))) != want:
            yield f"{value!a:.200} is printed as {spelling['Call']:.200}"


def main():
    revival.classes.update(CLASSES)
    atoms = list(itertools.chain(*EQUALS))
    pairs = [twins(3) for _ in range(2000)]
    drawn = atoms + AWKWARD + [a for a, _ in pairs[:1000]]
    if sys.argv[1] == "draw":
        pairs += itertools.product(atoms, repeat=2)
        answer = {"Values": list(map(sample, drawn)), "Pairs": [{"A": sample(a), "B": sample(b), "Equal": a == b} for a, b in pairs]}
    else:
        answer = [text for value, echo in zip(drawn, json.load(sys.stdin), strict=True) for text in complaints(value, echo)]
    json.dump(answer, sys.stdout)


main()
