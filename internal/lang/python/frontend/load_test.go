package frontend

import (
	"slices"
	"strings"
	"testing"

	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
)

const identity = "\ndef f(x):\n return x\n"

func TestImportRunsOnlyDefinitions(t *testing.T) {
	checkExamples(t, []example{
		{"a call of print on import", "print(1) #" + identity},
		{"an import of builtins", "import builtins #" + identity},
		{"an import of numpy", "import numpy #" + identity},
		{"an import of *", "from math import * #" + identity},
		{"an if statement", identity + "if True: #\n def f(x): return 0"},
		{"an if statement", identity + "if __name__ == '__main__': #\n pass\nelse:\n f = abs"},
		{"a module that binds __name__", "__name__ = '__main__' #" + identity},
		{"a module that binds __getattr__", "def __getattr__(name): #\n return abs" + identity},
		{"a module that binds __builtins__", "__builtins__ = {} #" + identity},
		{"a try statement", "try: #\n import math\nexcept ImportError:\n pass" + identity},
		{"a del statement", identity + "del f #"},
		{"a call of g on import", "def g(): return 1\nK = g() #" + identity},
		{"a call of g on import", "def g(): return int\ndef f(x: g()): #\n return x"},
		{"a call of print on import", "def g(x=print()): pass #" + identity},
		{"a call of map on import", "K = list(map(print, [1])) #" + identity},
		{"with a key on import", "K = sorted([1], key=print) #" + identity},
		{"an assignment expression", "K = (abs := 1) #" + identity},
		{"a use of sys.stdin on import", "import sys\nK = list(sys.stdin) #" + identity},
		{"anything but a name", identity + "f.__defaults__ = (1,) #"},
		{"anything but a name", "import math\nK = [0 for math.__dict__['pi'] in [3]] #" + identity},
		{"a use of eval before its definition", "K = [eval] #\ndef eval(x): pass" + identity},
		{"the decorator g", "def g(h): return h\n@g #\ndef other(): pass" + identity},
		{"the decorator functools.cache", "import functools\n@functools.cache #\ndef f(x): return x"},
		{"a change to math", "import math\ndef other():\n math.pi = 3 #" + identity},
		{"a use of globals", "def other():\n globals()['f'] = abs #" + identity},
		{"", `"""Text."""
from __future__ import annotations
import re
from typing import TYPE_CHECKING, Optional, TypeVar
if TYPE_CHECKING:
 from numpy import ndarray
T = TypeVar("T")
Maybe = Optional[list[int]]
WORD = re.compile("a+")
__all__ = ["f"]
class Plain:
 def __init__(self): self.x = 1
def unreached(x: ndarray, y: Later): print(x)
def f(x): return abs(x)
if __name__ == "__main__":
 abs = print(f(1))`},
	}, lowerF)
}

func TestClassesArePlain(t *testing.T) {
	const record, enum = "from dataclasses import dataclass, field\n@dataclass\n", "import enum\n"
	checkExamples(t, []example{
		{"a metaclass", "class A(metaclass=type): pass #" + identity},
		{"inherits from int", "class A(int): pass #" + identity},
		{"defines __init_subclass__", "class A:\n def __init_subclass__(cls): pass #" + identity},
		{"a class body with more", "class A:\n print(1) #" + identity},
		{"a second class named A", "class A: pass\nclass A: pass #" + identity},
		{"an exception class with a body", "class A(Exception):\n def __init__(self): pass #" + identity},
		{"a call of field on import", record + "class A:\n x: int = field(compare=False) #" + identity},
		{"not a plain field", record + "class A:\n x: 'typing.ClassVar[int]' = 1 #" + identity},
		{"an import of InitVar", "from dataclasses import InitVar as V #" + identity},
		{"the decorator dataclass", "from dataclasses import dataclass\n@dataclass(eq=False) #\nclass A: pass" + identity},
		{"the class A", record + "class A:\n x: int\n def __eq__(self, other): return True\ndef f(x): return A(x) #"},
		{"defines keys", record + "class A:\n def keys(self): print() #\nK = dict(A())" + identity},
		{"on import", record + "class A:\n @property\n def value(self): print()\nK = A().value #" + identity},
		{"the attribute size", record + "class A:\n @property\n def size(self): return 1\ndef f(x): return x.size #"},
		{"defines _missing_", enum + "class A(enum.Enum):\n X = 1\n def _missing_(cls, v): pass #" + identity},
		{"not distinct", enum + "class A(enum.Enum):\n X = 1\n Y = True\ndef f(x): return A.Y #"},
		{"the class A", enum + "class A(enum.IntEnum):\n X = 1\ndef f(x): return A.X #"},
	}, lowerF)
}

