package equal

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"
)

type Point struct{ X, Y int }

func Distance(a, b int32) int32 {
	if a-b < 0 {
		return b - a
	}
	return a - b
}

func Abs64(x int64) int64 {
	if x < 0 {
		return -x
	}
	return x
}

func Min32(a, b int32) int32 {
	return min(a, b)
}

func Min64(a, b int64) int64 {
	if a < b {
		return a
	}
	return b
}

func Sign(x int) int {
	return cmp.Compare(x, 0)
}

func Average(a, b uint64) uint64 {
	return a/2 + b/2 + a%2*(b%2)
}

func Average32(a, b int32) int32 {
	return int32((int64(a) + int64(b)) >> 1)
}

func Midpoint(a, b uint32) uint32 {
	return uint32((uint64(a) + uint64(b)) / 2)
}

func IsPowerOfTwo(x uint32) bool {
	return bits.OnesCount32(x) == 1
}

func IsPowerOfTwo64(x int64) bool {
	return x > 0 && x&-x == x
}

func Rotate(x uint64, n uint) uint64 {
	return bits.RotateLeft64(x, int(n%64))
}

func Rotate8(x uint8, n int) uint8 {
	wide := uint16(x) << uint((n%8+8)%8)
	return uint8(wide) | uint8(wide>>8)
}

func Swap(x uint32) uint32 {
	return x<<24 | x&0xff00<<8 | x>>8&0xff00 | x>>24
}

func Swap64(x uint64) uint64 {
	return bits.ReverseBytes64(x)
}

func Reverse(x uint32) uint32 {
	var r uint32
	for i := 0; i < 32; i++ {
		r = r<<1 | x&1
		x >>= 1
	}
	return r
}

func Ones(x uint16) int {
	n := 0
	for i := range 16 {
		if x&(1<<i) != 0 {
			n++
		}
	}
	return n
}

func Saturate(a, b uint64) uint64 {
	if a > math.MaxUint64-b {
		return math.MaxUint64
	}
	return a + b
}

func Saturate32(a, b int32) int32 {
	return int32(max(math.MinInt32, min(math.MaxInt32, int64(a)+int64(b))))
}

func CheckedAdd(a, b int64) (int64, error) {
	if b > 0 && a > math.MaxInt64-b || b < 0 && a < math.MinInt64-b {
		return 0, fmt.Errorf("%d + %d overflows", a, b)
	}
	return a + b, nil
}

func RoundUp(x uint32) uint32 {
	if x == 0 {
		return 0
	}
	return 1 << bits.Len32(x-1)
}

func Half(x int64) int64 {
	return x / 2
}

func Zigzag(x int64) uint64 {
	if x < 0 {
		return uint64(-(x+1))*2 + 1
	}
	return uint64(x) * 2
}

func Square(a, b int) int {
	return (a + b) * (a + b)
}

func DivMod(a, b int) (int, int) {
	return a / b, a % b
}

func Modulo(a int) int {
	return (a%7 + 7) % 7
}

func IsLeap(year int) bool {
	return year%4 == 0 && (year%100 != 0 || year%400 == 0)
}

func Days(month int) int {
	switch month {
	case 2:
		return 28
	case 4, 6, 9, 11:
		return 30
	default:
		if month < 1 || month > 12 {
			panic("no month")
		}
	}
	return 31
}

func Clamp(x, low, high int) int {
	if x > high {
		x = high
	}
	if x < low {
		x = low
	}
	return x
}

func Decode(b []byte) uint16 {
	return uint16(b[0])<<8 | uint16(b[1])
}

func Move(p Point, dx int) Point {
	return Point{X: p.X + dx, Y: p.Y}
}

func Greet(name string) string {
	if name == "" {
		return "hello"
	}
	return "hello " + name
}

func IsNil(xs []int) bool {
	return xs == nil || len(xs) == 0
}

func Sum(xs []int) int {
	total := 0
	for _, x := range xs {
		total += x
	}
	return total
}

func SumBack(xs []int32) int32 {
	var total int32
	for _, x := range xs {
		total += x
	}
	return total
}

func SumRest(xs []int) int {
	total := 0
	for _, x := range xs {
		total += x
	}
	return total
}

func Count(xs []int, want int) int {
	n := 0
	for _, x := range xs {
		if x == want {
			n++
		}
	}
	return n
}

func Find(xs []int, want int) int {
	return slices.Index(xs, want)
}

func Contains(xs []uint8, want uint8) bool {
	return slices.Contains(xs, want)
}

func Largest(xs []int) int {
	return slices.Max(xs)
}

func IsSorted(xs []int) bool {
	for i := 1; i < len(xs); i++ {
		if xs[i-1] > xs[i] {
			return false
		}
	}
	return true
}

func Evens(xs []int) []int {
	var kept []int
	for _, x := range xs {
		if x%2 == 0 {
			kept = append(kept, x)
		}
	}
	return kept
}

func Doubled(xs []int) []int {
	var out []int
	for _, x := range xs {
		out = append(out, x+x)
	}
	return out
}

func ClampAll(xs []int, limit int) {
	for i, x := range xs {
		if x > limit {
			xs[i] = limit
		}
	}
}

func Hash(data []byte) uint32 {
	h := uint32(5381)
	for _, b := range data {
		h = h*33 + uint32(b)
	}
	return h
}

func Parity(data []byte) byte {
	var p byte
	for _, b := range data {
		p ^= b
	}
	return p
}

func SumAbs(xs []int16) int {
	total := 0
	for _, x := range xs {
		if x < 0 {
			x = -x
		}
		total += int(x)
	}
	return total
}

func Gcd(a, b uint) uint {
	if b == 0 {
		return a
	}
	return Gcd(b, a%b)
}

func GcdSigned(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

func Fibonacci(n int) uint64 {
	a, b := uint64(0), uint64(1)
	for range n {
		a, b = b, a+b
	}
	return a
}

func Digits(n uint) int {
	count := 1
	for n >= 10 {
		n /= 10
		count++
	}
	return count
}

func HasNegative(rows [][]int) bool {
	for _, row := range rows {
		for _, x := range row {
			if x < 0 {
				return true
			}
		}
	}
	return false
}

func Flip(xs []int) {
	for i, j := 0, len(xs)-1; i < j; i, j = i+1, j-1 {
		xs[i], xs[j] = xs[j], xs[i]
	}
}

func Gaps(xs []int) []int {
	var out []int
	for i := range len(xs) - 1 {
		out = append(out, xs[i+1]-xs[i])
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
	for i := range 16 {
		if x>>i&1 == 1 {
			n = i + 1
		}
	}
	return n
}

func DigitCount(x int16) int {
	switch {
	case x < 10:
		return 1
	case x < 100:
		return 2
	}
	return 3
}
