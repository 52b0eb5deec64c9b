package lean

import (
	"slices"
	"strings"
)

// A place names a declaration in any build.
type place struct{ module, name string }

func (c *constant) place() place { return place{c.unit.Module, c.Name} }

// A freedom is how far the body of a definition may differ from the base's.
type freedom int

const (
	frozen    freedom = iota
	atProofs          // only in the proofs inside it, so its axioms must be checked
	atSorries         // there, and where the base has a sorry
	free
)

// A change is a declaration of the base that the submission does not keep.
type change struct {
	was, now *constant // now is nil if it is gone
	reason   string
}

// A comparison holds a submission to the base's elaborated declarations, so no notation, instance or import can
// give the same text another meaning.
type comparison struct {
	now     *environment
	holes   map[place]freedom
	queue   []*constant // of the base
	queued  map[*constant]bool
	matches map[termPair]bool
}

type termPair struct {
	was, now         *unit
	wasTerm, nowTerm int
	freedom          freedom
}

// changesBetween compares what was written in the modules that isChanged, and all that this reaches. What Lean
// generated and nothing uses may come and go.
func changesBetween(was, now *environment, holes map[place]freedom, isChanged func(module string) bool) (changes []change) {
	cmp := &comparison{now: now, holes: holes, queued: map[*constant]bool{}, matches: map[termPair]bool{}}
	for _, c := range was.constants() {
		if isChanged(c.unit.Module) && (c.isWritten() || c.Kind == "axiom" || c.isDefault()) {
			cmp.enqueue(c)
		}
	}
	for ; len(cmp.queue) > 0; cmp.queue = cmp.queue[1:] {
		c := cmp.queue[0]
		if reason := cmp.difference(c); reason != "" {
			changes = append(changes, change{c, now.counterpart(c), reason})
		}
	}
	return changes
}

func (cmp *comparison) enqueue(c *constant) {
	if !cmp.queued[c] {
		cmp.queued[c], cmp.queue = true, append(cmp.queue, c)
	}
}

func (cmp *comparison) difference(was *constant) string {
	now := cmp.now.counterpart(was)
	freedom, isHole := cmp.holes[was.place()]
	if was.isDefault() {
		freedom = atSorries
	}
	switch {
	case now == nil:
		return "is no longer declared in " + was.unit.Module
	case now.Safety != was.Safety:
		return "is " + described(now) + ", and the base has " + described(was)
	case now.Kind != was.Kind:
		if isHole && now.Kind == "opaque" {
			return "is partial or opaque, so the code that runs is not the one that proofs are about"
		}
		return "is " + described(now) + ", and the base has " + described(was)
	case was.Kind == "theorem":
		if !cmp.sameType(was, now, atProofs) {
			return "does not state what the base does, once elaborated"
		}
	case !cmp.sameType(was, now, frozen):
		return "does not have the base's type, once elaborated"
	case freedom == free:
		return ""
	case !isHole && !slices.Equal(was.Attributes, now.Attributes):
		return "does not run the base's code: its attributes are [" + strings.Join(now.Attributes, ", ") + "]"
	case was.twin() != nil && now.twin() != nil && described(was.twin()) != described(now.twin()):
		return "does not run the base's code, but " + described(now.twin())
	case !cmp.sameBody(was, now, freedom):
		if isHole {
			return "differs from the base's definition outside its sorry"
		}
		return "is not defined as in the base, once elaborated"
	}
	return ""
}

// isDefault reports whether a constant holds the default value of a structure's field.
func (c *constant) isDefault() bool { return strings.HasSuffix(c.Name, "._default") }

func described(c *constant) string {
	words := strings.TrimSpace(c.Safety + " " + c.Kind)
	if strings.ContainsAny(words[:1], "aeiou") {
		return "an " + words
	}
	return "a " + words
}

func (cmp *comparison) sameType(was, now *constant, f freedom) bool {
	return was.Levels == now.Levels && cmp.same(termPair{was.unit, now.unit, was.Terms[0], now.Terms[0], f})
}

