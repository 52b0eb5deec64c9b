"""What the docstrings in exact.py and partial.py build their cases from."""

from itertools import product as each

ints = [-7, -2, -1, 0, 1, 2, 3, 10]
lists = [[], [0], [5], [1, 1], [2, 0, -1], [3, -3, 3, 0, 7], [1, 2, 3, 4]]
texts = ["", "a", "ab", "aba", "b a", "12", "1/2", "1/x/3", "1/2/x", "1/2/3/x"]
grids = [[], [[]], [[1, 2], [], [0, 3]], [[4], [5, 0, 6], [7]]]
mixed = [None, True, 0, 3, "", "a", [], [1], [1, 2], (1, 2), (0, (1, 2))]
