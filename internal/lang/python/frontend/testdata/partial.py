# The IR of these may get stuck, but where it does end, it must end as CPython does.


def extends_an_alias(xs, ys):
    "each(lists, lists)"
    result = xs
    result += ys
    return result


def repeats_an_alias(xs):
    "each(lists)"
    result = xs
    result *= 2
    return result


def extends_an_item(grid):
    "each(grids)"
    rows = list(grid)
    rows[0] += [1]
    return rows


def method_before_argument(a):
    "each(mixed)"
    return a.count(1 // 0)


def append_before_argument(a):
    "each(mixed)"
    a.append(1 // 0)


def reverses_anything(a):
    "each(mixed)"
    a.reverse()


def finds_in_anything(a):
    "each(mixed)"
    return a.find(1)


def iterable_before_start(a):
    "each(mixed)"
    return sum((x for x in a), 1 // 0)


def compares_between_items(a):
    "each(mixed)"
    return max([1, a][i] for i in range(3))


def hashes_between_items(a):
    "each(mixed)"
    return len({[a][i] for i in range(2)})


def unpacks_a_dict(n):
    "each(ints)"
    a, b = {1: 4, 0: 5} if n == 0 else (n, n)
    return a, b


def reads_an_unbound_default(xs):
    "each(lists)"
    if not xs:
        fallback = 0
    return min(xs, default=fallback)


def prints_a_list(n):
    "each([1, 10**4400])"
    raise KeyError(f"{[n]}")