func TestNamesMeanOneThing(t *testing.T) {
	checkExamples(t, []example{
		{"bound more than once", identity + "def f(x): return 0 #"},
		{"bound more than once", identity + "from math import floor as f #"},
		{"bound more than once", "K = 1\nK = 2\ndef f(x): return K #"},
		{"in a global statement", "K = 1\ndef g():\n global K\n K = 2\ndef f(x): return K #"},
		{"in a global statement", "def g():\n global len\n len = abs\ndef f(x): return len(x) #"},
		{"not bound by a def", "f = 1 #"},
		{"a call of len", "len = 3\ndef f(x): return len(x) #"},
		{"a call of len", "def f(x, len): return len(x) #"},
		{"a call of len", "def f(x):\n y = len(x) #\n len = 1"},
		{"a test for the type int", "def f(x, int): return isinstance(x, int) #"},
		{"the exception ValueError", "ValueError = 1\ndef f(x): raise ValueError #"},
		{"not bound at the top level", "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n K = 1\ndef f(x): return K #"},
		{"may not be bound yet", "def f(x):\n if x:\n  import math\n return math.gcd(x, x) #"},
		{"may not be bound yet", "def f(x):\n y = g() #\n def g(): return 1"},
		{"bound more than once", "def f(x):\n def g(): return 1\n if x:\n  def g(): return 2\n return g() #"},
		{"an import of math.nothing", "def f(x):\n from math import nothing #"},
		{"the global T", "T = [1]\ndef g(): T.append(2) #\ndef f(x): return T[x]"},
		{"the global T", "T = {1: 2}\ndef g(): T[1] = 3 #\ndef f(x): return T[x]"},
		{"the global T", "T = [1]\nU = T #\ndef f(x): return T[x]"},
		{"the global T", "T = [1]\ndef f(x): return T #"},
		{"the global T", "T = ([1],)\ndef f(x): return T[x] #"},
		{"the global T", "T = [[1]]\ndef g():\n for row in T: row.clear() #\ndef f(x): return T[0][x]"},
		{"the global T", "T = [1]\ndef g():\n (T): int\n T.clear() #\ndef f(x): return T[x]"},
		{"not consumed", "G = (n for n in (1, 2)) #\ndef f(x): return sum(G)"},
		{"", "def _(): pass\ndef _(): pass\ndef g(x): return x\nf = g"},
	}, lowerF)
}

