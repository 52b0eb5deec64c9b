package frontend

import "testing"

func TestPurity(t *testing.T) {
	const record = "from dataclasses import dataclass\n@dataclass\nclass A:\n"
	checkExamples(t, []example{
		{"a call of print", def + "print(n) #"},
		{"a call of hash", def + "return hash(n) #"},
		{"a call of id", "def g(n): return id(n) #\n" + def + "return list(map(g, xs))"},
		{"a use of id", def + "return sorted(xs, key=id) #"},
		{"a call of eval", def + "return eval(n) #"},
		{"a call of getattr", def + "return getattr(n, 'real') #"},
		{"a call of time.time", "import time\n" + def + "return time.time() #"},
		{"a call of random.random", "import random\n" + def + "return random.random() #"},
		{"a call of n", def + "return n() #"},
		{"a global statement", "K = 0\n" + def + "global K #\n K += 1"},
		{"a nonlocal statement", def + "def g():\n  nonlocal n #"},
		{"the global T", "T = {}\n" + def + "T[n] = 1 #"},
		{"the global T", "T = [[0] for _ in range(3)]\n" + def + "T[n][0] += 1 #"},
		{"the global T", "T = {1: []}\n" + def + "T.get(n).append(1) #"},
		{"the global T", "T = dict(a=[])\n" + def + "for v in T.values(): v.append(1) #"},
		{"the global P", record + " x: list\nP = A([])\n" + def + "P.x.append(1) #"},
		{"the global P", record + " x: list\n def count(self): self.x.append(1)\nP = A([])\n" + def + "P.count() #"},
		{"a lazy iterable", "G = zip('ab') #\n" + def + "return n in G"},
		{"may be mutable", "def f(n, seen=[]): return n #"},
		{"the attribute f.calls", def + "return f.calls #"},
		{"an assignment to an attribute", def + "xs.size = 1 #"},
		{"the attribute __class__", def + "return n.__class__ #"},
		{"the attribute upper", def + "return str(n.upper) #"},
		{"the attribute upper", record + " upper: int\n" + def + "return str(n.upper) #"},
		{"the attribute upper", def + "match n:\n  case str(upper=u): return str(u) #"},
		{"a call of the method format", def + "return '{0.upper}'.format(n) #"},
		{"a call of the method format", def + "return xs.format(n) #"},
		{"a use of f", def + "return str(f) #"},
		{"a use of A", "class A: pass\n" + def + "return str(A()) #"},
		{"a lambda", def + "return f'{(lambda: 1)}' #"},
		{"a lazy iterable", def + "return (x for x in xs) #"},
		{"a lazy iterable", def + "return str(map(abs, xs)) #"},
		{"a lazy iterable", def + "return list(xs.keys() - n) #"},
		{"a yield", def + "yield 1 #"},
		{"a set whose order", def + "return list({'a', 'b'}) #"},
		{"a set whose order", def + "s = set(xs)\n return s.pop() #"},
		{"a set whose order", "S = frozenset('ab')\n" + def + "return ''.join(S) #"},
		{"a use of set", def + "return list(map(set, xs)) #"},
		{"a test of identity", def + "return n is xs #"},
		{"catches RecursionError", def + "try: f(xs, n)\n except Exception: pass #"},
		{"catches RecursionError", def + "try: f(xs, n)\n except (KeyError, RuntimeError): pass #"},
		{"catches RecursionError", def + "try: f(xs, n)\n except: pass #"},
		{"a finally clause", def + "try: f(xs, n)\n finally: return 1 #"},
		{"a call of print", record + " @property\n def size(self): print() #\n" + def + "return n.size"},
		{"the class A", "class A: #\n def __eq__(self, other): print()\n" + def + "return n == 1"},
		{"", `import enum, math
from typing import NamedTuple
class Mode(enum.IntFlag):
 READ = 1
 WRITE = 2
class Pair(NamedTuple):
 left: int
 right: int = 0
 def total(self): return self.left + self.right
NAMES = {n: f"{n:02x}" for n in range(16)}
VOWELS = set("aeiou")
def f(xs, n):
 counts = {}
 seen = set()
 for i, c in enumerate(format(n, "08b")):
  counts[c] = counts.get(c, 0) + i
  seen.add(c)
 try:
  name = NAMES[n]
 except KeyError as error:
  raise ValueError("{} is {:>4}".format(n, "bad")) from error
 best, *rest = sorted(counts.items(), key=lambda pair: -pair[1])
 flags = [mode.name for mode in Mode if mode & n and mode is not Mode.READ]
 return best, len(seen), name[0] in VOWELS, flags, Pair(n).total(), math.comb(n, 2), type(n) is int`},
	}, func(p *Program) error { return p.Pure("f") })
}