func (cmp *comparison) sameBody(was, now *constant, f freedom) bool {
	return slices.EqualFunc(was.Terms[1:], now.Terms[1:], func(a, b int) bool { return cmp.same(termPair{was.unit, now.unit, a, b, f}) })
}

func (cmp *comparison) same(p termPair) bool {
	if known, ok := cmp.matches[p]; ok {
		return known
	}
	cmp.matches[p] = false // a cycle is no term that the kernel took
	was, now := p.was.Nodes[p.wasTerm], p.now.Nodes[p.nowTerm]
	var same bool
	switch {
	case p.was.isSorry(p.wasTerm): // its label is a position, which may move
		same = p.freedom == atSorries || p.now.isSorry(p.nowTerm) || p.freedom == atProofs && p.now.isProof(p.nowTerm)
	case p.freedom != frozen && (p.was.isProof(p.wasTerm) || p.now.isProof(p.nowTerm)):
		same = true // the term around them fixes what they prove, and the kernel tells no two proofs of that apart
	case p.was.isPanicAtLine(p.wasTerm) && p.now.isPanicAtLine(p.nowTerm):
		same = cmp.same(termPair{p.was, p.now, p.was.Nodes[was.Children[0]].Children[0], p.now.Nodes[now.Children[0]].Children[0], p.freedom})
	case was.Tag != now.Tag:
	case strings.HasPrefix(was.Tag, "const"):
		same = cmp.sameConstant(p, was.Name, now.Name)
	default:
		same = slices.EqualFunc(was.Children, now.Children, func(a, b int) bool { return cmp.same(termPair{p.was, p.now, a, b, p.freedom}) })
	}
	cmp.matches[p] = same
	return same
}

func (cmp *comparison) sameConstant(p termPair, wasName, nowName string) bool {
	was, now := p.was.meaning(wasName), p.now.meaning(nowName)
	switch {
	case was == nil || now == nil:
		wasFrom, nowFrom := p.was.env.library[wasName].Module, p.now.env.library[nowName].Module
		return was == now && wasName == nowName && wasFrom != "" && wasFrom == nowFrom
	case was.Kind == "theorem" && now.Kind == "theorem":
		return cmp.sameType(was, now, p.freedom)
	case strings.HasSuffix(wasName, twinSuffix): // a recursive call; the body is compared as its owner's
		owner := was.unit.own[strings.TrimSuffix(wasName, twinSuffix)]
		if owner != nil {
			cmp.enqueue(owner)
		}
		return owner != nil && was.place() == now.place()
	case was.isAuxiliary(): // its name may shift, so it is what it unfolds to
		return was.Kind == now.Kind && was.Safety == now.Safety && cmp.sameType(was, now, p.freedom) && cmp.sameBody(was, now, p.freedom)
	default:
		cmp.enqueue(was)
		return was.place() == now.place()
	}
}

// applied returns the name of a term's head, if that is a constant, and the number of its arguments.
func (u *unit) applied(term int) (head string, arguments int) {
	for ; u.Nodes[term].Tag == "app"; arguments++ {
		term = u.Nodes[term].Children[0]
	}
	return u.Nodes[term].Name, arguments
}

// isProof knows a proof only by a theorem at its head. Lean moves most proofs out of a definition into such theorems.
func (u *unit) isProof(term int) bool {
	head, _ := u.applied(term)
	if head == "" {
		return false
	} else if c := u.meaning(head); c != nil {
		return c.Kind == "theorem"
	}
	return u.env.library[head].Kind == "theorem"
}

// isPanicAtLine reports whether a term's last two arguments are the line and column of a panic!, assert! or
// unreachable!. They move with any edit above them, and only the message depends on them.
func (u *unit) isPanicAtLine(term int) bool {
	head, arguments := u.applied(term)
	return head == "panicWithPosWithDecl" && arguments == 6 && u.env.library[head].Module == "Init.Util"
}

// meaning is nil for a library's constant.
func (u *unit) meaning(name string) *constant {
	if found := u.resolve(name); len(found) > 0 {
		return found[0]
	}
	return nil
}
