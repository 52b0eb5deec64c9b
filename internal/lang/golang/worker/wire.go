//go:build go1.21

package worker

import (
	"math"
	"math/bits"
)

// The encoding of proofmark's package core/value.
const (
	codeNone    = 'N'
	codeFalse   = 'F'
	codeTrue    = 'T'
	codeInt     = 'i'
	codeLong    = 'l'
	codeFloat   = 'g'
	codeStr     = 'u'
	codeBytes   = 's'
	codeList    = '['
	codeTuple   = '('
	codeSet     = '<'
	codeDict    = '{'
	codeDictEnd = '0'
	codeTagged  = '.'

	digitBits = 15
)

// node is a value that proofmark sent.
type node struct {
	code   byte
	number int64  // an integer, a float's bits, or the sign of a long integer
	text   string // also the tag of a tagged value, and the digits of a long integer
	items  []node
}

func (n *node) get(key string) *node {
	for i := 0; i+1 < len(n.items); i += 2 {
		if n.items[i].text == key {
			return &n.items[i+1]
		}
	}
	return &node{code: codeNone}
}

func (n *node) isTrue() bool { return n.code == codeTrue }

// magnitude returns the words of an integer, the least significant first.
func (n *node) magnitude() (words []uint) {
	if n.code == codeInt {
		words = []uint{uint(max(n.number, -n.number))}
	} else {
		words = make([]uint, len(n.text)/2*digitBits/bits.UintSize+2)
	}
	for i := 0; i < len(n.text)/2; i++ {
		digit, at := uint(littleEndian(n.text[2*i:2*i+2])), i*digitBits
		words[at/bits.UintSize] |= digit << (at % bits.UintSize)
		words[at/bits.UintSize+1] |= digit >> (bits.UintSize - at%bits.UintSize)
	}
	for len(words) > 0 && words[len(words)-1] == 0 {
		words = words[:len(words)-1]
	}
	return words
}

// integer returns the two's complement of an integer that fits in 64 bits.
func (n *node) integer() int64 {
	if n.code != codeLong {
		return n.number
	}
	return n.number * int64(n.magnitude()[0])
}

func (n *node) float() float64 { return math.Float64frombits(uint64(n.number)) }

// parser reads trusted bytes. Its nodes last until it is next reset.
type parser struct {
	rest string
	room []node
}

func (p *parser) reset(encoded string) { p.rest, p.room = encoded, p.room[:0] }

func (p *parser) take(size int) string {
	taken := p.rest[:size]
	p.rest = p.rest[size:]
	return taken
}

func (p *parser) count() int { return int(int32(littleEndian(p.take(4)))) }

func (p *parser) next() node {
	n := node{code: p.take(1)[0]}
	switch n.code {
	case codeNone, codeFalse, codeTrue, codeTagged:
	case codeInt:
		n.number = int64(p.count())
	case codeLong:
		digits := p.count()
		n.number, n.text = int64(min(max(digits, -1), 1)), p.take(2*max(digits, -digits))
	case codeFloat:
		n.number = int64(littleEndian(p.take(8)))
	case codeStr, codeBytes:
		n.text = p.take(p.count())
	case codeDict:
		for p.rest[0] != codeDictEnd {
			n.items = append(n.items, p.next())
		}
		p.take(1)
	default:
		count := p.count()
		if len(p.room)+count > cap(p.room) {
			p.room = make([]node, 0, 2*(cap(p.room)+count))
		}
		p.room = p.room[:len(p.room)+count]
		n.items = p.room[len(p.room)-count:]
		for i := range n.items {
			n.items[i] = p.next()
		}
		if count >= 3 && n.items[0].code == codeTagged && n.items[0].text == "" { // the bare code, and not a first item with a tag of its own
			n.code, n.text, n.items = codeTagged, n.items[1].text, n.items[3:]
		}
	}
	return n
}

func littleEndian(bytes string) (n uint64) {
	for i := len(bytes) - 1; i >= 0; i-- {
		n = n<<8 | uint64(bytes[i])
	}
	return n
}

// wire is encoded values.
type wire []byte

func (w wire) header(code byte, n int) wire {
	return append(w, code, byte(n), byte(n>>8), byte(n>>16), byte(n>>24))
}

func (w wire) text(code byte, text string) wire { return append(w.header(code, len(text)), text...) }

func (w wire) str(text string) wire { return w.text(codeStr, text) }

func (w wire) bytes(content []byte) wire {
	return append(w.header(codeBytes, len(content)), content...)
}

func (w wire) boolean(b bool) wire {
	if b {
		return append(w, codeTrue)
	}
	return append(w, codeFalse)
}

func (w wire) float(f float64) wire {
	n := math.Float64bits(f)
	return append(w.header(codeFloat, int(uint32(n))), byte(n>>32), byte(n>>40), byte(n>>48), byte(n>>56))
}

func (w wire) signed(n int64) wire {
	if int64(int32(n)) == n {
		return w.header(codeInt, int(n))
	}
	return w.long(n < 0, []uint{uint(max(n, -n))})
}

func (w wire) int(n int) wire { return w.signed(int64(n)) }

func (w wire) unsigned(n uint64) wire { return w.long(false, []uint{uint(n)}) }

// long writes an integer whose last word is not zero, unless it is the only one.
func (w wire) long(negative bool, words []uint) wire {
	sign := 1
	if negative {
		sign = -1
	}
	if len(words) == 0 {
		return w.header(codeInt, 0)
	}
	if len(words) == 1 && (words[0] <= math.MaxInt32 || negative && words[0] == -math.MinInt32) {
		return w.header(codeInt, sign*int(words[0]))
	}
	digits := ((len(words)-1)*bits.UintSize + bits.Len(words[len(words)-1]) + digitBits - 1) / digitBits
	w = w.header(codeLong, sign*digits)
	for i := 0; i < digits; i++ {
		word, shift := i*digitBits/bits.UintSize, i*digitBits%bits.UintSize
		digit := words[word] >> shift
		if word+1 < len(words) {
			digit |= words[word+1] << (bits.UintSize - shift)
		}
		w = append(w, byte(digit), byte(digit>>8&0x7f))
	}
	return w
}

// tagged begins a value of a tagged kind, whose items follow.
func (w wire) tagged(tag, text string, items int) wire {
	return append(w.header(codeTuple, 3+items), codeTagged).str(tag).str(text)
}

func (w wire) ints(numbers []int) wire {
	w = w.header(codeList, len(numbers))
	for _, n := range numbers {
		w = w.int(n)
	}
	return w
}
