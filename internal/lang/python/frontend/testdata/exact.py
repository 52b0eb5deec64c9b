# The IR of each function with a docstring must end just as CPython does on all of its cases.
import math
import statistics
import string
from dataclasses import dataclass
from enum import Enum, auto
from typing import List

LIMIT = 2**4 - 1
LOW, HIGH = -1, 3
TABLE = {0: "zero", 1: "one", -1: "minus"}
GRID = [[1, 2], [3, 4]]
SQUARES = [n * n for n in range(4)]
VOWELS = frozenset("aeioua")
double = lambda n: 2 * n


class Light(Enum):
    RED = auto()
    GREEN = auto()


@dataclass(frozen=True)
class Span:
    start: int
    end: int = 9


class Odd(ValueError):
    """Has only a docstring."""


class Odder(Odd):
    pass


ORIGIN = Span(0, 0)
NEXT = {Light.RED: Light.GREEN, Light.GREEN: Light.RED}


def operators(a, b):
    "each(ints, ints)"
    return a + b, a - b, a * b, +a, -a, ~a, a & b, a | b, a ^ b, a**2, divmod(a, b), a >> b, a << b, pow(a, 3)


def chains(a, b):
    "each(ints, ints)"
    return LOW < a <= b != HIGH, a < 0 < 1 // b, a < (a := b) < a + 1, 0 <= a + b < LIMIT, a in range(b), a not in (1, b)


def operands(a, b):
    "each(mixed, mixed)"
    return a and b, a or b or 5, not (a and b), (a is None) or b, 1 if a or b else 2


def swaps(a, b):
    "each(ints, ints)"
    a, b = b, a + b
    (c, d), e = (a, b), a
    f = g = c - d
    a, a = 1, 2
    return a, b, c, d, e, f, g


def unpacks(xs):
    "each(lists + texts)"
    a, b = xs
    return b, a


