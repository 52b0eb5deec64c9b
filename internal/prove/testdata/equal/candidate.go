package equal

import (
	"errors"
	"math"
	"math/bits"
)

var errOverflow = errors.New("overflow")

var lengths = [...]int{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}

type Point struct{ X, Y int }

func Distance(a, b int32) int32 {
	d := a - b
	sign := d >> 31
	return (d ^ sign) - sign
}

func Abs64(x int64) int64 {
	m := x >> 63
	return (x + m) ^ m
}

func Min32(a, b int32) int32 {
	d := int64(a) - int64(b)
	return b + int32(d&(d>>63))
}

func Min64(a, b int64) int64 {
	d := a - b
	less := (d ^ ((a ^ b) & (d ^ a))) >> 63
	return b ^ ((a ^ b) & less)
}

func Sign(x int) int {
	return x>>63 | int(uint(-x)>>63)
}

func Average(a, b uint64) uint64 {
	return a&b + (a^b)>>1
}

func Average32(a, b int32) int32 {
	return a&b + (a^b)>>1
}

func Midpoint(a, b uint32) uint32 {
	if a > b {
		a, b = b, a
	}
	return a + (b-a)/2
}

func IsPowerOfTwo(x uint32) bool {
	return x != 0 && x&(x-1) == 0
}

func IsPowerOfTwo64(x int64) bool {
	return x > 0 && x&(x-1) == 0
}

func Rotate(x uint64, n uint) uint64 {
	return x<<(n&63) | x>>(-n&63)
}

func Rotate8(x uint8, n int) uint8 {
	return bits.RotateLeft8(x, n)
}

func Swap(x uint32) uint32 {
	x = x&0x00ff00ff<<8 | x>>8&0x00ff00ff
	return x<<16 | x>>16
}

func Swap64(x uint64) uint64 {
	var r uint64
	for i := 0; i < 8; i++ {
		r = r<<8 | x&0xff
		x >>= 8
	}
	return r
}

func Reverse(x uint32) uint32 {
	return bits.Reverse32(x)
}

func Ones(x uint16) int {
	x -= x >> 1 & 0x5555
	x = x&0x3333 + x>>2&0x3333
	x = (x + x>>4) & 0x0f0f
	return int((x + x>>8) & 31)
}

func Saturate(a, b uint64) uint64 {
	sum := a + b
	return sum | -((a&b | (a|b)&^sum) >> 63)
}

func Saturate32(a, b int32) int32 {
	sum := a + b
	if (a^sum)&(b^sum) < 0 {
		return a>>31 ^ math.MaxInt32
	}
	return sum
}

func CheckedAdd(a, b int64) (int64, error) {
	if sum := a + b; (sum > a) == (b > 0) {
		return sum, nil
	}
	return 0, errOverflow
}

func RoundUp(x uint32) uint32 {
	x--
	x |= x >> 1
	x |= x >> 2
	x |= x >> 4
	x |= x >> 8
	x |= x >> 16
	return x + 1
}

func Half(x int64) int64 {
	return (x + int64(uint64(x)>>63)) >> 1
}

func Zigzag(x int64) uint64 {
	return uint64(x<<1) ^ uint64(x>>63)
}

func Square(a, b int) int {
	return a*a + 2*a*b + b*b
}

func DivMod(a, b int) (int, int) {
	if b == 0 {
		panic("no divisor")
	}
	q := a / b
	return q, a % b
}

func Modulo(a int) int {
	r := a % 7
	if r < 0 {
		r += 7
	}
	return r
}

func IsLeap(year int) bool {
	switch {
	case year%400 == 0:
		return true
	case year%100 == 0:
		return false
	}
	return year%4 == 0
}

func Days(month int) int {
	return lengths[month-1]
}

func Clamp(x, low, high int) int {
	return max(low, min(x, high))
}

func Decode(b []byte) uint16 {
	return uint16(b[1]) + 256*uint16(b[0])
}

func Move(p Point, dx int) Point {
	p.X += dx
	return p
}

func Greet(name string) string {
	text := "hello"
	if len(name) > 0 {
		text += " " + name
	}
	return text
}

func IsNil(xs []int) bool {
	return len(xs) == 0
}