func TestModulesOfAProject(t *testing.T) {
	const helper = "T = [1]\ndef g(x): return T[x]"
	for want, files := range map[string]map[string]string{
		"": {
			"main.py":         "import pkg.util\nfrom pkg import h, util as u\ndef f(x): return pkg.util.g(x) + h(x) + u.T[0]",
			"pkg/__init__.py": "from .util import g as h", "pkg/util.py": helper,
		},
		"a call of print on import (util.py:1)":        {"main.py": "import util" + identity, "util.py": "print()"},
		"the name of the standard module math":         {"main.py": "import math" + identity, "math.py": ""},
		"the global T, which may be changed or shared": {"main.py": "from util import g as f\ndef h():\n import util\n util.T.clear()", "util.py": helper},
		"a change to util":                             {"main.py": "import util\ndef h(): util.g = abs" + identity, "util.py": helper},
		"the attribute pkg.util":                       {"main.py": "import pkg\ndef f(x): return pkg.util.g(x)", "pkg/__init__.py": "", "pkg/util.py": helper},
		"which is also a submodule":                    {"main.py": "from pkg import g as f", "pkg/__init__.py": helper, "pkg/g.py": ""},
		"which importing a submodule binds":            {"main.py": "from pkg import f", "pkg/__init__.py": "def f(x): return len(x)", "pkg/len.py": ""},
		"by way of itself":                             {"main.py": "from util import f", "util.py": "from main import f"},
	} {
		program, err := loadFiles(t, files)
		if err == nil {
			err = lowerF(program)
		}
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSpecs(t *testing.T) {
	const head = "from proofmark import law, spec\n"
	checkExamples(t, []example{
		{"the decorator spec", "import proofmark\ndef spec(g): return abs\n@spec #\ndef f(x): return x"},
		{"the decorator g.requires", head + "def g(x): pass\n@g.requires #\ndef f(x): return x"},
		{"a call of print on import", head + "@spec\ndef f(x): return x\nf.example(print(), returns=1) #"},
		{"a use of impl", head + "@law\ndef f(impl, x): return [impl] #"},
		{"a use of impl", head + "@law\ndef f(impl, x): return impl.g #"},
		{"a call of impl.g with these arguments", head + "@law\ndef f(impl, x): return impl.g(x=x) #"},
		{"a call of impl.g", head + "@law\ndef f(impl, x):\n impl = x\n return impl.g(x) #"},
		{"", `from typing import Annotated
from proofmark import Between, spec
@spec(partial=True)
def f(x: Annotated[int, Between(0, 10**9)]): ...
@f.requires
def _(x): return x > 0
@f.raises(ValueError)
def _(x): return x > 5
f.example(7, raises=ValueError)`},
	}, lowerF)
}

func TestALawCallsTheCandidate(t *testing.T) {
	const source = "from proofmark import law\n@law\ndef commutes(impl, a, b):\n return impl.add(a, b)"
	program, err := loadTree(source, python(t, "parse", source)[0])
	if err != nil {
		t.Fatal(err)
	}
	f, err := program.FunctionAt("main.py", 3)
	if err != nil {
		t.Fatal(err)
	}
	callee := f.Body[0].(*ir.Return).Value.(*ir.Call).Function
	if len(f.Params) != 2 || callee.Name != ImplPrefix+"add" || len(callee.Params) != 2 || callee.Body != nil {
		t.Errorf("got\n%v", f)
	}
}

func TestClassByName(t *testing.T) {
	program, err := loadFiles(t, map[string]string{"main.py": "import enum\nclass A(enum.Enum):\n X = 'x'\nB = A\nclass C: pass"})
	if err != nil {
		t.Fatal(err)
	}
	class, bound, err := program.Class("A")
	if err != nil || !bound || !slices.Equal(class.Members, []string{"X"}) || class.Values[0].Key() != value.OfStr("x").Key() {
		t.Errorf("A: %v, %v, %v", class, bound, err)
	}
	for name, isBound := range map[string]bool{"B": true, "C": true, "D": false} {
		if _, bound, err := program.Class(name); bound != isBound || (err != nil) != isBound {
			t.Errorf("%s: %v, %v", name, bound, err)
		}
	}
}

func TestARefusalLeavesNothingHalfMade(t *testing.T) {
	program, err := loadFiles(t, map[string]string{"main.py": "def f(x):\n g(x)\n print(x)\ndef g(x): return f(x)"})
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"f", "g", "f"} {
		if _, err := program.Function(name); err == nil {
			t.Errorf("%s was translated", name)
		}
	}
}
