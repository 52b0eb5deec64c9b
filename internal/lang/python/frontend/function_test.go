package frontend

import "testing"

const def = "def f(xs, n):\n "

func TestChangesInPlaceNeedASoleOwner(t *testing.T) {
	const shared = "a change in place to"
	checkExamples(t, []example{
		{shared, def + "ys = xs\n ys.append(1) #"},
		{shared, def + "ys = xs\n ys += [1] #"},
		{shared, def + "ys = xs\n xs[0] = 1 #"},
		{shared, def + "a = b = []\n a.append(1) #"},
		{shared, def + "a, a = [], xs\n a.append(1) #"},
		{shared, def + "a = []\n b = [a]\n a.append(1) #"},
		{shared, def + "a = []\n a.append(a) #"},
		{shared, def + "a = xs[0]\n a.append(1) #"},
		{shared, def + "a = []\n b = a or xs\n a.append(1) #"},
		{shared, def + "a = []\n b = max(a, xs)\n a.append(1) #"},
		{shared, def + "a = []\n b = min(xs, default=a)\n a.append(1) #"},
		{shared, def + "a = []\n if (b := a) == n:\n  a.append(1) #"},
		{shared, def + "a = []\n match a:\n  case b: a.append(1) #"},
		{shared, def + "a = []\n if n:\n  a = xs\n a.append(1) #"},
		{shared, def + "if n:\n  xs = []\n xs.append(1) #"},
		{shared, def + "a = []\n while n:\n  a.append(1) #\n  b = a"},
		{shared, def + "a = []\n for x in xs:\n  a.append(x) #\n  b = a\n  if x: continue\n  a = []"},
		{shared, def + "a = []\n for x in xs:\n  b = a\n  if x: break\n  a = []\n a.append(1) #"},
		{shared, def + "a = []\n try:\n  b = a\n  1 // n\n  a = []\n except ZeroDivisionError:\n  a.append(1) #"},
		{shared, def + "for a in xs:\n  a.append(1) #"},
		{shared, def + "for x in xs:\n  xs.append(x) #"},
		{shared, def + "for xs[-1] in xs: pass #"},
		{shared, def + "for i, x in enumerate(zip(n, xs)):\n  xs[i] = 0 #"},
		{shared, def + "return [xs.pop() for x in xs] #"},
		{shared, def + "return xs + [xs.pop()] #"},
		{shared, def + "a = []\n def g(): return a\n b = g()\n a.append(1) #"},
		{shared, def + "a = []\n def g(): a.append(1) #\n g()"},
		{shared, "def g(a): return a\n" + def + "a = []\n b = g(a)\n a.append(1) #"},
		{shared, "def g(a): return a\n" + def + "a = g(xs)\n a.append(1) #"},
		{"a part of a value", def + "xs[0].append(1) #"},
		{"a part of a value", def + "xs[0][0] = 1 #"},
		{"changes its argument a", "def g(a): a.append(1)\n" + def + "g(xs) #"},
		{"changes its argument xs", def + "xs.pop()\n return f([1], n) #"},
		{"reads it", def + "xs.extend(x for x in xs) #"},
		{"read the list", def + "xs.sort(key=lambda x: len(xs)) #"},
		{"not an immutable constant", "def f(xs=[]): return xs #"},
		{"", def + "for i in range(len(xs)):\n  xs[i] = 0\n return xs"},
		{"", def + "for x in xs[:]:\n  xs.remove(x)"},
	}, lowerF)
}

func TestConstructsOutsideTheSubset(t *testing.T) {
	checkExamples(t, []example{
		{"a call of print", def + "print(n) #"},
		{"a call of n", def + "return n(1) #"},
		{"a use of abs as a value", def + "return abs #"},
		{"a lambda that is used as a value", def + "return lambda: 1 #"},
		{"not consumed", def + "r = range(n) #"},
		{"not consumed", def + "g = (x for x in xs) #"},
		{"a zip of a lazy iterable", def + "return list(zip(xs, map(abs, xs))) #"},
		{"a call of zip with these arguments", def + "return list(zip(xs, xs, strict=True)) #"},
		{"a call of next", def + "return next(xs) #"},
		{"a yield", def + "return 1\n yield #"},
		{"an async function", "async def f(): pass #"},
		{"the starred parameter rest", "def f(*rest): pass #"},
		{"a starred expression", "def g(a): pass\n" + def + "g(*xs) #"},
		{"a starred target", def + "a, *b = xs #"},
		{"do not fit", "def g(a): pass\n" + def + "g(1, a=2) #"},
		{"do not fit", "def g(a): pass\n" + def + "g(**xs) #"},
		{"a finally clause", def + "try: return 1\n finally: return 2 #"},
		{"a bare raise", def + "try: 1 // n\n except Exception: raise #"},
		{"the exception StopIteration", def + "raise StopIteration #"},
		{"a use of the exception n", def + "try: 1 // 0\n except Exception as n: pass\n return n #"},
		{"a format specification", def + "raise ValueError(f'{n:d}') #"},
		{"a with statement", def + "with xs: pass #"},
		{"a del statement", def + "del n #"},
		{"a nonlocal statement", def + "def g():\n  nonlocal n #\n  n = 1\n g()"},
		{"an annotation of a nested function", def + "def g(a: Missing): pass #"},
		{"a decorator on a nested function", def + "@abs #\n def g(): pass"},
		{"an assignment to an attribute", def + "xs.size = 1 #"},
		{"a dict that is not a constant", def + "return {n: 1} #"},
		{"a dict that is not a constant", def + "return {1: 'a', True: 'b'} #"},
		{"a call of the method add", def + "s = set()\n s.add(n) #"},
		{"before its comprehension binds it", def + "return [1 for x in xs if x or y for y in xs] #"},
		{"an assignment expression in a generator", def + "return max((n := x) for x in xs) #"},
	}, lowerF)
}

func TestFramesCountWhatTheIRHides(t *testing.T) {
	program, err := loadFiles(t, map[string]string{"main.py": "def f(n): return sum(f(i) for i in range(n))\ndef g(n): return g(n)"})
	if err != nil {
		t.Fatal(err)
	}
	f, _ := program.Function("f")
	g, _ := program.Function("g")
	if program.Frames(f) < 3 || program.Frames(g) != 1 {
		t.Errorf("got %d and %d", program.Frames(f), program.Frames(g))
	}
}