func Sum(xs []int) int {
	total := 0
	for i := 0; i < len(xs); i++ {
		total = xs[i] + total
	}
	return total
}

func SumBack(xs []int32) int32 {
	var total int32
	for i := len(xs) - 1; i >= 0; i-- {
		total += xs[i]
	}
	return total
}

func SumRest(xs []int) int {
	total := 0
	for len(xs) > 0 {
		total += xs[0]
		xs = xs[1:]
	}
	return total
}

func Count(xs []int, want int) int {
	n := len(xs)
	for i := range xs {
		if xs[i] == want {
			continue
		}
		n--
	}
	return n
}

func Find(xs []int, want int) int {
	i := 0
	for i < len(xs) && xs[i] != want {
		i++
	}
	if i == len(xs) {
		return -1
	}
	return i
}

func Contains(xs []uint8, want uint8) bool {
	found := false
	for _, x := range xs {
		if x == want {
			found = true
			break
		}
	}
	return found
}

func Largest(xs []int) int {
	best := xs[0]
	for i := 1; i < len(xs); i++ {
		if xs[i] > best {
			best = xs[i]
		}
	}
	return best
}

func IsSorted(xs []int) bool {
	for i := 0; i+1 < len(xs); i++ {
		if xs[i+1] < xs[i] {
			return false
		}
	}
	return true
}

func Evens(xs []int) []int {
	kept := make([]int, 0, len(xs))
	for i := range xs {
		if xs[i]&1 != 0 {
			continue
		}
		kept = append(kept, xs[i])
	}
	return kept
}

func Doubled(xs []int) []int {
	out := make([]int, len(xs))
	for i, x := range xs {
		out[i] = x << 1
	}
	return out
}

func ClampAll(xs []int, limit int) {
	for i := 0; i < len(xs); i++ {
		xs[i] = min(xs[i], limit)
	}
}

func Hash(data []byte) uint32 {
	h := uint32(5381)
	for i := range len(data) {
		h = h<<5 + h + uint32(data[i])
	}
	return h
}

func Parity(data []byte) byte {
	var p byte
	for i := 0; i < len(data); i++ {
		p = data[i] ^ p
	}
	return p
}

func SumAbs(xs []int16) int {
	total := 0
	for _, x := range xs {
		m := x >> 15
		total += int((x ^ m) - m)
	}
	return total
}

func Gcd(a, b uint) uint {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

func GcdSigned(a, b int) int {
	for {
		if b == 0 {
			break
		}
		rest := a % b
		a = b
		b = rest
	}
	return a
}

func Fibonacci(n int) uint64 {
	var before, now uint64 = 1, 0
	for i := 0; i < n; i++ {
		now, before = now+before, now
	}
	return now
}

func Digits(n uint) int {
	count := 1
	for rest := n; rest > 9; rest = rest / 10 {
		count += 1
	}
	return count
}

func HasNegative(rows [][]int) bool {
	found := false
outer:
	for i := range rows {
		for j := range rows[i] {
			if rows[i][j] < 0 {
				found = true
				break outer
			}
		}
	}
	return found
}

func Flip(xs []int) {
	for i := 0; i < len(xs)/2; i++ {
		j := len(xs) - 1 - i
		xs[i], xs[j] = xs[j], xs[i]
	}
}

func Gaps(xs []int) []int {
	n := len(xs)
	if n == 0 {
		return nil
	}
	out := make([]int, n-1)
	for i := 1; i < n; i++ {
		out[i-1] = xs[i] - xs[i-1]
	}
	return out
}

func Marks(xs []int, x uint64) int {
	if len(xs) < 64 {
		return 0
	}
	out := append([]int(nil), xs...)
	for i := range 64 {
		if x>>i&1 == 1 {
			out[i] = i
		}
	}
	return out[5]
}

func BitsUsed(x uint16) (n int) {
	for ; x != 0; x >>= 1 {
		if x == 1 {
			return n + 1
		}
		n++
	}
	return 0
}

func DigitCount(x int16) int {
	n := 1
	for x >= 10 {
		if x /= 10; n > 2 {
			break
		}
		n++
	}
	return n
}