def unpacks_lazily(s):
    "each(texts)"
    a, b = map(lambda part: 1 // (part != "x"), s.split("/"))
    return a + b


def loop_else(xs, n):
    "each(lists, ints)"
    x = None
    for x in xs:
        if x == n:
            break
        while n > 2:
            n -= 1
            if n == x:
                break
        else:
            continue
        n = -n
    else:
        return "none", x, n
    return x, n


def breaks_out_of_nested_generator(grid):
    "each(grids)"
    seen = []
    for i, x in enumerate((x for row in grid for x in row), start=len(grid)):
        if x == 2:
            continue
        if x == 0:
            break
        seen.append((i, x))
    else:
        seen.append(None)
    return seen, any(1 // x == 0 for row in grid for x in row), all(x for row in grid if row for x in row)


def hygiene(xs):
    "each(lists)"
    x = 100
    ys = [x for x in xs if x]
    zs = [[x + y for x in range(x)] for y in xs for x in [2]]
    xs = [xs for xs in xs]
    return x, ys, zs, xs, [last := y for y in [1, 2]], last


def laziness(xs):
    "each(lists)"
    return any(6 // x == 3 for x in xs), next((6 // x for x in xs if x < 3), None), all(map(lambda x: 1 // x, xs))


def live_generator(xs):
    "each(lists)"
    k = total = 0
    for y in (x + k for x in xs):
        k += 1
        total += y
    return total


def folds(xs):
    "each(lists)"
    return sum(xs, len(xs)), math.prod(xs), sum(x > 0 for x in xs), min(xs, default=None), list(filter(None, xs)), max(xs)


def first_of_equals(xs):
    "each(lists)"
    return max(1, True), min(False, 0, 0), max(xs, key=abs, default=-9), min(2, -2, key=abs), min(xs, key=lambda x: x % 2)


def sorts(xs):
    "each(lists)"
    return sorted(xs), sorted(xs, reverse=len(xs) > 3), sorted(xs, key=abs, reverse=True), sorted(-x for x in xs)


def medians(xs):
    "each([[5], [2, 0, -1], [3, -3, 3, 0, 7]])"
    return statistics.median(xs)


def sequences(xs, n):
    "each(lists, ints)"
    pairs = [a - b for a, b in zip(xs, reversed(xs[1:]))]
    return pairs, list(reversed(range(n))), xs[n:], xs[::-2], [*xs, n, *range(2)], tuple(xs), xs.count(n), xs.index(n), xs[n]


def strings(s, t):
    "each(texts, texts)"
    tests = s.startswith(("b", t)), s.endswith(t), s.find(t), s.count("a"), t in s, [c in VOWELS for c in s]
    return tests, s.removeprefix(t), s.removesuffix(t), t.join(c for c in s if c in string.digits), f"<{s}{len(t)}>", s.index(t)


def changes(xs):
    "each(lists)"
    out, other = [], list(xs)
    for x in xs:
        out.append(x)
        out += [len(out)]
    out.extend(x * 2 for x in other)
    out.extend(range(2))
    out.insert(-1, 50)
    out.insert(99, 51)
    out[0] += 4
    out[0], out[-1] = out[-1], out[0]
    out.reverse()
    del out[1]
    out.append(out.pop() - out.pop(0))
    other.sort(key=abs)
    other.remove(0)
    return out, other, other.copy()


def changes_its_argument(xs, n):
    "each(lists, ints)"
    xs += [n]
    xs.sort()
    xs[n] = 1
    last = xs.pop(-2)
    return last


def keeps_what_was_added_before_an_exception(xs):
    "each(lists)"
    out = []
    try:
        out.extend(6 // x for x in xs)
    except ZeroDivisionError:
        out.append(None)
    return out


def rebinds_its_argument(xs):
    "each(lists)"
    xs = xs[:]
    xs.append(1)
    return xs


def groups(xs):
    "each(lists)"
    done, current = [], []
    for x in xs:
        current.append(x)
        if x % 2:
            done.append(current)
            current = []
    return done, current


def _scale(x, by=2, *, shift=0):
    return x * by + shift


def keywords(a, b):
    "each(ints, ints)"
    return _scale(a), _scale(a, shift=b), _scale(shift=[1][b], by=3, x=1 // a), double(a), (lambda p, q: p - q)(a, b)


def closures(xs, k):
    "each(lists, ints)"

    def near(x: int) -> bool:
        return abs(x - k) < 2

    def count(ys: List[int], k=0) -> int | None:
        return k if not ys else count(ys[1:], k + near(ys[0]))

    shifted = lambda x: x + k
    before = count(xs)
    k += 1
    return before, count(xs), list(filter(near, xs)), list(map(shifted, xs)), list(map(str, xs))


def recursion(n):
    "each(ints)"
    return 1 if n <= 0 else n * recursion(n - 1)


def exceptions(n):
    "each(ints + [10**4400])"
    try:
        assert n != 3, f"not {n}"
        if n == 1:
            raise Odder("one")
        if n == -1:
            raise Odd
        if n > 3:
            raise KeyError(f"large {n}")
        1 // n
    except Odder as error:
        raise TypeError("odder") from error
    except (ArithmeticError, KeyError):
        return "caught"
    else:
        if n < 0:
            raise ValueError(f"bad {n} {[n]}")
    return n


def types(a, b):
    "each(mixed, mixed)"
    exact = type(a) == int, type(a) is not str, type(a) in (int, float), type(a) == type(b), type(a) == type(b) == list
    return exact, isinstance(a, int), isinstance(a, (str, list)), isinstance(a, bool | None), type(a) is type(None)


def matches(a):
    "each(mixed)"
    match a:
        case None | "":
            return 1
        case True:
            return 2
        case int(n) if n > 0:
            return n
        case [x, (y, _)]:
            return x + y
        case [_, last] as whole:
            return last, whole
        case str():
            return "text"
    return "other"


def classes(n):
    "each(ints)"
    span = Span(end=n, start=1) if n > 0 else Span(n)
    match span:
        case Span(0, end=end):
            return end, span == ORIGIN
    light = NEXT[Light(n)]
    return span.start, span.end, light.name, light.value, light is Light.RED, [each.value for each in Light]


def constants(n):
    "each(ints)"
    from string import ascii_lowercase

    pairs = [(key, name) for key, name in TABLE.items() if key < n]
    return pairs, TABLE.get(n), TABLE.get(n, "many"), n in SQUARES, ascii_lowercase[n], GRID[n][0], TABLE[n]
